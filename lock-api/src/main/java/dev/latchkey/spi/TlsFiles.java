package dev.latchkey.spi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;

/**
 * The PEM files named by the options {@code tlsCa}, {@code tlsCert} and {@code tlsKey}, which mean
 * the same on every store that takes them.
 */
public final class TlsFiles {
  /** The options read, for {@link LockProvider#options}. */
  public static final Set<String> OPTIONS = Set.of("tlsCa", "tlsCert", "tlsKey");

  /** The key store exists in memory only, but insists on some password. */
  private static final String IN_MEMORY_PASSWORD = "latchkey";

  private final Optional<TrustManagerFactory> trust;
  private final Optional<KeyManagerFactory> identity;

  TlsFiles(Optional<TrustManagerFactory> trust, Optional<KeyManagerFactory> identity) {
    this.trust = trust;
    this.identity = identity;
  }

  /**
   * Reads the files that a URL names.
   *
   * @throws IllegalArgumentException naming the file that cannot be used
   */
  public static TlsFiles of(StoreUrl url) {
    return url.givenTls().orElseGet(() -> read(url));
  }

  private static TlsFiles read(StoreUrl url) {
    Optional<List<Certificate>> chain = url.option("tlsCert", TlsFiles::certificates);
    if (chain.isPresent() != url.option("tlsKey").isPresent()) {
      throw new IllegalArgumentException("The options tlsCert and tlsKey go together");
    }
    return new TlsFiles(
        url.option("tlsCa", TlsFiles::trusting),
        chain.flatMap(certificates -> url.option("tlsKey", key -> presenting(certificates, key))));
  }

  /** Returns whether the URL named any file. */
  public boolean isPresent() {
    return trust.isPresent() || identity.isPresent();
  }

  /** Returns the trust in {@code tlsCa}. Without it, use the JVM's. */
  public Optional<TrustManagerFactory> trustManagers() {
    return trust;
  }

  /** Returns the client's identity from {@code tlsCert} and {@code tlsKey}. */
  public Optional<KeyManagerFactory> keyManagers() {
    return identity;
  }

  private static List<Certificate> certificates(String file) {
    try {
      List<Certificate> found = new ArrayList<>();
      for (byte[] block : blocks(file, "CERTIFICATE")) {
        found.add(
            CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(block)));
      }
      if (found.isEmpty()) {
        throw new IllegalArgumentException(Printable.quote(file) + " has no PEM certificate");
      }
      return found;
    } catch (IOException | GeneralSecurityException e) {
      throw unusable(file, e);
    }
  }

  private static TrustManagerFactory trusting(String file) {
    try {
      KeyStore store = emptyKeyStore();
      for (Certificate authority : certificates(file)) {
        store.setCertificateEntry("ca-" + store.size(), authority);
      }
      TrustManagerFactory factory =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      factory.init(store);
      return factory;
    } catch (IOException | GeneralSecurityException e) {
      throw unusable(file, e);
    }
  }

  private static KeyManagerFactory presenting(List<Certificate> chain, String keyFile) {
    PublicKey certified = chain.get(0).getPublicKey();
    try {
      List<byte[]> keys = blocks(keyFile, "PRIVATE KEY");
      if (keys.isEmpty()) {
        throw new IllegalArgumentException(
            Printable.quote(keyFile)
                + " is not an unencrypted PKCS#8 key; convert it with: openssl pkcs8 -topk8 -nocrypt");
      }
      PrivateKey key =
          KeyFactory.getInstance(certified.getAlgorithm())
              .generatePrivate(new PKCS8EncodedKeySpec(keys.get(0)));
      // A server would only close the connection.
      if (!arePair(key, certified)) {
        throw new IllegalArgumentException(Printable.quote(keyFile) + " is not the key of tlsCert");
      }
      KeyStore store = emptyKeyStore();
      store.setKeyEntry(
          "client", key, IN_MEMORY_PASSWORD.toCharArray(), chain.toArray(Certificate[]::new));
      KeyManagerFactory factory =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      factory.init(store, IN_MEMORY_PASSWORD.toCharArray());
      return factory;
    } catch (InvalidKeySpecException e) {
      throw new IllegalArgumentException(
          Printable.quote(keyFile)
              + " is not the key of tlsCert, which needs an "
              + certified.getAlgorithm()
              + " key",
          e);
    } catch (IOException | GeneralSecurityException e) {
      throw unusable(keyFile, e);
    }
  }

  private static boolean arePair(PrivateKey key, PublicKey certified)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            switch (key.getAlgorithm()) {
              case "RSA" -> "SHA256withRSA";
              case "EC" -> "SHA256withECDSA";
              default -> key.getAlgorithm();
            });
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(certified);
    return signature.verify(signed);
  }

  /** Returns the blocks of one kind, since a file may have a key, certificates and comments. */
  private static List<byte[]> blocks(String file, String kind) throws IOException {
    return Pattern.compile("-----BEGIN " + kind + "-----([^-]+)-----END")
        .matcher(Files.readString(Path.of(file), ISO_8859_1))
        .results()
        .map(block -> Base64.getMimeDecoder().decode(block.group(1)))
        .toList();
  }

  private static KeyStore emptyKeyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    return store;
  }

  private static IllegalArgumentException unusable(String file, Exception cause) {
    return new IllegalArgumentException(
        "cannot use "
            + Printable.quote(file)
            + ": "
            + (cause instanceof NoSuchFileException ? "no such file" : cause),
        cause);
  }
}
