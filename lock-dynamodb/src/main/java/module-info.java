/** Locks on Amazon DynamoDB. */
module dev.latchkey.dynamodb {
  requires transitive dev.latchkey;
  requires transitive software.amazon.awssdk.services.dynamodb;
  requires org.apache.httpcomponents.client5.httpclient5;
  requires software.amazon.awssdk.auth;
  requires software.amazon.awssdk.awscore;
  requires software.amazon.awssdk.core;
  requires software.amazon.awssdk.http;
  requires software.amazon.awssdk.http.apache5;
  requires software.amazon.awssdk.regions;
  // The SDK is made of automatic modules, which cannot ask for these themselves.
  requires jdk.net;
  requires org.slf4j;

  exports dev.latchkey.dynamodb;

  provides dev.latchkey.spi.LockProvider with
      dev.latchkey.dynamodb.DynamoDbLockProvider;
}
