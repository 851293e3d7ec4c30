package dev.latchkey.azure;

import com.azure.core.credential.AzureSasCredential;
import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpPipeline;
import com.azure.core.http.HttpPipelineBuilder;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.policy.AddDatePolicy;
import com.azure.core.http.policy.AzureSasCredentialPolicy;
import com.azure.core.http.policy.HttpPipelinePolicy;
import com.azure.identity.DefaultAzureCredentialBuilder;
import com.azure.storage.common.StorageSharedKeyCredential;
import com.azure.storage.common.policy.StorageBearerTokenChallengeAuthorizationPolicy;
import com.azure.storage.common.policy.StorageSharedKeyCredentialPolicy;
import dev.latchkey.spi.Blocking;
import dev.latchkey.spi.StoreContext;
import dev.latchkey.spi.StoreRefusedException;
import dev.latchkey.spi.StoreUrl;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The connection of a client that was made from a URL. It follows a password that changes. */
final class UrlConnection implements Connection {
  private static final Pattern KEY = Pattern.compile("[A-Za-z0-9+/]+={0,2}");

  /** Has only what is legal in a URL, since the error for anything else would quote the SAS. */
  private static final Pattern SAS =
      Pattern.compile("\\??(?=(.*&)?sig=)([\\w.~:,+/=&-]++|%\\p{XDigit}{2})++");

  private static final String IDENTITY = "com.azure.identity.DefaultAzureCredentialBuilder";

  private record Login(Optional<String> password, HttpPipeline pipeline) {}

  private final StoreUrl url;
  private final String account;
  private final StoreContext context;
  private final JdkTransport transport;
  private volatile @Nullable Login login;

  UrlConnection(StoreUrl url, String account, String address, StoreContext context) {
    if (url.password().isEmpty()) {
      requireDefaultChain(address);
    }
    this.url = url;
    this.account = account;
    this.context = context;
    this.transport = new JdkTransport(context);
  }

  @Override
  public Reply send(HttpRequest request) throws Exception {
    Login used = login;
    if (used == null) {
      used = logIn(url.password());
    }
    Reply reply = Reply.to(request, used.pipeline());
    if (!reply.deniesAccess()) {
      return reply;
    }
    // A request that was denied had no effect, so it can be sent again.
    Optional<String> fresh =
        Blocking.get(url.withFreshCredentials(), context.storeTimeout()).password();
    return fresh.equals(used.password()) ? reply : Reply.to(request, logIn(fresh).pipeline());
  }

  @Override
  public void close() {
    transport.close();
  }

  private Login logIn(Optional<String> password) {
    HttpPipelinePolicy signer =
        password.isEmpty()
            ? DefaultChain.signer(transport.client())
            : signer(password.get().strip());
    HttpPipeline pipeline =
        new HttpPipelineBuilder()
            .httpClient(transport.client())
            .policies(new AddDatePolicy(), signer)
            .build();
    Login made = new Login(password, pipeline);
    login = made;
    return made;
  }

  private HttpPipelinePolicy signer(String password) {
    if (SAS.matcher(password).matches()) {
      // A SAS that was pasted into the store's URL has been decoded once. It never has a space.
      String query = password.replace("+", "%2B");
      return new AzureSasCredentialPolicy(new AzureSasCredential(query), false);
    }
    if (KEY.matcher(password).matches() && password.length() % 4 == 0) {
      return new StorageSharedKeyCredentialPolicy(
          new StorageSharedKeyCredential(account, password));
    }
    throw new StoreRefusedException(
        "The password is neither an account key (Base64) nor a SAS (sv=...&sig=...). Of a"
            + " connection string, give only the AccountKey; of a SAS URL, what follows the ?",
        null);
  }

  private static void requireDefaultChain(String address) {
    if (!address.regionMatches(true, 0, "https:", 0, 6)) {
      throw new IllegalArgumentException(
          "Give the account key or a SAS as the password. Without one, the client logs in through"
              + " Microsoft Entra ID, whose tokens are sent only to an https endpoint");
    }
    try {
      Class.forName(IDENTITY, false, UrlConnection.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IllegalArgumentException(
          "Give the account key or a SAS as the password, or add the dependency"
              + " com.azure:azure-identity to log in through DefaultAzureCredential",
          e);
    }
  }

  /** Apart, so that nothing else needs azure-identity in order to load. */
  private static final class DefaultChain {
    static HttpPipelinePolicy signer(HttpClient http) {
      return new StorageBearerTokenChallengeAuthorizationPolicy(
          new BackgroundTokens(
              new DefaultAzureCredentialBuilder().httpClient(http).build(), Duration.ofMinutes(1)),
          "https://storage.azure.com/.default");
    }
  }
}
