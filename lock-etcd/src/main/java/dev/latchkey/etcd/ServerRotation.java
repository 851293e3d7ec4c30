package dev.latchkey.etcd;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.latchkey.spi.StoreContext;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/**
 * Sends every call to one member, and moves to the next when a call finds it out of reach, silent,
 * without a leader, or a learner. With one member, that is a new connection to it.
 *
 * <p>jetcd's own channel goes round robin, so a member that is cut off from its peers would go on
 * failing a share of the calls. It would also wait up to two minutes to reconnect after an outage.
 */
final class ServerRotation implements ClientInterceptor {
  /** Has a member with no leader refuse at once, where it would otherwise wait for one. */
  private static final Metadata.Key<String> HAS_LEADER =
      Metadata.Key.of("hasleader", Metadata.ASCII_STRING_MARSHALLER);

  private static final Metadata.Key<String> TOKEN =
      Metadata.Key.of("token", Metadata.ASCII_STRING_MARSHALLER);

  private static final String WATCH_SERVICE = "etcdserverpb.Watch";
  private static final String KV_SERVICE = "etcdserverpb.KV";
  private static final long NEVER = Long.MAX_VALUE;

  /** A channel to one member. */
  private static final class Connection {
    final ManagedChannel channel;

    /** When the first call was sent that no answer on this connection has followed. */
    final AtomicLong unansweredSince = new AtomicLong(NEVER);

    volatile boolean hasAnswered;
    StoreContext.Scheduled closing = () -> {};

    Connection(ManagedChannel channel) {
      this.channel = channel;
    }

    void answered() {
      unansweredSince.set(NEVER);
      hasAnswered = true;
    }
  }

  private final Members members;
  private final Function<InetSocketAddress, ManagedChannel> connect;
  private final StoreContext context;

  /** A little under the pause of {@link Hedging}, so that a call's repeat goes another way. */
  private final long patienceNanos;

  private final Set<Connection> left = new LinkedHashSet<>();
  private final AtomicBoolean doubtsToken = new AtomicBoolean();
  private volatile Connection current;
  private volatile boolean hasEverAnswered;
  private boolean closed;

  ServerRotation(
      Members members, Function<InetSocketAddress, ManagedChannel> connect, StoreContext context) {
    this.members = members;
    this.connect = connect;
    this.context = context;
    this.patienceNanos = Hedging.pause(context).toNanos() / 4 * 3;
    this.current = new Connection(connect.apply(members.next()));
  }

  @Override
  public <Q, R> ClientCall<Q, R> interceptCall(
      MethodDescriptor<Q, R> method, CallOptions options, Channel unused) {
    long now = context.nanoTime();
    Connection before = current;
    if (!before.hasAnswered || now - before.unansweredSince.get() > patienceNanos) {
      lookForBetter(before, now);
    }
    Connection connection = current;
    CallOptions chosen = options;
    if (!WATCH_SERVICE.equals(method.getServiceName())) {
      connection.unansweredSince.compareAndSet(NEVER, now);
      chosen = chosen.withDeadlineAfter(context.storeTimeout().toNanos(), NANOSECONDS);
    }
    boolean dropsToken = dropsToken(method, options);
    if (dropsToken) {
      chosen = chosen.withCallCredentials(null);
    }
    return new SimpleForwardingClientCall<>(connection.channel.newCall(method, chosen)) {
      @Override
      public void start(Listener<R> listener, Metadata headers) {
        headers.put(HAS_LEADER, "true");
        if (dropsToken) {
          headers.put(TOKEN, "expired");
        }
        super.start(leavingOnFailure(connection, listener), headers);
      }
    };
  }

  synchronized void close() {
    closed = true;
    current.channel.shutdownNow();
    left.forEach(connection -> connection.channel.shutdownNow());
  }

  /**
   * etcd's default token names a position in the Raft log, and a member holds a call back until its
   * log is that long. So a cluster that has lost its data never refuses an old token: calls time
   * out. jetcd logs in again only after a refusal, so after a timeout one call asks for that.
   */
  private boolean dropsToken(MethodDescriptor<?, ?> method, CallOptions options) {
    return options.getCredentials() != null
        && KV_SERVICE.equals(method.getServiceName())
        && doubtsToken.compareAndSet(true, false);
  }

  private <R> ClientCall.Listener<R> leavingOnFailure(
      Connection connection, ClientCall.Listener<R> listener) {
    return new SimpleForwardingClientCallListener<>(listener) {
      @Override
      public void onClose(Status status, Metadata trailers) {
        switch (status.getCode()) {
          case DEADLINE_EXCEEDED -> {
            doubtsToken.set(true);
            abandon(connection);
          }
          case UNAVAILABLE -> abandon(connection);
          case CANCELLED -> {}
          default -> {
            if (EtcdErrors.isFromLearner(status)) {
              abandon(connection);
              break;
            }
            hasEverAnswered = true;
            connection.answered();
          }
        }
        super.onClose(status, trailers);
      }
    };
  }

  private synchronized void abandon(Connection failed) {
    failed.channel.shutdown();
    if (!closed && failed.equals(current)) {
      switchTo(answering().orElseGet(this::connectToNext));
    }
  }

  /**
   * Called while a connection is silent or new. A store that is merely slow, or a client that is
   * short of CPU, would only get slower if each call opened another. So this prefers a connection
   * that has answered since it was left, opens none before the client's first answer, and has one
   * open for each member at most, or two for a lone one.
   */
  private synchronized void lookForBetter(Connection doubted, long now) {
    if (closed || !doubted.equals(current)) {
      return;
    }
    List<Connection> others = left.stream().filter(each -> !each.channel.isShutdown()).toList();
    boolean mayOpen =
        now - doubted.unansweredSince.get() > patienceNanos
            && hasEverAnswered
            && others.size() + 1 < Math.max(2, members.count());
    answering()
        .or(() -> mayOpen ? Optional.of(connectToNext()) : Optional.empty())
        .ifPresent(this::switchTo);
  }

  private Optional<Connection> answering() {
    return left.stream()
        .filter(each -> each.hasAnswered && each.unansweredSince.get() == NEVER)
        .filter(each -> !each.channel.isShutdown())
        .findFirst();
  }

  /** Calls in flight may still succeed. The watch never ends by itself, so it is cut in the end. */
  private void switchTo(Connection next) {
    Connection old = current;
    left.remove(next);
    next.closing.cancel();
    current = next;
    left.add(old);
    old.closing = context.schedule(context.storeTimeout(), () -> closeIfLeft(old));
  }

  private Connection connectToNext() {
    return new Connection(connect.apply(members.next()));
  }

  private synchronized void closeIfLeft(Connection connection) {
    if (left.remove(connection)) {
      connection.channel.shutdownNow();
    }
  }
}
