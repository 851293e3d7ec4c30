package dev.latchkey.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.event.CommandListener;
import com.mongodb.event.CommandStartedEvent;
import com.mongodb.spi.dns.DnsClientProvider;
import com.mongodb.spi.dns.InetAddressResolverProvider;
import dev.latchkey.Credentials;
import dev.latchkey.Guarantee;
import dev.latchkey.LockClient;
import dev.latchkey.LockHandle;
import dev.latchkey.LockInfo;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.Locks;
import dev.latchkey.servers.MongoServer;
import dev.latchkey.tck.fault.FaultProxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectingTest extends OnOneMember {
  private final List<BsonDocument> commands = new CopyOnWriteArrayList<>();

  @Test
  void aSetOfOneWakesWaitersAndHasNoFailover() {
    assertThat(connect(url()).guarantees())
        .containsExactlyInAnyOrder(
            Guarantee.SURVIVES_RESTART, Guarantee.NO_EVICTION, Guarantee.WAKES_WAITERS);
  }

  @Test
  void theApplicationsLaxSettingsDoNotApplyAndItsClientStaysOpen() {
    MongoClient own = recorded("&w=0&journal=false&readPreference=nearest&readConcernLevel=local");
    LockClient locks = connect(Locks.builder().store(MongoSettings.of(own, database)));
    LockHandle held = locks.lock("a").acquire(PATIENCE);
    assertThat(locks.admin().list("")).map(LockInfo::name).containsExactly("a");
    assertThat(connect(url()).lock("a").tryAcquire(Duration.ZERO)).isEmpty();
    held.close();
    locks.close();

    for (String write : List.of("insert", "update", "delete")) {
      assertThat(sent(write))
          .isNotEmpty()
          .map(command -> command.getDocument("writeConcern"))
          .containsOnly(BsonDocument.parse("{w: 'majority', j: true}"));
    }
    assertThat(sent("find"))
        .isNotEmpty()
        .map(command -> command.getDocument("readConcern"))
        .containsOnly(BsonDocument.parse("{level: 'linearizable'}"));
    assertThat(own.listDatabaseNames()).contains(database);
  }

  @Test
  void aChangeStreamRunsOnlyWhileTheClientWaits() {
    LockClient locks = connect(Locks.builder().store(MongoSettings.of(recorded(""), database)));
    LockHandle held = connect(url()).lock("a").acquire(PATIENCE);
    commands.clear();
    locks.lock("b").acquire(PATIENCE).close();
    assertThat(sent("aggregate")).isEmpty();

    var waiter = locks.lock("a").acquireAsync(PATIENCE);
    await().atMost(PATIENCE).until(() -> !sent("getMore").isEmpty());
    held.close();
    waiter.join();

    String cursors =
        "{aggregate: 1, cursor: {}, pipeline: [{$currentOp: {idleCursors: true, allUsers: true}},"
            + " {$match: {ns: '%s.latchkey'}}]}".formatted(database);
    assertThat(SERVER.command("admin", cursors)).contains("$changeStream");
    await()
        .atMost(PATIENCE)
        .until(() -> !SERVER.command("admin", cursors).contains("$changeStream"));
  }

  @Test
  void createFalseSaysWhatToCreateAndTheLeastRightsAreEnough() {
    String url = addUser("'find', 'insert', 'update', 'remove'") + "?create=false";
    assertRefused(() -> connect(url), "db.createCollection(\"latchkey\")");
    SERVER.command(database, "{create: 'latchkey'}");

    LockClient locks = connect(url);
    LockHandle held = locks.lock("a").acquire(PATIENCE);
    var waiter = connect(url).lock("a").acquireAsync(PATIENCE);
    await().atMost(PATIENCE).until(() -> locks.admin().inspect("a").waiterCount() == 1);
    held.close();

    assertThat(waiter.join().isHeld()).isTrue();
    assertThat(locks.admin().list("")).hasSize(1);
    assertThat(locks.guarantees()).doesNotContain(Guarantee.WAKES_WAITERS);
  }

  @Test
  void oneMoreRightWakesWaiters() {
    LockClient locks = connect(addUser("'find', 'insert', 'update', 'remove', 'changeStream'"));

    assertThat(locks.lock("a").tryAcquire(Duration.ZERO)).isPresent();
    assertThat(locks.guarantees()).contains(Guarantee.WAKES_WAITERS);
  }

  @Test
  void aWrongPasswordOrAMissingRightFailsAtOnce() {
    String url = addUser("'find'");

    assertRefused(() -> connect(url.replace("first", "wrong")), "Authentication failed");
    assertRefused(() -> connect(url).lock("a").acquire(PATIENCE), "not authorized");
  }

  @Test
  void aHoldSurvivesANewPassword(@TempDir Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("password"), "first");
    String url = addUser("'find', 'insert', 'update', 'remove'").replace(":first", "");
    FaultProxy proxy = closing(FaultProxy.inFrontOf(url));
    LockHandle held =
        connect(proxy.url() + "?lease=6s&passwordFile=" + file).lock("a").acquire(PATIENCE);

    Files.writeString(file, "p@ss: $1/\u00e9+");
    SERVER.command(database, "{updateUser: 'orders', pwd: 'p@ss: $1/\u00e9+'}");
    proxy.cut();
    proxy.heal();

    await().during(Duration.ofSeconds(7)).atMost(PATIENCE).until(held::isHeld);
  }

  @Test
  void aNewUserTakesOverFromOneThatIsDropped() {
    String url = addUser("'find', 'insert', 'update', 'remove'");
    var login = new AtomicReference<>(new Credentials("orders", "first"));
    LockClient locks = connect(Locks.builder().url(url).credentials(login::get));
    LockHandle held = locks.lock("a").acquire(PATIENCE);

    SERVER.command(database, "{createUser: 'next', pwd: 'second', roles: ['locks']}");
    login.set(new Credentials("next", "second"));
    SERVER.command(database, "{dropUser: 'orders'}");

    locks.lock("b").acquire(PATIENCE);
    held.close();
    assertThat(locks.admin().list("")).map(LockInfo::name).containsExactly("b");
  }

  @Test
  void aUrlIsReadAsPeopleTypeIt() {
    String typed =
        " MongoDB://latchkey:%s@%s/%s.locks/?authSource = latchkey & W=1&CLOCKMARGIN=PT1S&lease=9s "
            .formatted(Fixtures.PASSWORD, SERVER.address(), database);
    connect(typed).lock("a").acquire(PATIENCE);

    assertThat(collection("locks").countDocuments()).isEqualTo(2);
  }

  @Test
  void anSrvRecordNamesTheServers() {
    // With these two in place, the driver asks no real name server.
    assertThat(ServiceLoader.load(DnsClientProvider.class))
        .hasOnlyElementsOfType(Zone.class)
        .isNotEmpty();
    assertThat(ServiceLoader.load(InetAddressResolverProvider.class)).isNotEmpty();
    String url = "mongodb+srv://latchkey:%s@%s.latchkey.test/%s?tls=false";

    connect(url.formatted(Fixtures.PASSWORD, "p" + SERVER.port(), database))
        .lock("a")
        .acquire(PATIENCE);

    assertThat(connect(url()).lock("a").tryAcquire(Duration.ZERO)).isEmpty();
    assertThatThrownBy(() -> connect(url.formatted(Fixtures.PASSWORD, "gone", database)))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("gone.latchkey.test");
  }

  @Test
  void aClosedPortIsNamedAsTheCause() {
    MongoServer down = closing(new MongoServer());

    assertThatThrownBy(() -> connect(down.url()))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("Connection refused");
  }

  @ParameterizedTest
  @CsvSource({
    "u:s3cret@HOST, Name the database",
    "u:s3cret@HOST/local, does not replicate",
    "u:s3cret@HOST/a/b, databaseName",
    ":s3cret@HOST/shop, needs a user",
    "u:s3cret@HOST/shop?clockMargin=soon, clockMargin",
    "u:s3cret@HOST/shop?maxPoolSize=many, maxpoolsize"
  })
  void aWrongUrlIsRefused(String typed, String advice) {
    assertThatThrownBy(() -> connect("mongodb://" + typed.replace("HOST", SERVER.address())))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(advice)
        .hasMessageNotContaining("s3cret");
  }

  /** Returns the URL of a new user, who has these rights on the collection and no others. */
  private String addUser(String actions) {
    SERVER.command(
        database,
        ("{createRole: 'locks', roles: [], privileges: [{resource: {db: '%s', collection:"
                + " 'latchkey'}, actions: [%s]}]}")
            .formatted(database, actions));
    SERVER.command(database, "{createUser: 'orders', pwd: 'first', roles: ['locks']}");
    return "mongodb://orders:first@" + SERVER.address() + "/" + database;
  }

  private MongoClient recorded(String options) {
    CommandListener recorder =
        new CommandListener() {
          @Override
          public void commandStarted(CommandStartedEvent event) {
            commands.add(event.getCommand().clone());
          }
        };
    return closing(
        MongoClients.create(
            MongoClientSettings.builder()
                .applyConnectionString(new ConnectionString(url() + options))
                .addCommandListener(recorder)
                .build()));
  }

  private List<BsonDocument> sent(String name) {
    return commands.stream().filter(command -> command.getFirstKey().equals(name)).toList();
  }
}
