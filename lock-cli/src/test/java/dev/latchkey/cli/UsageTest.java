package dev.latchkey.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.cli.internal.common.ExitCode;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Command lines that end before any store is asked. */
class UsageTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      frobnicate                                    | 'frobnicate'
      run                                           | NAME
      run job                                       | NAME -- COMMAND
      run job ls                                    | NAME -- COMMAND
      run -- ls -l                                  | NAME -- COMMAND
      run job --wait 5 -- ls                        | '5' is not a duration
      run job --url= -- ls                          | --url or LATCHKEY_URL
      demo --url= --bridge-from memory:old          | --url or LATCHKEY_URL
      revoke job                                    | --holder
      demo --url memory:test                        | inside one JVM
      --url MEMORY:test run job -- ls               | inside one JVM
      list --url nosuch://user:hunter2@db.invalid   | redis
      list --ulr=redis://:hunter2@db.invalid        | --ulr
      inspect job redis://:hunter2@db.invalid       | redis:...
      demo jdbc:postgresql:db?password=hunter2      | jdbc:...
      inspect job \u001b[2J                         | u001b
      inspect caf\uFFFD                             | LC_ALL=C.UTF-8
      """)
  void aMistakeIsOneLineThatNamesIt(String line, String named) {
    assertThat(execute(line.split(" "))).isEqualTo(ExitCode.USAGE);
    assertThat(err.toString())
        .hasLineCount(1)
        .startsWith("latchkey: ")
        .contains(named)
        .doesNotContain("hunter2", "\u001b");
    assertThat(out.toString()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"--help", "demo -h", "run --help", "list -h", "inspect -h", "revoke -h"})
  void helpHasExamples(String line) {
    assertThat(execute(line.split(" "))).isZero();
    assertThat(out.toString()).contains("Examples:", "--url");
  }

  private int execute(String... args) {
    return Main.execute(args, new PrintWriter(out), new PrintWriter(err));
  }
}
