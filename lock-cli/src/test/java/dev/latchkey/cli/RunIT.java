package dev.latchkey.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.Participant;
import dev.latchkey.servers.EmbeddedZooKeeper;
import dev.latchkey.servers.RedisServer;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RunIT extends OnRedis {
  @Test
  void passesOnStreamsArgumentsTokenAndExitCode() throws Exception {
    String script = "cat; echo \"$LATCHKEY_TOKEN\" \"$@\"; echo warning >&2; exit 7";
    Cli run = latchkey("run", "job", "--", "sh", "-c", script, "sh", "--help", "@file", "--", "$x");
    Cli.eventually("a holder", () -> !inspect("job").holders().isEmpty());
    Participant holder = inspect("job").holders().get(0);
    try (OutputStream input = run.process().getOutputStream()) {
      input.write("input\n".getBytes(UTF_8));
    }

    assertThat(run.exitCode()).isEqualTo(7);
    assertThat(run.out())
        .isEqualTo("input\n" + holder.token().getAsLong() + " --help @file -- $x\n");
    assertThat(run.err()).isEqualTo("warning\n");
    assertThat(holder.thread()).contains("sh");
    assertThat(holder.pid()).hasValue(run.process().pid());
    assertThat(inspect("job").holders()).isEmpty();
  }

  @Test
  void theCommandGetsTheCallersEnvironmentWholeAndNoBlockedSignal() throws Exception {
    String caller =
        "env -i PATH=\"$PATH\" JAVA_HOME=\"$JAVA_HOME\" LATCHKEY_URL=\"$LATCHKEY_URL\" target=production"
            + " lk_jar=mine app.mode=odd IFS=: LC_ALL= 'text=caf\u00e9\n2' bytes=$(printf '\\377')";
    String show =
        " cat /proc/self/environ | tr '\\0' '\\n' | grep -av ^LATCHKEY_[TR] | sort | od -c";
    String direct = script(caller + show).outputAtExit(0);

    assertThat(script(caller + " \"$0\" run job --" + show).outputAtExit(0)).isEqualTo(direct);
    assertThat(latchkey("run", "job", "--", "grep", "SigBlk", "/proc/self/status").outputAtExit(0))
        .matches("SigBlk:\\s+0+\n");
  }

  @Test
  void aBusyLockRunsNothingAndDoesNotUseUpThePeriod() throws Exception {
    try (LockHandle held = locks.lock("job").acquire(Cli.PATIENCE)) {
      Cli run = latchkey("run", "job", "--once-per", "1h", "--", "echo", "ran");
      assertThat(run.errorAtExit(75)).contains("'job'");
      assertThat(run.out()).isEmpty();
    }
    assertThat(locks.tryClaim("job", Duration.ofHours(1))).isTrue();
  }

  @Test
  void runsOncePerPeriodEvenAfterTheWinnerHasExited() throws Exception {
    String[] args = {"run", "job", "--once-per", "1 Hour", "-E", "0", "--", "echo", "ran"};
    assertThat(latchkey(args).outputAtExit(0)).isEqualTo("ran\n");
    Cli second = latchkey(args);
    assertThat(second.errorAtExit(0)).contains("already been claimed");
    assertThat(second.out()).isEmpty();
  }

  @Test
  void aConflictCanBeSilentAndHaveAnotherExitCode() throws Exception {
    try (LockHandle held = locks.lock("job").acquire(Cli.PATIENCE)) {
      Cli run = script("\"$0\" run job --wait 1s --quiet --conflict-exit-code 9 -- echo ran");
      assertThat(run.outputAtExit(9)).isEmpty();
    }
  }

  @Test
  void aCommandThatStartedHasUsedUpThePeriodWhateverItsExitCode() throws Exception {
    script("\"$0\" run job --once-per 1h -- sh -c 'exit 127'").outputAtExit(127);
    assertThat(locks.tryClaim("job", Duration.ofHours(1))).isFalse();
  }

  @Test
  void fairWaitersRunInOrderOfArrival() throws Exception {
    List<Cli> waiters = new ArrayList<>();
    try (LockHandle held = locks.lock("job").acquire(Cli.PATIENCE)) {
      for (String wait : List.of("5m", "forever")) {
        String job = "sh -c 'echo " + wait + " >>order'";
        waiters.add(script("exec \"$0\" run job --fair --wait " + wait + " -- " + job));
        Cli.eventually("a waiter", () -> inspect("job").waiterCount() == waiters.size());
      }
    }
    for (Cli waiter : waiters) {
      waiter.outputAtExit(0);
    }
    assertThat(folder.resolve("order")).hasContent("5m\nforever");
  }

  @Test
  void aSharedRunJoinsReadersAndExcludesWriters() throws Exception {
    try (LockHandle held = locks.readWriteLock("job").readLock().acquire(Cli.PATIENCE)) {
      latchkey("run", "job", "--shared", "--", "sh", "-c", "echo ready; cat").awaitOutput("ready");
    }
    assertThat(locks.lock("job").tryLock()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"./missing", "./written-on-windows"})
  void aCommandThatCannotStartFreesTheLockAndThePeriod(String program) throws Exception {
    Path script = Files.writeString(folder.resolve("written-on-windows"), "#!/bin/sh\r\ntrue\r\n");
    assertThat(script.toFile().setExecutable(true)).isTrue();

    assertThat(latchkey("run", "job", "-q", "--once-per=1h", "--", program).errorAtExit(127))
        .contains("Cannot run '" + program + "': No such file or directory");
    assertThat(inspect("job").holders()).isEmpty();
    assertThat(locks.tryClaim("job", Duration.ofHours(1))).isTrue();
  }

  @Test
  void thePasswordCanBeKeptFromTheCommand() throws Exception {
    try (var guarded = new RedisServer().withPassword("hunter2").start()) {
      String line =
          """
          export PW=hunter2 OTHER=kept LATCHKEY_BRIDGE_FROM=redis://:hunter2@%s?namespace=old
          LATCHKEY_URL='redis://%1$s?passwordEnv=PW' "$0" run job --hide-password -- env
          """;
      assertThat(script(line.formatted(guarded.address())).outputAtExit(0))
          .contains("OTHER=kept", "LATCHKEY_TOKEN=")
          .doesNotContain("hunter2", "LATCHKEY_URL");
    }
  }

  @Test
  void underTheCLocaleANonAsciiNameIsTheSameLockAndTheCommandKeepsThatLocale() throws Exception {
    script(
            """
            name=$(printf '\\345\\272\\223') word=$(printf '\\303\\251')
            LC_ALL=C exec "$0" run "$name" -- sh -c 'echo "$0 $LC_ALL"; cat' "$word"
            """)
        .awaitOutput("é C\n");
    assertThat(inspect("库").holders()).hasSize(1);
  }

  @Test
  void aNameThatTheJvmCannotDecodeIsRefused() throws Exception {
    Cli run =
        script("LC_ALL=C \"$JAVA_HOME/bin/java\" -jar \"$1\" run \"$(printf 'caf\\351')\" -- true");
    assertThat(run.errorAtExit(2)).contains("LC_ALL=C.UTF-8");
  }

  @Test
  void aBridgedRunHoldsTheLockInBothStores() throws Exception {
    try (var zooKeeper = EmbeddedZooKeeper.start();
        LockClient migrated = Locks.connect(zooKeeper.url())) {
      String stores = "--bridge-from " + url + " --url " + zooKeeper.url();
      Cli run = script("exec \"$0\" " + stores + " run job -- sh -c 'echo $LATCHKEY_TOKEN; cat'");
      long token = Long.parseLong(run.awaitOutput("\n").out().strip());
      assertThat(locks.lock("job").tryLock()).isFalse();
      assertThat(migrated.lock("job").tryLock()).isFalse();

      run.process().getOutputStream().close();
      run.outputAtExit(0);
      try (LockHandle next = migrated.lock("job").acquire(Cli.PATIENCE)) {
        assertThat(next.fencingToken()).isGreaterThan(token);
      }
    }
  }

  @Test
  void aWrongPasswordIsOneLineWithoutItAndIsNotWaitedFor() throws Exception {
    try (var guarded = new RedisServer().withPassword("right").start()) {
      String wrong = guarded.url().replace("right", "hunter2");
      Cli run = latchkey("run", "job", "--url", wrong, "--wait=forever", "--", "echo", "ran");
      assertThat(run.errorAtExit(69)).containsIgnoringCase("password").doesNotContain("hunter2");
      assertThat(run.out()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"0s", "1s"})
  void aStoreThatIsDownIsNotAConflict(String wait) throws Exception {
    redis.kill();
    Cli run = latchkey("run", "job", "--wait", wait, "-q", "-E", "0", "--", "echo", "ran");
    assertThat(run.errorAtExit(69)).contains(url);
    assertThat(run.out()).isEmpty();
  }

  @Test
  void aWaitCoversAStoreThatIsDownAtTheStart() throws Exception {
    redis.kill();
    Cli run = latchkey("run", "job", "--wait", "5m", "--", "echo", "ran");
    Cli.eventually("a first attempt", () -> run.err().endsWith("\n"));
    redis.start();

    assertThat(run.errorAtExit(0)).contains("Cannot reach " + url + " yet");
    assertThat(run.out()).isEqualTo("ran\n");
  }
}
