package dev.latchkey.spring.internal.endpoint;

import dev.latchkey.LockAdmin;
import dev.latchkey.LockClient;
import dev.latchkey.LockInfo;
import dev.latchkey.LockUnavailableException;
import dev.latchkey.internal.view.Fields;
import dev.latchkey.internal.view.Overview;
import dev.latchkey.spi.Failures;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.lang.Nullable;

/**
 * {@code /actuator/latchkey}. A lock's name may have any character, so it is a query parameter and
 * never part of the path. Boot 3 knows a parameter to be optional only by Spring's own annotation.
 */
@WebEndpoint(id = "latchkey", defaultAccess = Access.READ_ONLY)
public final class LatchkeyEndpoint {
  private static final int USUAL_LIMIT = 100;
  private static final int MAX_LIMIT = 10_000;
  private static final int USUAL_RANKING = 10;

  private final LockClient client;
  private final Fences fences;

  public LatchkeyEndpoint(LockClient client, Fences fences) {
    this.client = client;
    this.fences = fences;
  }

  /** Shows the longest holds and queues, and the deadlocks. */
  @ReadOperation
  public WebEndpointResponse<Object> overview(@Nullable String prefix, @Nullable Integer limit) {
    return answer(
        () ->
            ok(
                Fields.of(
                    Overview.read(client.admin(), orAll(prefix), checked(limit, USUAL_RANKING)))));
  }

  /** Shows one kind of thing. */
  @ReadOperation
  public WebEndpointResponse<Object> read(
      @Selector String what,
      @Nullable String name,
      @Nullable String prefix,
      @Nullable Integer limit) {
    LockAdmin admin = client.admin();
    return answer(
        () ->
            switch (what) {
              case "locks" -> ok(some(what, admin.list(orAll(prefix)), limit, Fields::of));
              case "claims" -> ok(some(what, admin.listClaims(orAll(prefix)), limit, Fields::of));
              case "deadlocks" -> ok(new Fields().withEach(what, admin.deadlocks(), Fields::of));
              case "lock" -> ok(inspect(admin, required("name", name)));
              case "fence" -> ok(fences.read(admin, required("name", name)));
              default ->
                  error(
                      WebEndpointResponse.STATUS_NOT_FOUND,
                      "Choose locks, lock, claims, deadlocks or fence");
            });
  }

  /** Ends one hold or one claim. Boot leaves this out unless access is unrestricted. */
  @DeleteOperation
  public WebEndpointResponse<Object> end(@Selector String what, String name, String id) {
    return answer(
        () ->
            switch (what) {
              case "hold" -> ended("revoked", client.admin().revoke(name, id));
              case "claim" -> ended("cleared", client.admin().clearClaim(name, id));
              default -> error(WebEndpointResponse.STATUS_NOT_FOUND, "Choose hold or claim");
            });
  }

  private static Fields inspect(LockAdmin admin, String name) {
    LockInfo lock = admin.inspect(name);
    try {
      return Fields.of(lock, admin.inspectClaim(name));
    } catch (UnsupportedOperationException e) {
      return Fields.of(lock, Optional.empty()).with("warning", Failures.describe(e));
    }
  }

  private static <T> Fields some(
      String what, Stream<T> all, @Nullable Integer limit, Function<T, Fields> describe) {
    int most = checked(limit, USUAL_LIMIT);
    List<T> read = all.limit(most + 1L).toList();
    return new Fields()
        .withEach(what, read.subList(0, Math.min(most, read.size())), describe)
        .with("more", read.size() > most);
  }

  private static WebEndpointResponse<Object> answer(Supplier<WebEndpointResponse<Object>> work) {
    try {
      return work.get();
    } catch (IllegalArgumentException e) {
      return error(WebEndpointResponse.STATUS_BAD_REQUEST, String.valueOf(e.getMessage()));
    } catch (UnsupportedOperationException e) {
      return error(HttpURLConnection.HTTP_NOT_IMPLEMENTED, String.valueOf(e.getMessage()));
    } catch (LockUnavailableException e) {
      return error(WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE, String.valueOf(e.getMessage()));
    }
  }

  private static WebEndpointResponse<Object> ok(Fields body) {
    return new WebEndpointResponse<>(body.toMap());
  }

  private static WebEndpointResponse<Object> ended(String outcome, boolean wasThere) {
    return new WebEndpointResponse<>(
        Map.of(outcome, wasThere),
        wasThere ? WebEndpointResponse.STATUS_OK : WebEndpointResponse.STATUS_NOT_FOUND);
  }

  private static WebEndpointResponse<Object> error(int status, String message) {
    return new WebEndpointResponse<>(Map.of("error", message), status);
  }

  private static String orAll(@Nullable String prefix) {
    return Objects.requireNonNullElse(prefix, "");
  }

  private static String required(String parameter, @Nullable String value) {
    if (value == null) {
      throw new IllegalArgumentException("The parameter " + parameter + " is missing");
    }
    return value;
  }

  private static int checked(@Nullable Integer limit, int usual) {
    if (limit != null && (limit < 1 || limit > MAX_LIMIT)) {
      throw new IllegalArgumentException("The limit is from 1 to " + MAX_LIMIT + ", not " + limit);
    }
    return Objects.requireNonNullElse(limit, usual);
  }
}
