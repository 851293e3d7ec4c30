package dev.latchkey.bench.stores;

import com.zaxxer.hikari.HikariDataSource;
import dev.latchkey.servers.TestServer;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** An SQL database that syncs each commit, with Spring Integration and ShedLock as the peers. */
abstract class SqlDeployment extends Deployment {
  /** One for each thread of a workload, so that no peer waits for its pool. */
  private static final int POOL_SIZE = 32;

  private static final String FLOOR_TABLE = "CREATE TABLE floor (name varchar(64) PRIMARY KEY)";

  private final String timeType;

  SqlDeployment(TestServer server, String timeType) {
    super(List.of(server));
    this.timeType = timeType;
  }

  @Override
  public void start() throws Exception {
    super.start();
    Stream.of(JdbcPeers.SPRING_TABLE, JdbcPeers.SHEDLOCK_TABLE, FLOOR_TABLE)
        .forEach(table -> sql().execute(table.replace("timestamp", timeType)));
  }

  @Override
  List<Contender> others() {
    return List.of(
        Contender.peer(
            "spring-jdbc", "Spring `JdbcLockRegistry`", pooled(JdbcPeers::springRegistry)),
        Contender.peer(
            "shedlock", "ShedLock, `JdbcTemplate`", pooled(JdbcPeers::shedLockOnTemplate)),
        Contender.peer("shedlock-plain", "ShedLock, plain JDBC", pooled(JdbcPeers::shedLockOnJdbc)),
        Contender.floor("`INSERT`, `DELETE`", pooled(SqlDeployment::floor)));
  }

  private JdbcTemplate sql() {
    return new JdbcTemplate(new DriverManagerDataSource(url(ports())));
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
