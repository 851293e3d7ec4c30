package dev.latchkey.azure;

import com.azure.core.http.HttpPipeline;
import com.azure.core.http.HttpPipelineBuilder;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.policy.HttpPipelinePolicy;
import com.azure.core.http.policy.RetryPolicy;
import com.azure.storage.common.policy.RequestRetryPolicy;
import java.util.stream.IntStream;

/** Signs requests and sends them. For any number of threads. */
interface Connection {
  /** Waits for the reply, whatever its status. An interrupt ends the wait. */
  Reply send(HttpRequest request) throws Exception;

  /** Closes what this opened, and nothing that it borrowed. */
  default void close() {}

  /**
   * Sends through an application's pipeline, less its retries. Those pause for seconds, and send
   * every second read to the secondary region if there is one, whose data is behind.
   */
  static Connection borrowing(HttpPipeline theirs) {
    HttpPipeline pipeline =
        new HttpPipelineBuilder()
            .httpClient(theirs.getHttpClient())
            .tracer(theirs.getTracer())
            .policies(
                IntStream.range(0, theirs.getPolicyCount())
                    .mapToObj(theirs::getPolicy)
                    .filter(
                        policy ->
                            !(policy instanceof RequestRetryPolicy
                                || policy instanceof RetryPolicy))
                    .toArray(HttpPipelinePolicy[]::new))
            .build();
    return request -> Reply.to(request, pipeline);
  }
}
