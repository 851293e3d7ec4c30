package dev.latchkey.tck.internal.run;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

/** The kit's own threads, which are daemons and are told from a client's by their names. */
public final class Threads {
  public static final String PREFIX = "tck-";

  private Threads() {}

  /** Something to do that may throw. */
  public interface Step {
    void run() throws Exception;
  }

  public static Thread start(String name, Runnable task) {
    var thread = new Thread(task, PREFIX + name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** Computes a value on a new thread. */
  public static <T> CompletableFuture<T> call(String name, Callable<T> task) {
    var result = new CompletableFuture<T>();
    start(
        name,
        () -> {
          try {
            result.complete(task.call());
          } catch (Throwable failure) {
            result.completeExceptionally(failure);
          }
        });
    return result;
  }

  /** Takes a step on a new thread. */
  public static CompletableFuture<?> run(String name, Step step) {
    return call(
        name,
        () -> {
          step.run();
          return true;
        });
  }

  /** Closes things side by side, since a driver may take seconds to stop. */
  public static void closeAll(Collection<? extends AutoCloseable> resources) {
    joinAll(resources.stream().map(resource -> run("close", resource::close)).toList());
  }

  public static void joinAll(List<? extends CompletableFuture<?>> tasks) {
    CompletableFuture.allOf(tasks.toArray(CompletableFuture<?>[]::new)).join();
  }
}
