package dev.latchkey.examples.provider;

import dev.latchkey.spi.StoreContext;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Runs JDBC, which blocks, on a few threads. Each has a connection, so one may fall silent. */
final class Database {
  interface Row<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final String url;
  private final Properties login;
  private final StoreContext context;
  private final ExecutorService threads = Executors.newFixedThreadPool(3, Worker::new);

  Database(String url, Properties login, StoreContext context) {
    this.url = url;
    this.login = login;
    this.context = context;
  }

  <T> CompletableFuture<Optional<T>> first(String sql, Row<T> row, String... arguments) {
    return all(sql, row, arguments).thenApply(rows -> rows.stream().findFirst());
  }

  <T> CompletableFuture<List<T>> all(String sql, Row<T> row, String... arguments) {
    long deadline = context.nanoTime() + context.storeTimeout().toNanos();
    return CompletableFuture.supplyAsync(
        () -> {
          // Nobody waits for so old a call. Sending it would let a backlog grow.
          if (context.nanoTime() > deadline) {
            throw new CompletionException(new TimeoutException("The database is behind"));
          }
          return ((Worker) Thread.currentThread()).query(sql, row, arguments);
        },
        threads);
  }

  void close() {
    threads.shutdownNow();
  }

  private final class Worker extends Thread {
    private @Nullable Connection connection;

    Worker(Runnable tasks) {
      super(tasks, "tiny-store");
      setDaemon(true);
    }

    @Override
    public void run() {
      super.run();
      disconnect();
    }

    <T> List<T> query(String sql, Row<T> row, String... arguments) {
      try (PreparedStatement statement = connect().prepareStatement(sql)) {
        for (int i = 0; i < arguments.length; i++) {
          statement.setString(i + 1, arguments[i]);
        }
        List<T> rows = new ArrayList<>();
        for (ResultSet found = statement.executeQuery(); found.next(); ) {
          rows.add(row.read(found));
        }
        return rows;
      } catch (SQLException e) {
        disconnect();
        throw new CompletionException(e);
      }
    }

    /** Each new connection makes the table, since the store may have come back empty. */
    private Connection connect() throws SQLException {
      if (connection == null) {
        connection = DriverManager.getConnection(url, login);
        try (Statement statement = connection.createStatement()) {
          statement.execute(TinyStore.SCHEMA);
        }
      }
      return connection;
    }

    private void disconnect() {
      try {
        if (connection != null) {
          connection.close();
        }
      } catch (SQLException ignored) {
        // It was broken already.
      }
      connection = null;
    }
  }
}
