package dev.latchkey.bench.stores;

import static java.util.Objects.requireNonNull;

import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The size of a SQL database. */
final class Rows {
  private Rows() {}

  /** Counts the rows of all the tables that a query names. */
  static long count(String url, String tablesQuery) {
    var sql = new JdbcTemplate(new DriverManagerDataSource(url));
    return sql.queryForList(tablesQuery, String.class).stream()
        .mapToLong(
            table ->
                requireNonNull(sql.queryForObject("SELECT count(*) FROM " + table, Long.class)))
        .sum();
  }
}
