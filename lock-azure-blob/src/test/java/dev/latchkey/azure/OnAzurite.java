package dev.latchkey.azure;

import com.azure.storage.blob.BlobContainerClient;
import dev.latchkey.DistributedLock;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.Locks;
import dev.latchkey.servers.AzuriteServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;

/** Gives each test a container of its own, not yet created, on a server that ends with the JVM. */
abstract class OnAzurite {
  static final Duration PATIENCE = Duration.ofSeconds(30);
  static final AzuriteServer SERVER = new AzuriteServer().start();

  final String name = "t-" + UUID.randomUUID();
  final BlobContainerClient container = Azurite.container(SERVER, name);

  private final List<LockClient> clients = new ArrayList<>();

  @AfterEach
  final void closeClients() {
    clients.forEach(LockClient::close);
  }

  /** Returns the container's URL without a password. */
  final String url(String options) {
    return "azure-blob://%s/%s?endpoint=%s&%s"
        .formatted(SERVER.user(), name, SERVER.endpoint(), options);
  }

  final LockClient connect(String options) {
    return connect(url(options), SERVER.password());
  }

  final LockClient connect(String url, String password) {
    return open(Locks.builder().url(url).credentials(null, password));
  }

  final LockClient open(Locks.Builder builder) {
    LockClient client = builder.namespace("shop").closeGrace(Duration.ZERO).build();
    clients.add(client);
    return client;
  }

  static LockHandle hold(DistributedLock lock) {
    return lock.acquireAsync(PATIENCE).join();
  }

  static boolean isFree(DistributedLock lock) {
    Optional<LockHandle> held = lock.tryAcquire(Duration.ZERO);
    held.ifPresent(LockHandle::close);
    return held.isPresent();
  }
}
