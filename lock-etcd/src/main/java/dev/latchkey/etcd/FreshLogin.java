package dev.latchkey.etcd;

import dev.latchkey.spi.StoreUrl;
import io.etcd.jetcd.api.AuthenticateRequest;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.MethodDescriptor;

/** Puts the credentials as they are now into each of jetcd's logins, since its own never change. */
final class FreshLogin implements ClientInterceptor {
  private final StoreUrl url;

  FreshLogin(StoreUrl url) {
    this.url = url;
  }

  @Override
  public <Q, R> ClientCall<Q, R> interceptCall(
      MethodDescriptor<Q, R> login, CallOptions options, Channel next) {
    return new SimpleForwardingClientCall<>(next.newCall(login, options)) {
      @Override
      public void sendMessage(Q stale) {}

      @Override
      @SuppressWarnings("unchecked") // jetcd makes no other call through its authInterceptors.
      public void halfClose() {
        url.withFreshCredentials()
            .thenAccept(
                now -> {
                  super.sendMessage(
                      (Q)
                          AuthenticateRequest.newBuilder()
                              .setName(now.user().orElse(""))
                              .setPassword(now.password().orElse(""))
                              .build());
                  super.halfClose();
                });
      }
    };
  }
}
