package dev.latchkey.tck.flawed;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.LockMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The flawed server's data. Every call takes and returns words, as they go over the wire. */
final class Ledger {
  static final int SPAN = 16;

  private final Flaw flaw;
  private final Map<String, List<Entry>> queues = new HashMap<>();
  private final Map<String, Entry> claims = new HashMap<>();
  private long lastToken;
  private boolean isFailingOver;
  private boolean hasTwoLeaders;

  private final class Entry {
    String id;
    boolean shared;
    String description = "";
    long token;
    long deadline;

    Entry(String id, String millis) {
      this.id = id;
      extend(millis);
    }

    void extend(String millis) {
      long now = flaw == Flaw.TRUSTS_CLIENT_CLOCK ? System.currentTimeMillis() : 0;
      deadline = System.nanoTime() + MILLISECONDS.toNanos(Long.parseLong(millis) - now);
    }

    boolean isExpired() {
      return System.nanoTime() - deadline > 0;
    }
  }

  Ledger(Flaw flaw) {
    this.flaw = flaw;
  }

  /** Answers a call: its verb, a key, an id, and then the verb's own arguments. */
  synchronized List<?> answer(List<String> call) {
    String key = call.get(1);
    String id = call.get(2);
    List<String> rest = call.subList(3, call.size());
    List<Entry> queue = queues.computeIfAbsent(key, unused -> new ArrayList<>());
    settle(queue);
    Entry own = queue.stream().filter(entry -> entry.id.equals(id)).findFirst().orElse(null);
    List<?> reply =
        switch (call.get(0)) {
          case "acquire" -> List.of(acquire(queue, own, id, rest));
          case "renew" -> List.of(renew(queue, own, id, rest));
          case "amend" -> List.of(amend(own, rest));
          case "release" -> List.of(release(queue, own));
          case "revoke" ->
              List.of(
                  queue.removeIf(
                      entry ->
                          entry.token > 0 && (entry == own || flaw == Flaw.REVOKES_ANY_HOLDER)));
          case "claim" -> List.of(claim(key, id, rest.get(0)));
          case "inspect" ->
              queue.stream()
                  .flatMap(
                      entry -> Stream.of(entry.id, entry.shared, entry.description, entry.token))
                  .toList();
          case "draw" -> List.of(draw());
          case "highest" -> List.of(flaw == Flaw.UNDERSTATES_HIGHEST_TOKEN ? 0 : lastToken);
          case "raise" -> List.of(raise(own, Long.parseLong(rest.get(0))));
          case "list" -> list(key);
          default -> throw new IllegalArgumentException(call.get(0));
        };
    settle(queue);
    if (queue.isEmpty() && flaw != Flaw.KEEPS_EMPTY_QUEUES) {
      queues.remove(key);
    }
    if (queue.isEmpty() && flaw == Flaw.TOKENS_RESTART_WHEN_IDLE) {
      lastToken = 0;
    }
    return reply;
  }

  synchronized long entryCount() {
    claims.values().removeIf(Entry::isExpired);
    return queues.size() + claims.size();
  }

  synchronized void delete(String key) {
    queues.remove(key);
  }

  synchronized void failOver() {
    if (flaw == Flaw.FAILOVER_DROPS_HOLDS) {
      queues.clear();
    }
  }

  synchronized void partition() {
    if (flaw == Flaw.OLD_LEADER_CONFIRMS_RENEWALS) {
      hasTwoLeaders = true;
      queues.clear();
    }
  }

  synchronized void endStall() {
    if (flaw == Flaw.STALLED_LEADER_EXPIRES_HOLDS) {
      // Otherwise a renewal could tell the holder before the waiter's next poll, with no overlap.
      hasTwoLeaders = true;
      queues.values().forEach(queue -> queue.removeIf(entry -> entry.token > 0));
    }
  }

  synchronized Runnable planFailover() {
    isFailingOver = true;
    return this::endFailover;
  }

  private synchronized void endFailover() {
    isFailingOver = false;
  }

  private long draw() {
    lastToken += SPAN;
    return lastToken - SPAN + 1;
  }

  synchronized void restart() {
    if (flaw == Flaw.RESTART_DROPS_CLAIMS) {
      claims.clear();
    }
    if (flaw == Flaw.RESTART_DROPS_HOLDS) {
      queues.clear();
    }
    if (flaw == Flaw.TOKENS_RESTART_WITH_SERVER) {
      lastToken = 0;
    }
  }

