package dev.latchkey.dynamodb;

import software.amazon.awssdk.core.util.VersionInfo;

/** Refuses an SDK that an application's BOM has set so far back that it would fail to link. */
final class SdkVersion {
  private static final int LEAST_MINOR = 41;

  private SdkVersion() {}

  static void check() {
    String found;
    try {
      // The compiler would put its own version in the place of the constant.
      found = String.valueOf(VersionInfo.class.getField("SDK_VERSION").get(null));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot find the version of the AWS SDK", e);
    }
    if (Integer.parseInt(found.split("\\.", -1)[1]) < LEAST_MINOR) {
      throw new IllegalStateException(
          "Latchkey needs the AWS SDK 2." + LEAST_MINOR + " or later, not " + found);
    }
  }
}
