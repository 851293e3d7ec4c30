package dev.latchkey.azure;

import static com.azure.core.http.HttpHeaderName.CONTENT_LENGTH;
import static com.azure.core.http.HttpHeaderName.IF_NONE_MATCH;
import static com.azure.core.http.HttpMethod.PUT;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpMethod;
import com.azure.core.http.HttpRequest;
import dev.latchkey.spi.Durations;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreContext.Scheduled;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.record.DriverThreads;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;

/**
 * One container, and the threads that wait for its replies.
 *
 * <p>Requests are made here and not by the SDK's {@code BlobClient}. Its downloads wait for the
 * common ForkJoin pool and repeat themselves, and it throws an exception for every conflict.
 */
final class Container {
  private static final HttpHeaderName VERSION = HttpHeaderName.fromString("x-ms-version");
  private static final HttpHeaderName BLOB_TYPE = HttpHeaderName.fromString("x-ms-blob-type");

  private static final int THREADS_APART = 8;

  private final String address;
  private final Connection connection;
  private final boolean mayCreate;
  private final StoreContext context;
  private final DriverThreads threads;
  private final DriverThreads threadsApart;

  Container(
      String address, Connection connection, boolean mayCreate, int calls, StoreContext context) {
    this.address = address;
    this.connection = connection;
    this.mayCreate = mayCreate;
    this.context = context;
    this.threads = new DriverThreads("azure-blob", calls, context);
    this.threadsApart = new DriverThreads("azure-blob-lease", THREADS_APART, context);
  }

  /** Escapes a part of a path or of a query. */
  static String escape(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  /** Runs work that sends requests, for at most the store timeout. */
  <T> CompletionStage<T> call(Callable<T> work) {
    return threads.call(() -> interruptAfter(context.storeTimeout(), work));
  }

  /** Like {@link #call}, for work that the kit does not limit, and that must delay no renewal. */
  <T> CompletionStage<T> callApart(Callable<T> work) {
    return threadsApart.call(() -> interruptAfter(context.storeTimeout(), work));
  }

  /** Like {@link #call}, with time to load classes and to fetch a first token. */
  <T> CompletionStage<T> firstCall(Callable<T> work) {
    return threads.call(() -> interruptAfter(context.connectTimeout(), work));
  }

  boolean isAdminOnly() {
    return context.isAdminOnly();
  }

  /** Starts a request for the container. */
  HttpRequest request(HttpMethod method, String query) {
    return requestAt(method, address + query);
  }

  /** Starts a request for a blob. */
  HttpRequest request(HttpMethod method, String blob, String query) {
    return requestAt(method, address + "/" + escape(blob).replace("%2F", "/") + query);
  }

  /** Starts a request that writes a whole blob. */
  HttpRequest putBlob(String blob) {
    return request(PUT, blob, "").setHeader(BLOB_TYPE, "BlockBlob");
  }

  /** Sends a request from inside a call. Creates the container if that is missing. */
  Reply send(HttpRequest request) throws Exception {
    Reply reply = connection.send(request);
    if (!reply.errorCode().equals("ContainerNotFound")) {
      return reply;
    }
    if (isAdminOnly()) {
      throw StoreRefusedException.notSetUp("the container " + address);
    }
    if (!mayCreate) {
      throw missing("create=false forbids creating it");
    }
    Reply created = connection.send(request(PUT, "?restype=container"));
    if (created.deniesAccess()) {
      throw missing("this client may not create it (" + created.summary() + ")");
    }
    created.succeeded("ContainerAlreadyExists");
    return connection.send(request);
  }

  /** Makes an empty blob from inside a call, unless there is one of that name. */
  Reply createIfAbsent(String blob) throws Exception {
    Reply reply = send(putBlob(blob).setHeader(IF_NONE_MATCH, "*"));
    reply.succeeded("BlobAlreadyExists", "ConditionNotMet", "LeaseIdMissing");
    return reply;
  }

  void close() {
    threads.close();
    threadsApart.close();
    connection.close();
  }

  // The length is part of what an account key signs, even where there is no body.
  private static HttpRequest requestAt(HttpMethod method, String url) {
    return new HttpRequest(method, url)
        .setHeader(VERSION, "2021-12-02")
        .setHeader(CONTENT_LENGTH, "0");
  }

  /** The SDK waits a minute for a silent connection, which would soon take every thread. */
  private <T> T interruptAfter(Duration limit, Callable<T> work) throws Exception {
    FutureTask<T> task = new FutureTask<>(work);
    Scheduled alarm = context.schedule(limit, () -> task.cancel(true));
    task.run();
    alarm.cancel();
    try {
      return task.get();
    } catch (CancellationException e) {
      Thread.interrupted();
      throw new TimeoutException("no answer within " + Durations.format(limit));
    }
  }

  private StoreRefusedException missing(String why) {
    return new StoreRefusedException(
        "The container "
            + address
            + " does not exist, and "
            + why
            + ". Create it, for instance with: az storage container create --name "
            + address.substring(address.lastIndexOf('/') + 1),
        null);
  }
}
