package dev.latchkey.azure;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.azure.storage.blob.models.BlobAccessPolicy;
import com.azure.storage.blob.models.BlobSignedIdentifier;
import com.azure.storage.blob.sas.BlobContainerSasPermission;
import com.azure.storage.blob.sas.BlobServiceSasSignatureValues;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockInfo;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.LossReason;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.record.RecordLocks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectingTest extends OnAzurite {
  @Test
  void aUrlIsReadAsPeopleTypeIt() {
    hold(connect("").lock("x"));
    String typed =
        " Azure-Blob://DevStoreAccount1/%s/ ?Endpoint=%s/ & CLOCKMARGIN=PT1S&pollInterval=50ms "
            .formatted(name.toUpperCase(Locale.ROOT), SERVER.endpoint());

    assertThat(isFree(connect(typed, SERVER.password() + "\n").lock("x"))).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "azure-blob://localhost:10000/locks?endpoint=ENDPOINT, a host or a port goes in the option",
    "azure-blob://account?endpoint=ENDPOINT, A container's name has",
    "azure-blob://account/a/b?endpoint=ENDPOINT, A container's name has",
    "azure-blob://account/locks?endpoint=ENDPOINT?sig=s3cret, A SAS goes in the password",
    "azure-blob://account/locks?endpoint=ENDPOINT&clockMargin=2h, margin must be from",
    "azure-blob://account/locks?endpoint=ENDPOINT&blobLeases=maybe, Bad option blobLeases"
  })
  void aWrongUrlIsExplained(String url, String message) {
    assertThatThrownBy(() -> connect(url.replace("ENDPOINT", SERVER.endpoint()), SERVER.password()))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void aContainerIsCreatedUnlessThatIsForbidden() {
    expectRefusal(url("create=false"), SERVER.password(), "container create --name " + name);
    assertThat(container.exists()).isFalse();

    connect("");
    assertThat(isFree(connect("create=false").lock("x"))).isTrue();
  }

  @Test
  void aContainerThatIsDeletedEndsItsHoldsAndIsCreatedAgain() throws Exception {
    LockClient locks = connect("lease=6s");
    LockHandle held = hold(locks.lock("x"));
    container.delete();

    assertThat(held.whenLost().toCompletableFuture().get(30, SECONDS))
        .isEqualTo(LossReason.REMOVED);
    assertThat(isFree(locks.lock("x"))).isTrue();
  }

  @Test
  void aSnapshotOfARecordDoesNotStopItsRelease() {
    LockHandle held = hold(connect("").lock("x"));
    container.getBlobClient(BlobRecords.FOLDER + RecordLocks.keyOf("shop", "x")).createSnapshot();
    held.close();

    assertThat(isFree(connect("").lock("x"))).isTrue();
  }

  @Test
  void aWrongPasswordIsARefusalAndIsNotShown() {
    expectRefusal(url(""), "d3Jvbmcta2V5", "403");
    expectRefusal(url(""), "AccountName=a;AccountKey=d3Jvbmcta2V5", "give only the AccountKey");
    expectRefusal(url(""), "sv=1&sig=s3cret\"", "neither an account key");
    expectRefusal(url(""), "sv=1&sig=s3cret%3", "neither an account key");
  }

  @Test
  void aContainersSasIsEnoughAndCanBePastedIntoTheUrl() {
    container.create();
    // A signature with a plus is the one that decoding could spoil.
    String sas =
        IntStream.range(0, 200)
            .mapToObj(this::sas)
            .filter(candidate -> candidate.contains("%2B"))
            .findFirst()
            .orElseThrow();
    LockClient pasted =
        open(Locks.builder().url(url("blobLeases=true").replaceFirst("//", "//:" + sas + "@")));
    LockHandle held = hold(pasted.lock("x"));

    LockClient given = connect(url(""), "?" + sas);
    assertThat(given.admin().list("")).extracting(LockInfo::name).containsExactly("x");
    held.close();
    assertThat(isFree(given.lock("x"))).isTrue();
  }

  @Test
  void aSasThatCannotCreateTheContainerSaysWhatToCreate() {
    expectRefusal(url(""), sas(0), "this client may not create it");
  }

  @Test
  void holdsOutlastTheRotationOfASas(@TempDir Path folder) throws Exception {
    container.create();
    allow("old", "new");
    Path file = Files.writeString(folder.resolve("sas"), sasOf("old"));
    LockClient locks = open(Locks.builder().url(url("lease=4s&passwordFile=" + file)));
    LockHandle held = hold(locks.lock("x"));

    Files.writeString(file, sasOf("new") + "\n");
    allow("new");
    expectRefusal(url(""), sasOf("old"), "403");
    await().during(Duration.ofMillis(4_200)).atMost(PATIENCE).until(held::isHeld);
    assertThat(isFree(locks.lock("y"))).isTrue();
  }

  @Test
  void withoutAPasswordTheErrorSaysWhatALoginNeeds() {
    assertThatThrownBy(() -> open(Locks.builder().url(url(""))))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("only to an https endpoint");
  }

  @Test
  void withoutAzureIdentityTheErrorNamesIt() {
    // The build leaves it out. Were it here, the next step would look for real credentials.
    assertThatThrownBy(() -> Class.forName("com.azure.identity.DefaultAzureCredentialBuilder"))
        .isInstanceOf(ClassNotFoundException.class);

    assertThatThrownBy(() -> open(Locks.builder().url(url("").replace("http:", "https:"))))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("add the dependency com.azure:azure-identity");
  }

  private void expectRefusal(String url, String password, String message) {
    assertThatThrownBy(() -> connect(url, password))
        .isInstanceOf(LockUnavailableException.class)
        .hasCauseInstanceOf(StoreRefusedException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining(password);
  }

  private String sas(int extraSeconds) {
    return container.generateSas(
        new BlobServiceSasSignatureValues(
            inAnHour().plusSeconds(extraSeconds), BlobContainerSasPermission.parse("rwdl")));
  }

  private String sasOf(String policy) {
    return container.generateSas(new BlobServiceSasSignatureValues(policy));
  }

  /** Makes these the container's only access policies, which revokes the SAS of any other. */
  private void allow(String... policies) {
    BlobAccessPolicy rights =
        new BlobAccessPolicy().setPermissions("rwdl").setExpiresOn(inAnHour());
    container.setAccessPolicy(
        null,
        List.of(policies).stream()
            .map(id -> new BlobSignedIdentifier().setId(id).setAccessPolicy(rights))
            .toList());
  }

  private static OffsetDateTime inAnHour() {
    return OffsetDateTime.now(ZoneOffset.UTC).plusHours(1);
  }
}
