package dev.latchkey.servers;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.mongodb.MongoClientSettings;
import com.mongodb.MongoCredential;
import com.mongodb.MongoException;
import com.mongodb.ServerAddress;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.bson.Document;
import org.jspecify.annotations.Nullable;

/**
 * MongoDB: a lone server, or the only member of a replica set. The URL names the database {@code
 * latchkey}, in which a user given by {@link #withUser} is kept, with the root role. With TLS, it
 * demands a client certificate. Needs {@code org.mongodb:mongodb-driver-sync} on the class path.
 */
public final class MongoServer extends SingleServer<MongoServer> {
  static final String DATABASE = "latchkey";
  static final String SET = "latchkey";

  private static final Program PROGRAM =
      new Program(List.of("mongod"), "conda install -c conda-forge mongodb", "mongo:8.0", false);

  /** The members' shared secret, which is also the password of the built-in user. */
  private static final String KEY = "madeUpKey";

  private boolean replicated;
  private boolean alone = true;
  private volatile @Nullable MongoClient operator;

  /** Reserves a port for a server that is not yet started. */
  public MongoServer() {
    super(PROGRAM.launcher(), "latchkey");
  }

  /** Makes it a replica set of one member, which has change streams and linearizable reads. */
  public MongoServer withReplication() {
    requireNeverStarted();
    replicated = true;
    return this;
  }

  /** Makes it a lone server with the same data from the next start on, as for maintenance. */
  public MongoServer withoutReplication() {
    replicated = false;
    return this;
  }

  @Override
  public String urlAt(int port) {
    return "mongodb://" + userInfo() + Port.HOST + ":" + port + "/" + DATABASE;
  }

  @Override
  public String version() {
    return banner().replaceFirst("(?s).*?version v(\\S+).*", "$1");
  }

  /** Runs a command, given in JSON, with every right, and returns the reply in JSON. */
  public String command(String database, String json) {
    return Io.get(() -> send(database, json)).toJson();
  }

  void joinSet() {
    replicated = true;
    alone = false;
  }

  boolean isPrimary() throws IOException {
    return send("admin", "{hello: 1}").getBoolean("isWritablePrimary");
  }

  boolean hasData() throws IOException {
    Document hello = send("admin", "{hello: 1}");
    return hello.getBoolean("isWritablePrimary") || hello.getBoolean("secondary", false);
  }

  /** Forms a replica set from a configuration, unless this server is in one. */
  void initiate(String configuration) throws IOException {
    if (!Files.exists(formedMark())) {
      send("admin", "{replSetInitiate: {_id: '%s', %s}}".formatted(SET, configuration));
      Files.createFile(formedMark());
    }
  }

  /** Creates the user, on a primary or a lone server that has none. */
  void addUser() throws IOException {
    if (hasPassword()
        && send(DATABASE, "{usersInfo: 1}").getList("users", Document.class).isEmpty()) {
      send(
          DATABASE,
          ("{createUser: %s, pwd: %s, roles: [{role: 'root', db: 'admin'}],"
                  + " writeConcern: {w: 'majority', j: true}}")
              .formatted(Text.quoted(user()), Text.quoted(password())));
    }
  }

  Document send(String database, String json) throws IOException {
    MongoClient client = operator;
    if (client == null) {
      throw new IOException(this + " is down");
    }
    try {
      return client.getDatabase(database).runCommand(Document.parse(json));
    } catch (MongoException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  List<String> prepare() throws IOException {
    Files.createDirectories(data());
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "--dbpath=" + data(),
                "--bind_ip=" + Port.HOST,
                "--port=" + port(),
                "--nounixsocket",
                "--quiet",
                "--wiredTigerCacheSizeGB=0.25",
                // The defaults write hundreds of megabytes at each start.
                "--wiredTigerEngineConfigString=log=(prealloc=false,file_max=10MB)",
                "--setParameter=diagnosticDataCollectionEnabled=false",
                "--setParameter=scramSHA256IterationCount=5000",
                // Gives fail points, and makes each member name itself when it dials another.
                "--setParameter=enableTestCommands=1"));
    if (replicated) {
      arguments.addAll(List.of("--replSet=" + SET, "--oplogSize=64"));
    }
    if (hasPassword()) {
      Path key = Files.writeString(file("members.key"), KEY);
      Files.setPosixFilePermissions(key, PosixFilePermissions.fromString("rw-------"));
      arguments.add("--keyFile=" + key);
    }
    if (usesTls()) {
      String identity =
          Files.readString(file(TestCertificates.SERVER_CERTIFICATE))
              + Files.readString(file(TestCertificates.SERVER_KEY));
      arguments.addAll(
          List.of(
              "--tlsMode=requireTLS",
              "--tlsCAFile=" + file(TestCertificates.CA),
              "--tlsCertificateKeyFile=" + Files.writeString(file("server.pem"), identity)));
    }
    return arguments;
  }

  @Override
  boolean isReady() {
    return log().contains("Waiting for connections");
  }

  @Override
  void afterStart() throws IOException {
    operator = MongoClients.create(operatorSettings());
    if (!alone) {
      return;
    }
    if (replicated) {
      initiate("members: [{_id: 0, host: '%s'}]".formatted(address()));
      Wait.until("it to become the primary", this::isPrimary);
    }
    addUser();
  }

  @Override
  void afterKill() {
    MongoClient client = operator;
    operator = null;
    if (client != null) {
      client.close();
    }
  }

  private Path formedMark() {
    return data().resolve("set-formed");
  }

  private MongoClientSettings operatorSettings() {
    MongoClientSettings.Builder settings =
        MongoClientSettings.builder()
            .applyToClusterSettings(
                cluster -> cluster.hosts(List.of(new ServerAddress(Port.HOST, port()))))
            // Otherwise closing it would wait for a server that has just been killed.
            .applyToClusterSettings(cluster -> cluster.serverSelectionTimeout(5, SECONDS))
            .applyToServerSettings(server -> server.minHeartbeatFrequency(50, MILLISECONDS))
            .applyToSocketSettings(socket -> socket.readTimeout(60, SECONDS));
    if (hasPassword()) {
      settings.credential(MongoCredential.createCredential("__system", "local", KEY.toCharArray()));
    }
    if (usesTls()) {
      settings.applyToSslSettings(
          ssl -> ssl.enabled(true).context(TestCertificates.get().clientContext()));
    }
    return settings.build();
  }
}
