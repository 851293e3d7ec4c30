package dev.latchkey.cli.internal.common;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.function.IntConsumer;

/** The POSIX signals that the commands catch or send, for which Java has no standard API. */
public enum Signal {
  HUP,
  INT,
  TERM,
  USR1,
  USR2,
  STOP,
  CONT;

  /** Sends this signal, unless the process has ended. */
  public void send(ProcessHandle target) {
    if (target.isAlive()) {
      Shell.succeeds("kill -s " + name() + " " + target.pid());
    }
  }

  /** Returns whether a key such as Ctrl-C signals the process, as a terminal's foreground job. */
  public static boolean terminalReaches(ProcessHandle process) {
    return Shell.succeeds(
        "case $(ps -o stat= -p " + process.pid() + ") in *+*) ;; *) false ;; esac");
  }

  /**
   * Calls the handler with this signal's number whenever it arrives. This goes through reflection
   * because naming {@code sun.misc.Signal} draws a compiler warning that cannot be suppressed.
   */
  public void handle(IntConsumer handler) {
    try {
      Class<?> signalType = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      Object signal = signalType.getConstructor(String.class).newInstance(name());
      int number = (Integer) signalType.getMethod("getNumber").invoke(signal);
      InvocationHandler onSignal =
          (proxy, method, args) -> {
            handler.accept(number);
            return null;
          };
      Object proxy =
          Proxy.newProxyInstance(
              Signal.class.getClassLoader(), new Class<?>[] {handlerType}, onSignal);
      signalType.getMethod("handle", signalType, handlerType).invoke(null, signal, proxy);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This JVM cannot catch SIG" + name(), e);
    }
  }
}
