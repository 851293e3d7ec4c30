package dev.latchkey.tck.fault;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.function.IntConsumer;
import java.util.function.UnaryOperator;

/** One direction of a proxied connection. */
final class Pipe {
  private static final int BUFFER_BYTES = 32 * 1024;

  private final Socket source;
  private final Socket sink;
  private final IntConsumer onRead;
  private final Runnable onEnd;
  private final ByteArrayOutputStream unsent = new ByteArrayOutputStream();
  private volatile Passage passage = Passage.OPEN;
  private boolean sourceEnded;
  private boolean lostBytes;

  Pipe(Socket source, Socket sink, IntConsumer onRead, Runnable onEnd) {
    this.source = source;
    this.sink = sink;
    this.onRead = onRead;
    this.onEnd = onEnd;
  }

  /** Copies until the source ends. It reads on during a hold, so no reset can lose a request. */
  void pump(UnaryOperator<InputStream> filter) {
    byte[] buffer = new byte[BUFFER_BYTES];
    try {
      InputStream in = filter.apply(source.getInputStream());
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        onRead.accept(count);
        NANOSECONDS.sleep(passage.latency().toNanos());
        offer(buffer, count);
      }
    } catch (IOException | InterruptedException expected) {
      // A reset ends the connection as a close does.
    }
    end();
  }

  synchronized void set(Passage next) {
    passage = next;
    flush();
  }

  private synchronized void offer(byte[] bytes, int count) {
    if (passage.kind() == Passage.Kind.DROP) {
      lostBytes = true;
    } else {
      unsent.write(bytes, 0, count);
      flush();
    }
  }

  private synchronized void end() {
    sourceEnded = true;
    flush();
  }

  private void flush() {
    if (passage.kind() != Passage.Kind.PASS) {
      return;
    }
    if (lostBytes) {
      // A stream with a hole in it would pair later replies with the wrong requests.
      onEnd.run();
      return;
    }
    try {
      unsent.writeTo(sink.getOutputStream());
      if (sourceEnded) {
        sink.shutdownOutput();
      }
    } catch (IOException sinkIsGone) {
      onEnd.run();
    }
    unsent.reset();
  }

  synchronized boolean isDrained() {
    return sourceEnded && passage.kind() == Passage.Kind.PASS;
  }
}
