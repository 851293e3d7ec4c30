package dev.latchkey.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.MoreExecutors;
import dev.latchkey.internal.support.UrlParts;
import dev.latchkey.spi.Failures;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spi.TlsFiles;
import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.ClientBuilder;
import io.grpc.LoadBalancerRegistry;
import io.grpc.ManagedChannel;
import io.grpc.NameResolverRegistry;
import io.grpc.internal.DnsNameResolverProvider;
import io.grpc.internal.PickFirstLoadBalancerProvider;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NegotiationType;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.grpc.VertxChannelBuilder;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/** The jetcd client that a URL describes. */
final class OwnClient {
  private static final int DEFAULT_PORT = 2379;

  /** Never dialled: ServerRotation sends each call down a channel of its own. */
  private static final String ANY_MEMBER = "dns:///localhost";

  private final ServerRotation members;
  private final Client client;

  OwnClient(StoreUrl url, StoreContext context) {
    // jetcd's jar does not tell its version.
    if (Stream.of(ClientBuilder.class.getMethods())
        .noneMatch(each -> each.getName().equals("vertx"))) {
      throw new IllegalStateException("An etcd URL needs jetcd 0.8.6 or later");
    }
    restoreGrpcServices();
    Optional<SslContext> tls = tls(url);
    ClientBuilder builder =
        Client.builder()
            .target(ANY_MEMBER)
            .waitForReady(false)
            // The engine does the retrying, and no callback blocks, so jetcd needs no threads.
            .retryMaxAttempts(0)
            .executorService(MoreExecutors.newDirectExecutorService());
    if (UrlParts.hasCredentials(url)) {
      builder
          .user(ByteSequence.from(url.user().orElseThrow(), UTF_8))
          .password(ByteSequence.from(url.password().orElseThrow(), UTF_8))
          .authInterceptors(new FreshLogin(url));
    }
    Members servers = new Members(url.endpoints(DEFAULT_PORT), context);
    Vertx vertx =
        Vertx.vertx(
            new VertxOptions()
                .setUseDaemonThread(true)
                .setEventLoopPoolSize(1)
                .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));
    this.members = new ServerRotation(servers, address -> channel(vertx, address, tls), context);
    this.client = builder.vertx(vertx).interceptor(members).build();
  }

  Client client() {
    return client;
  }

  CompletionStage<Optional<String>> serverVersion() {
    return client
        .getMaintenanceClient()
        .statusMember(ANY_MEMBER)
        .thenApply(status -> Optional.of("etcd " + status.getVersion()));
  }

  /** jetcd closes Vert.x too. */
  void close() {
    members.close();
    client.close();
  }

  /** An application that is packed into one jar may have lost gRPC's service files. */
  private static void restoreGrpcServices() {
    if (LoadBalancerRegistry.getDefaultRegistry().getProvider("pick_first") == null) {
      LoadBalancerRegistry.getDefaultRegistry().register(new PickFirstLoadBalancerProvider());
    }
    if (NameResolverRegistry.getDefaultRegistry().getProviderForScheme("dns") == null) {
      NameResolverRegistry.getDefaultRegistry().register(new DnsNameResolverProvider());
    }
  }

  private static ManagedChannel channel(
      Vertx vertx, InetSocketAddress address, Optional<SslContext> tls) {
    String authority = UrlParts.address(address);
    // gRPC would refuse an address whose name has an underscore, as those of Docker Compose do.
    VertxChannelBuilder builder =
        address.isUnresolved() || Members.isBehindProxy(address)
            ? VertxChannelBuilder.forTarget(vertx, "dns:///" + URLEncoder.encode(authority, UTF_8))
            : VertxChannelBuilder.forAddress(
                    vertx,
                    new InetSocketAddress(address.getAddress().getHostAddress(), address.getPort()))
                .overrideAuthority(authority);
    builder.maxInboundMessageSize(Integer.MAX_VALUE);
    builder
        .nettyBuilder()
        .negotiationType(tls.isPresent() ? NegotiationType.TLS : NegotiationType.PLAINTEXT);
    tls.ifPresent(builder.nettyBuilder()::sslContext);
    return builder.build();
  }

  private static Optional<SslContext> tls(StoreUrl url) {
    TlsFiles files = TlsFiles.of(url);
    if (!UrlParts.usesTls(url, files)) {
      return Optional.empty();
    }
    SslContextBuilder builder = GrpcSslContexts.forClient();
    files.trustManagers().ifPresent(builder::trustManager);
    files.keyManagers().ifPresent(builder::keyManager);
    try {
      return Optional.of(builder.build());
    } catch (SSLException e) {
      throw new IllegalArgumentException("Cannot set up TLS: " + Failures.describe(e), e);
    }
  }
}
