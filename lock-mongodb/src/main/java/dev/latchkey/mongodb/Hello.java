package dev.latchkey.mongodb;

import com.mongodb.connection.ClusterConnectionMode;
import java.time.Instant;
import org.bson.BsonDocument;
import org.bson.BsonString;

/**
 * What a server says of itself.
 *
 * @param replicated whether it is a member of a replica set, or the router of a sharded cluster
 * @param failsOver whether another server can take over from it, and the client would follow
 */
record Hello(Instant time, boolean replicated, boolean failsOver) {
  static Hello of(BsonDocument reply, ClusterConnectionMode mode) {
    boolean router = new BsonString("isdbgrid").equals(reply.get("msg"));
    // The hosts are the members that can be elected.
    boolean hasSuccessor = reply.isArray("hosts") && reply.getArray("hosts").size() > 1;
    return new Hello(
        Instant.ofEpochMilli(reply.getDateTime("localTime").getValue()),
        router || reply.containsKey("setName") || reply.containsKey("isreplicaset"),
        router || (hasSuccessor && mode != ClusterConnectionMode.SINGLE));
  }
}
