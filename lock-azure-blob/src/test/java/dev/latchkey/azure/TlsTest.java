package dev.latchkey.azure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.azure.core.http.jdk.httpclient.JdkHttpClientBuilder;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobContainerClientBuilder;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.servers.AzuriteServer;
import dev.latchkey.servers.TestCertificates;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Base64;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** HTTPS, which every real account demands, and a Microsoft Entra token, which needs it. */
class TlsTest {
  @Test
  void aUrlWithAKeyAndAnOwnClientWithATokenExcludeEachOther() throws Exception {
    SSLContext usual = SSLContext.getDefault();
    try (AzuriteServer server = new AzuriteServer().withTls().withArguments("--oauth=basic")) {
      server.start();
      assertThatThrownBy(() -> Locks.connect(server.url()))
          .isInstanceOf(LockUnavailableException.class)
          .hasMessageContaining("certification path");

      SSLContext.setDefault(TestCertificates.get().clientContext());
      BlobContainerClient own =
          new BlobContainerClientBuilder()
              .endpoint(server.endpoint())
              .containerName("latchkey")
              .httpClient(new JdkHttpClientBuilder().build())
              .credential(unsignedToken())
              .buildClient();
      try (LockClient byKey = Locks.connect(server.url());
          LockClient byToken = Locks.builder().store(AzureBlobSettings.of(own)).build();
          LockHandle held = byToken.lock("x").acquire(Duration.ofSeconds(30))) {
        assertThat(byKey.lock("x").tryAcquire(Duration.ZERO)).isEmpty();
      }
    } finally {
      SSLContext.setDefault(usual);
    }
  }

  /** Azurite checks a token's issuer, audience and times, and looks up neither address. */
  private static TokenCredential unsignedToken() {
    OffsetDateTime end = OffsetDateTime.now(ZoneOffset.UTC).plusHours(1);
    String claims =
        """
        {"aud":"https://storage.azure.com","iss":"https://sts.windows.net/test/",
         "iat":1,"nbf":1,"exp":%s}"""
            .formatted(end.toEpochSecond());
    String token = encode("{\"alg\":\"none\"}") + "." + encode(claims) + ".none";
    return request -> Mono.just(new AccessToken(token, end));
  }

  private static String encode(String json) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(json.getBytes(UTF_8));
  }
}
