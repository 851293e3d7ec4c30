package dev.latchkey.redis.internal.script;

import dev.latchkey.redis.internal.transport.Subscription;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Passes what one server says on this client's channel to the requests concerned. */
public final class WakeUpListener implements Subscription.Listener {
  private static final Pattern MESSAGE =
      Pattern.compile("(\\S+)(?: (\\d{1,18}) (\\d{1,2}) (\\d{1,18})|( wanted))?");

  /** A request that expects news. */
  public interface Recipient {
    /** Tells of a grant, or with null, that something else may have changed. */
    void onNews(int node, @Nullable HandOff grant);

    /** Tells a request that may be retained that another wants its lock. */
    void onWanted();
  }

  private final Map<String, ? extends Recipient> recipients;
  private final int node;

  /** Creates the inbox of a node, for a live map of requests by id. */
  public WakeUpListener(Map<String, ? extends Recipient> recipients, int node) {
    this.recipients = recipients;
    this.node = node;
  }

  @Override
  public void onMessage(String message) {
    Matcher parts = MESSAGE.matcher(message);
    Recipient recipient = parts.matches() ? recipients.get(parts.group(1)) : null;
    if (recipient != null && parts.group(5) != null) {
      recipient.onWanted();
    } else if (recipient != null) {
      recipient.onNews(
          node,
          parts.group(2) == null
              ? null
              : new HandOff(
                  Long.parseLong(parts.group(2)),
                  Integer.parseInt(parts.group(3)),
                  Long.parseLong(parts.group(4))));
    }
  }

  @Override
  public void onSubscribed() {
    recipients.values().forEach(recipient -> recipient.onNews(node, null));
  }
}
