package dev.latchkey.mongodb;

import com.mongodb.MongoException;
import com.mongodb.client.MongoClient;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Gives the driver's client. The defaults suit the application's own, which is left alone. */
interface ClientSource {
  /** Returns the client for the next call. */
  MongoClient client();

  /** Ends once a server has answered, or fails as soon as none can be reached. */
  default CompletionStage<Boolean> firstContact() {
    return CompletableFuture.completedFuture(true);
  }

  /**
   * Replaces a client if that may cure its failure.
   *
   * @return whether the call was refused, and may now be made again with other credentials
   */
  default boolean recover(MongoClient used, MongoException failure) throws Exception {
    return false;
  }

  default void close() {}
}
