package dev.latchkey.spring.internal.endpoint;

import dev.latchkey.LatchkeyException;
import dev.latchkey.LockAdmin;
import dev.latchkey.internal.view.Fields;
import dev.latchkey.jdbc.FenceGuard;
import dev.latchkey.redis.RedisFence;
import dev.latchkey.spi.Names;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.ClassUtils;

/**
 * Reads a fence wherever the application may keep one, which need not be the store of its locks.
 */
public final class Fences {
  private final ListableBeanFactory beans;

  public Fences(ListableBeanFactory beans) {
    this.beans = beans;
  }

  /** Returns the token in the store of the locks, and in each database and Redis guard by bean. */
  Fields read(LockAdmin admin, String resource) {
    Names.check(resource);
    Map<String, Callable<OptionalLong>> places = new LinkedHashMap<>();
    places.put("lockStore", () -> admin.fenceToken(resource));
    if (isPresent("dev.latchkey.jdbc.FenceGuard")) {
      beans
          .getBeansOfType(DataSource.class)
          .forEach((bean, database) -> places.put(bean, () -> inDatabase(database, resource)));
    }
    if (isPresent("dev.latchkey.redis.RedisFence")) {
      beans
          .getBeansOfType(RedisFence.class)
          .forEach((bean, guard) -> places.put(bean, () -> guard.recordedToken(resource)));
    }
    List<Fields> found =
        places.entrySet().stream().flatMap(place -> ask(place.getKey(), place.getValue())).toList();
    return new Fields().with("resource", resource).withEach("fences", found, Function.identity());
  }

  /** One place that is down does not hide the others. */
  private static Stream<Fields> ask(String place, Callable<OptionalLong> read) {
    Fields answer = new Fields().with("in", place);
    try {
      return Stream.of(answer.with("token", read.call()).with("error", Optional.empty()));
    } catch (UnsupportedOperationException keepsNoFences) {
      return Stream.empty();
    } catch (Exception e) {
      // A driver's own message can have the URL, with its password.
      String error =
          e instanceof LatchkeyException ? String.valueOf(e.getMessage()) : e.getClass().getName();
      return Stream.of(answer.with("token", Optional.empty()).with("error", error));
    }
  }

  private static OptionalLong inDatabase(DataSource database, String resource) throws SQLException {
    try (Connection connection = database.getConnection()) {
      return FenceGuard.recordedToken(connection, resource);
    }
  }

  private static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, Fences.class.getClassLoader());
  }
}
