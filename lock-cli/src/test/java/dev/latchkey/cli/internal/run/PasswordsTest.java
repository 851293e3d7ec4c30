package dev.latchkey.cli.internal.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.cli.internal.common.Store;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Only text is examined here: nothing connects. */
class PasswordsTest {
  private static final Map<String, String> HARMLESS =
      Map.of("PATH", "/usr/lib/postgres:/bin", "HOME", "/var/postgres", "CACHE", "redis://db");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      redis://db                                   | LATCHKEY_URL          | redis://:other@old
      redis://db                                   | LATCHKEY_BRIDGE_FROM  | redis://:other@old
      redis://db                                   | LATCHKEY_JAVA_OPTS    | -Dsecret=x
      redis://db?PASSWORDENV=NAMED                 | NAMED                 | from-env
      redis://db?passwordEnv=NAMED                 | COPY                  | redis://:from-env@db
      redis://:postgres@db                         | PW                    | postgres
      redis://:p%2Fw.*@db                          | DECODED               | p/w.*
      redis://:p%2Fw@db?lease=9s                   | BASE_URL              | redis://:p%2Fw@db
      redis-sentinel://db/m?sentinelPassword=guard | PW                    | guard
      jdbc:postgresql://db/a?password=pw&ssl=true  | DSN                   | host=db password=pw user=me
      jdbc:sqlserver://db;password=pw;user=me      | PW                    | pw
      jdbc:oracle:thin:me/pw@db                    | DB                    | jdbc:oracle:thin:me/pw@db
      dynamodb://locks?region=none                 | AWS_SECRET_ACCESS_KEY | made-up
      azure-blob://account/locks                   | AZURE_CLIENT_SECRET   | made-up
      """)
  void removesAVariableThatHasTheStoresPassword(String url, String name, String value) {
    for (Store store :
        new Store[] {new Store(url, Optional.empty()), new Store("etcd://new", Optional.of(url))}) {
      var environment = new HashMap<>(HARMLESS);
      if (url.contains("NAMED")) {
        environment.put("NAMED", "from-env");
      }
      environment.put(name, value);

      Passwords.removeFrom(environment, store);

      assertThat(environment).isEqualTo(HARMLESS);
    }
  }

  @ParameterizedTest
  @CsvSource({"redis://db", "dynamodb://KEY:own@locks?region=none"})
  void leavesACloudsCredentialsThatTheStoreDoesNotUse(String url) {
    var environment = new HashMap<>(Map.of("AWS_SECRET_ACCESS_KEY", "made-up"));

    Passwords.removeFrom(environment, new Store(url, Optional.empty()));

    assertThat(environment).hasSize(1);
  }
}
