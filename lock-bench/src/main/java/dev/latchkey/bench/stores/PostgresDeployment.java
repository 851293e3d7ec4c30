package dev.latchkey.bench.stores;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.servers.PostgresServer;
import java.util.List;
import java.util.function.Function;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** PostgreSQL, which syncs each commit, with Spring Integration and ShedLock as the peers. */
final class PostgresDeployment extends Deployment {
  /** One for each thread of a workload, so that no peer waits for its pool. */
  private static final int POOL_SIZE = 32;

  private static final String FLOOR_TABLE = "CREATE TABLE floor (name text PRIMARY KEY)";

  private final PostgresServer server;

  PostgresDeployment() {
    // Room for every contender's pools, and PostgreSQL's own default for the buffers.
    this(new PostgresServer().withArguments("--max_connections=600", "--shared_buffers=128MB"));
  }

  private PostgresDeployment(PostgresServer server) {
    super(List.of(server));
    this.server = server;
  }

  @Override
  public void start() throws Exception {
    super.start();
    sql().batchUpdate(JdbcPeers.SPRING_TABLE, JdbcPeers.SHEDLOCK_TABLE, FLOOR_TABLE);
  }

  @Override
  public String url(List<Integer> ports) {
    return server.urlAt(ports.get(0));
  }

  @Override
  public long entryCount() {
    return Rows.count(server.url(), "SELECT relid::regclass::text FROM pg_stat_user_tables");
  }

  @Override
  List<Contender> others() {
    return List.of(
        Contender.peer(
            "spring-jdbc", "Spring `JdbcLockRegistry`", pooled(JdbcPeers::springRegistry)),
        Contender.peer(
            "shedlock", "ShedLock, `JdbcTemplate`", pooled(JdbcPeers::shedLockOnTemplate)),
        Contender.peer("shedlock-plain", "ShedLock, plain JDBC", pooled(JdbcPeers::shedLockOnJdbc)),
        Contender.floor("`INSERT`, `DELETE`", pooled(PostgresDeployment::floor)));
  }

  private JdbcTemplate sql() {
    return new JdbcTemplate(new DriverManagerDataSource(server.url()));
  }

  private Contender.Connector pooled(Function<DataSource, Function<String, Mutex>> library) {
    return ports -> {
      var pool = new HikariDataSource();
      pool.setJdbcUrl(url(ports));
      pool.setMinimumIdle(1);
      pool.setMaximumPoolSize(POOL_SIZE);
      return new Connected(library.apply(pool), pool::close);
    };
  }

  private static Function<String, Mutex> floor(DataSource pool) {
    var sql = new JdbcTemplate(pool);
    return name ->
        Mutex.of(
            () -> sql.update("INSERT INTO floor VALUES (?)", name),
            () -> sql.update("DELETE FROM floor WHERE name = ?", name));
  }
}
