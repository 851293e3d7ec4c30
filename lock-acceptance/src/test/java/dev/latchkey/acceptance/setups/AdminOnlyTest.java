package dev.latchkey.acceptance.setups;

import static dev.latchkey.acceptance.setups.Store.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.ClaimInfo;
import dev.latchkey.LockAdmin;
import dev.latchkey.LockClient;
import dev.latchkey.LockInfo;
import dev.latchkey.Locks;
import dev.latchkey.servers.SingleServer;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Execution(ExecutionMode.CONCURRENT)
class AdminOnlyTest {
  private static final Set<Store> WITH_TABLES =
      Set.of(Store.POSTGRESQL, Store.MARIADB, Store.HSQLDB, Store.DYNAMODB, Store.AZURE_BLOB);

  @ParameterizedTest
  @MethodSource("dev.latchkey.acceptance.setups.Store#installed")
  void createsNothingAndAdministersWhatOthersHave(Store store) {
    try (SingleServer<?> server = store.newServer()) {
      Locks.Builder operator = Locks.builder().url(server.start().url()).adminOnly(true);
      if (WITH_TABLES.contains(store)) {
        // The second would succeed if the first had created anything.
        for (int i = 0; i < 2; i++) {
          assertThatThrownBy(operator::build)
              .hasMessageContaining("no client seems to have used this store");
        }
      } else {
        try (LockClient first = operator.build()) {
          assertThat(first.admin().list("")).isEmpty();
          assertThat(first.admin().listClaims("")).isEmpty();
        }
      }

      try (LockClient locks = Locks.builder().url(server.url()).closeGrace(Duration.ZERO).build();
          LockClient tool = operator.build()) {
        locks.lock("a").acquireAsync(PATIENCE).join();
        ClaimInfo claim = locks.claimIfFree("a", PATIENCE).orElseThrow();
        LockAdmin admin = tool.admin();
        assertThat(admin.list("")).extracting(LockInfo::name).containsExactly("a");
        assertThat(admin.clearClaim("a", claim.id())).isTrue();
        assertThat(admin.revoke("a", admin.inspect("a").holders().get(0).id())).isTrue();
        assertThat(locks.admin().inspect("a").holders()).isEmpty();
        assertThatIllegalStateException()
            .isThrownBy(() -> tool.lock("a"))
            .withMessageContaining("adminOnly");
        assertThatIllegalStateException().isThrownBy(() -> tool.tryClaim("a", PATIENCE));
      }
    }
  }
}
