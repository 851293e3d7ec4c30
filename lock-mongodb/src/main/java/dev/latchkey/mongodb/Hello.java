package dev.latchkey.mongodb;

import com.mongodb.connection.ClusterConnectionMode;
import java.time.Instant;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.jspecify.annotations.Nullable;

/**
 * What a server says of itself.
 *
 * @param replicated whether it is a member of a replica set, or the router of a sharded cluster
 * @param failsOver whether another server can take over from it, and the client would follow
 * @param unrivalledTerm if it is the primary and no other member can be elected, a value that
 *     changes with each election and each new configuration
 */
record Hello(Instant time, boolean replicated, boolean failsOver, @Nullable String unrivalledTerm) {
  static Hello of(BsonDocument reply, ClusterConnectionMode mode) {
    boolean router = new BsonString("isdbgrid").equals(reply.get("msg"));
    // The hosts are the members that can be elected.
    int candidates = reply.getArray("hosts", new BsonArray()).size();
    boolean unrivalled = candidates == 1 && reply.getBoolean("isWritablePrimary").getValue();
    return new Hello(
        Instant.ofEpochMilli(reply.getDateTime("localTime").getValue()),
        router || reply.containsKey("setName") || reply.containsKey("isreplicaset"),
        router || (candidates > 1 && mode != ClusterConnectionMode.SINGLE),
        unrivalled ? reply.get("electionId") + " " + reply.get("setVersion") : null);
  }
}
