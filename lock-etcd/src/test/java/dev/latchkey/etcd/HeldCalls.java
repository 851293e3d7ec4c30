package dev.latchkey.etcd;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** Holds back chosen requests and replies, and lets those of other calls pass them. */
final class HeldCalls implements ClientInterceptor {
  /** The next message that has a given text. */
  static final class Held {
    private final String text;
    private final CompletableFuture<CompletableFuture<Void>> endOfCall = new CompletableFuture<>();
    private final CompletableFuture<Void> delivery = new CompletableFuture<>();

    private volatile Object message;

    private Held(String text) {
      this.text = text;
    }

    Object message() {
      await().atMost(OnOneServer.PATIENCE).until(() -> message != null);
      return message;
    }

    void awaitHeld() {
      assertThat(endOfCall).succeedsWithin(OnOneServer.PATIENCE);
    }

    /** Returns once the server has ended the message's call. */
    void deliver() {
      delivery.complete(null);
      assertThat(endOfCall.thenCompose(end -> end)).succeedsWithin(OnOneServer.PATIENCE);
    }
  }

  private final List<Held> requests = new CopyOnWriteArrayList<>();
  private final List<Held> replies = new CopyOnWriteArrayList<>();

  Held nextRequestWith(String text) {
    Held held = new Held(text);
    requests.add(held);
    return held;
  }

  Held nextReplyWith(String text) {
    Held held = new Held(text);
    replies.add(held);
    return held;
  }

  @Override
  public <Q, R> ClientCall<Q, R> interceptCall(
      MethodDescriptor<Q, R> method, CallOptions options, Channel channel) {
    CompletableFuture<Void> end = new CompletableFuture<>();
    return new SimpleForwardingClientCall<>(channel.newCall(method, options)) {
      private CompletableFuture<Void> turn = completedFuture(null);

      @Override
      public void start(Listener<R> listener, Metadata headers) {
        super.start(holding(listener, end), headers);
      }

      @Override
      public synchronized void sendMessage(Q request) {
        turn = turn.runAfterBoth(passage(requests, request, end), () -> super.sendMessage(request));
      }

      @Override
      public synchronized void halfClose() {
        turn = turn.thenRun(super::halfClose);
      }
    };
  }

  private <R> ClientCall.Listener<R> holding(
      ClientCall.Listener<R> listener, CompletableFuture<Void> end) {
    return new SimpleForwardingClientCallListener<>(listener) {
      private CompletableFuture<Void> turn = completedFuture(null);

      @Override
      public void onMessage(R reply) {
        turn = turn.runAfterBoth(passage(replies, reply, end), () -> super.onMessage(reply));
      }

      @Override
      public void onClose(Status status, Metadata trailers) {
        end.complete(null);
        turn = turn.thenRun(() -> super.onClose(status, trailers));
      }
    };
  }

  private static CompletableFuture<Void> passage(
      List<Held> wanted, Object message, CompletableFuture<Void> end) {
    for (Held held : wanted) {
      if (message.toString().contains(held.text) && held.endOfCall.complete(end)) {
        held.message = message;
        return held.delivery;
      }
    }
    return completedFuture(null);
  }
}
