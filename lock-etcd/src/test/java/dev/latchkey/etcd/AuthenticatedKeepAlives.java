package dev.latchkey.etcd;

import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.KVGrpc;
import io.etcd.jetcd.api.LeaseGrpc;
import io.etcd.jetcd.api.RangeRequest;
import io.etcd.jetcd.api.RangeResponse;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.concurrent.CompletableFuture;

/**
 * Makes an older etcd check the token of a keep-alive, as 3.4.42, 3.5.28 and 3.6.9 do. A read goes
 * to the server with the same token, unseen by jetcd, and its refusal becomes the keep-alive's.
 */
final class AuthenticatedKeepAlives implements ClientInterceptor {
  @Override
  public <Q, R> ClientCall<Q, R> interceptCall(
      MethodDescriptor<Q, R> method, CallOptions options, Channel channel) {
    ClientCall<Q, R> call = channel.newCall(method, options);
    if (!method
        .getFullMethodName()
        .equals(LeaseGrpc.getLeaseKeepAliveMethod().getFullMethodName())) {
      return call;
    }
    CompletableFuture<Status> verdict = read(channel, options);
    return new SimpleForwardingClientCall<>(call) {
      @Override
      public void start(Listener<R> listener, Metadata headers) {
        super.start(
            new SimpleForwardingClientCallListener<>(listener) {
              @Override
              public void onClose(Status status, Metadata trailers) {
                verdict.thenAccept(read -> super.onClose(read.isOk() ? status : read, trailers));
              }
            },
            headers);
      }

      @Override
      public void sendMessage(Q request) {
        verdict.thenAccept(
            read -> {
              if (read.isOk()) {
                super.sendMessage(request);
              } else {
                cancel("refused", null);
              }
            });
      }
    };
  }

  private static CompletableFuture<Status> read(Channel channel, CallOptions options) {
    CompletableFuture<Status> verdict = new CompletableFuture<>();
    ClientCall<RangeRequest, RangeResponse> read =
        channel.newCall(KVGrpc.getRangeMethod(), options);
    read.start(
        new ClientCall.Listener<>() {
          @Override
          public void onClose(Status status, Metadata trailers) {
            verdict.complete(status);
          }
        },
        new Metadata());
    read.request(1);
    read.sendMessage(RangeRequest.newBuilder().setKey(ByteString.copyFromUtf8("any")).build());
    read.halfClose();
    return verdict;
  }
}