  /** Returns the token, 0 for a request that waits, or -1 for one that may not. */
  private long acquire(List<Entry> queue, Entry own, String id, List<String> rest) {
    Entry entry = own;
    if (entry == null || flaw == Flaw.REPEAT_ADDS_AN_ENTRY) {
      entry = new Entry(id, rest.get(0));
      amend(entry, rest.subList(1, 3));
      int holders = (int) queue.stream().filter(other -> other.token > 0).count();
      queue.add(flaw == Flaw.QUEUE_BARGES ? holders : queue.size(), entry);
    } else if (flaw != Flaw.LIVE_WAITERS_EXPIRE) {
      entry.extend(rest.get(0));
    }
    settle(queue);
    if (entry.token == 0 && !Boolean.parseBoolean(rest.get(3))) {
      queue.remove(entry);
      return -1;
    }
    return entry.token;
  }

  private boolean renew(List<Entry> queue, Entry own, String id, List<String> rest) {
    long token = Long.parseLong(rest.get(1));
    if (own == null && flaw == Flaw.RENEWAL_RECREATES) {
      queue.add(0, new Entry(id, rest.get(0)));
      queue.get(0).token = token;
      return true;
    }
    if (flaw == Flaw.RENEWAL_EXTENDS_NOTHING || hasTwoLeaders) {
      return true;
    }
    if (own == null || own.token != token) {
      return false;
    }
    own.extend(rest.get(0));
    if (flaw == Flaw.SESSION_KEEPS_STRAYS) {
      String client = id.substring(0, id.indexOf('-'));
      queues.values().stream()
          .flatMap(List::stream)
          .filter(entry -> entry.id.startsWith(client))
          .forEach(entry -> entry.extend(rest.get(0)));
    }
    return true;
  }

  private boolean amend(Entry own, List<String> rest) {
    if (own != null) {
      own.shared |= LockMode.valueOf(rest.get(0)) == LockMode.SHARED;
      own.description = rest.get(1);
    }
    return own != null;
  }

  private boolean release(List<Entry> queue, Entry own) {
    if (flaw == Flaw.RELEASE_HAS_NO_OWNER_CHECK || flaw == Flaw.LATE_RELEASE_HAS_NO_OWNER_CHECK) {
      return queue.removeIf(entry -> entry.token > 0);
    }
    if (isFailingOver && flaw == Flaw.FAILOVER_UNDOES_RELEASES) {
      return true;
    }
    if (own != null && own.token == 0 && flaw == Flaw.KEEPS_WITHDRAWN_WAITERS) {
      return true;
    }
    return queue.remove(own);
  }

  private boolean raise(Entry own, long floor) {
    if (flaw != Flaw.IGNORES_TOKEN_FLOOR) {
      lastToken = Math.max(lastToken, floor);
    }
    return own != null;
  }

  private boolean claim(String key, String id, String keepMillis) {
    claims.values().removeIf(Entry::isExpired);
    Entry earlier = claims.putIfAbsent(key, new Entry(id, keepMillis));
    return earlier == null
        || (earlier.id.equals(id) && flaw != Flaw.CLAIM_IS_NOT_REPEATABLE)
        || flaw == Flaw.CLAIM_HAS_MANY_WINNERS;
  }

  private List<String> list(String prefix) {
    String start = flaw == Flaw.PREFIX_IS_A_GLOB ? prefix.replace("*", "") : prefix;
    return queues.keySet().stream()
        .filter(key -> key.startsWith(start) && !queues.get(key).isEmpty())
        .toList();
  }

  /** Drops what has expired, and grants each request that no earlier one conflicts with. */
  private void settle(List<Entry> queue) {
    boolean slowToDrop = flaw == Flaw.DEAD_WAITERS_COST_A_LEASE_EACH;
    queue.removeIf(
        entry ->
            entry.isExpired() && flaw != Flaw.NOTHING_EXPIRES && !(slowToDrop && entry.token == 0));
    boolean onlyReadersAhead = true;
    for (Entry entry : queue) {
      boolean free = entry == queue.get(0) || (entry.shared && onlyReadersAhead);
      if (entry.token == 0 && (free || flaw == Flaw.GRANTS_EVERYONE)) {
        entry.token = lastToken + 1;
        if (slowToDrop) {
          entry.extend(String.valueOf(FlawedServer.LEASE.toMillis()));
        }
        lastToken += flaw == Flaw.SPAN_IS_NOT_RESERVED ? 1 : SPAN;
      }
      onlyReadersAhead &=
          entry.shared || (entry.token == 0 && flaw == Flaw.READERS_OVERTAKE_WRITERS);
    }
  }
}
