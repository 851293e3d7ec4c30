package dev.latchkey.cli.internal.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgramTest {
  @TempDir Path folder;

  @Test
  void isFoundOnThePathAndNamedWithoutItsFolder() {
    assertThat(Program.find("sh").filter(Program::canStart).map(Program::name)).contains("sh");
    assertThat(Program.find("/bin/sh").map(Program::name)).contains("sh");
    assertThat(Program.find("sh -c true")).isEmpty();
    assertThat(Program.find(folder.toString())).isEmpty();
  }

  @Test
  void startsOnlyIfWhatItAsksForIsThere() throws IOException {
    assertThat(canStart("#! /bin/sh -e\n")).isTrue();
    assertThat(canStart("echo a script for the shell\n")).isTrue();
    assertThat(canStart("#!/bin/sh\r\n")).isFalse();
    assertThat(canStart("#!/no/such/python\n")).isFalse();
    assertThat(canStart("#!" + folder.resolve("program") + "\n")).isFalse();
    assertThat(canStart("\u007fELF\0\0/no/such/ld-musl-x86_64.so.1\0")).isFalse();
  }

  private boolean canStart(String content) throws IOException {
    Path file = Files.writeString(folder.resolve("program"), content);
    assertThat(file.toFile().setExecutable(true)).isTrue();
    return Program.find(file.toString()).orElseThrow().canStart();
  }
}
