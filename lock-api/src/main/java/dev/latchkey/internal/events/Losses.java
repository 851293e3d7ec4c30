package dev.latchkey.internal.events;

import dev.latchkey.LossReason;
import dev.latchkey.internal.client.LockSpec;
import java.util.List;

/** Words for a lost hold. */
public final class Losses {
  private Losses() {}

  public static String describe(List<String> names, LossReason reason) {
    String why =
        switch (reason) {
          case EXPIRED -> "no renewal was confirmed within its lease";
          case REMOVED -> "the store no longer has it";
          case MAX_HOLD -> "it was held for as long as withMaxHold allows";
          case OWNER_DIED -> "its thread ended without releasing it";
          case CLIENT_CLOSED -> "its client was closed";
        };
    return "Lost the lock " + LockSpec.describe(names) + ": " + why;
  }
}
