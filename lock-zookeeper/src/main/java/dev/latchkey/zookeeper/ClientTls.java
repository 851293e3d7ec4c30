package dev.latchkey.zookeeper;

import dev.latchkey.internal.support.UrlParts;
import dev.latchkey.spi.StoreUrl;
import dev.latchkey.spi.TlsFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Optional;
import java.util.UUID;
import javax.net.ssl.X509KeyManager;
import org.apache.zookeeper.ClientCnxnSocketNetty;
import org.apache.zookeeper.client.ZKClientConfig;
import org.jspecify.annotations.Nullable;

/**
 * A URL's TLS options, for a driver that wants the client's key and certificate in one file. That
 * file is temporary, and encrypted with a password that stays in memory.
 */
final class ClientTls {
  private static final String[] KEY_TYPES = {"RSA", "EC", "EdDSA", "RSASSA-PSS"};

  private final TlsFiles files;
  private final boolean enabled;
  private final Optional<String> authorities;
  private final String password = UUID.randomUUID().toString();
  private @Nullable Path keyStore;

  ClientTls(StoreUrl url) {
    this.files = TlsFiles.of(url);
    this.enabled = UrlParts.usesTls(url, files);
    this.authorities = url.option("tlsCa");
  }

  boolean isEnabled() {
    return enabled;
  }

  /** Called for each new session, by when a cleaner may have taken the last one's file. */
  synchronized void applyTo(ZKClientConfig config) throws IOException, GeneralSecurityException {
    if (!enabled) {
      return;
    }
    config.setProperty(ZKClientConfig.SECURE_CLIENT, "true");
    config.setProperty(
        ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, ClientCnxnSocketNetty.class.getName());
    if (authorities.isPresent()) {
      config.setProperty("zookeeper.ssl.trustStore.location", authorities.get());
      config.setProperty("zookeeper.ssl.trustStore.type", "PEM");
    }
    if (files.keyManagers().isPresent()) {
      Path file = write((X509KeyManager) files.keyManagers().get().getKeyManagers()[0]);
      config.setProperty("zookeeper.ssl.keyStore.location", file.toString());
      config.setProperty("zookeeper.ssl.keyStore.type", "PKCS12");
      config.setProperty("zookeeper.ssl.keyStore.password", password);
    }
  }

  synchronized void close() {
    if (keyStore != null && !keyStore.toFile().delete()) {
      keyStore.toFile().deleteOnExit();
    }
    keyStore = null;
  }

  private Path write(X509KeyManager identity) throws IOException, GeneralSecurityException {
    close();
    String alias = identity.chooseClientAlias(KEY_TYPES, null, null);
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setKeyEntry(
        alias,
        identity.getPrivateKey(alias),
        password.toCharArray(),
        identity.getCertificateChain(alias));
    Path file = Files.createTempFile("latchkey-zookeeper", ".p12");
    keyStore = file;
    try (OutputStream out = Files.newOutputStream(file)) {
      store.store(out, password.toCharArray());
    }
    return file;
  }
}
