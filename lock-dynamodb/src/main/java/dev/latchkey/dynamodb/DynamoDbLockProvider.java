package dev.latchkey.dynamodb;

import dev.latchkey.spi.Durations;
import dev.latchkey.spi.LockProvider;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spi.record.RecordLocks;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves {@code dynamodb://TABLE?region=REGION}. Found by the service loader. */
public final class DynamoDbLockProvider implements LockProvider {
  private static final Pattern TABLE_ONLY = Pattern.compile("dynamodb://(\\w[\\w.-]*)/*");

  /** For the service loader. */
  public DynamoDbLockProvider() {}

  @Override
  public Set<String> schemes() {
    return Set.of("dynamodb");
  }

  @Override
  public Set<String> options(String scheme) {
    return Set.of("region", "endpoint", "clockMargin", "pollInterval");
  }

  @Override
  public LockStore open(StoreUrl url, StoreContext context) {
    SdkVersion.check();
    Matcher table = TABLE_ONLY.matcher(url.toString());
    if (!table.matches()) {
      throw new IllegalArgumentException(
          "Write a DynamoDB URL as dynamodb://TABLE?region=REGION, with any server of your own in"
              + " &endpoint=http://HOST:PORT; percent-encode any special characters in a secret");
    }
    Options options =
        new Options(
            table.group(1),
            url.flag("create").orElse(true),
            url.option("clockMargin", Durations::parse).orElse(Options.CLOCK_MARGIN),
            url.option("pollInterval", Durations::parse).orElse(Options.POLL_INTERVAL));
    return RecordLocks.open(
        new DynamoDbRecords(new OwnClient(url, context), options, context),
        context,
        url.toString());
  }
}
