package dev.latchkey.tck.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.acceptance.released.ReleasedBuild;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.List;

/** A worker process that runs version 1.0.0: its engine, its providers and its own workload. */
public final class ReleasedWorker {
  private static final String FOLDER = "released.folder";

  private ReleasedWorker() {}

  /** Puts it in one seat of a run, given the folder in which that version was built. */
  public static HistoryRun joining(HistoryRun run, Path build) {
    return run.withFirstSeat(
        new Worker.Program(ReleasedWorker.class, List.of("-D" + FOLDER + "=" + build)));
  }

  public static void main(String[] args) throws Exception {
    // That version knows no bursts, so it is not told of them.
    var orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    var known = new PipedInputStream(65_536);
    var relay = new PrintStream(new PipedOutputStream(known), true, UTF_8);
    System.setIn(known);
    new Thread(
            () -> {
              orders.lines().filter(line -> !line.equals(Burst.ORDER)).forEach(relay::println);
              relay.close();
            })
        .start();

    ClassLoader loader = ReleasedBuild.builtIn(Path.of(System.getProperty(FOLDER))).loader();
    Thread.currentThread().setContextClassLoader(loader);
    Method main = loader.loadClass(WorkerMain.class.getName()).getMethod("main", String[].class);
    main.setAccessible(true);
    main.invoke(null, (Object) args);
  }
}
