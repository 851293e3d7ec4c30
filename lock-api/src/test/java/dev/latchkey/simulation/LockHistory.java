package dev.latchkey.simulation;

import static dev.latchkey.simulation.Timeline.MILLISECOND;
import static dev.latchkey.simulation.Timeline.SECOND;

import dev.latchkey.LockHandle;
import dev.latchkey.LockMode;
import java.util.ArrayList;
import java.util.List;

/**
 * The requests and holds of one name, and the checks that compare them.
 *
 * <p>A hold that has ended never becomes valid again. So two holds overlap exactly if both are
 * valid at the moment when the later one reaches its caller, and that is when they are compared.
 */
final class LockHistory {
  /** A lost hint costs a second, on each store of a bridge. */
  private static final long LONGEST_IDLE = 5 * SECOND / 2;

  private record Hold(LockHandle handle, ObservedTicket ticket, long token) {}

  private final World world;
  private final String name;
  private final List<ObservedTicket> requests = new ArrayList<>(2);
  private final List<Hold> holds = new ArrayList<>(2);
  private long highestToken;
  private long highestExclusiveToken;
  private long changedAt;

  LockHistory(World world, String name) {
    this.world = world;
    this.name = name;
  }

  List<ObservedTicket> requests() {
    return requests;
  }

  void add(ObservedTicket request) {
    requests.add(request);
  }

  void remove(ObservedTicket request) {
    requests.remove(request);
    noteChange();
  }

  /** Notes that a request has left, after which the next may take a moment to find out. */
  void noteChange() {
    changedAt = world.now();
  }

  void forget(Client ended) {
    requests.removeIf(request -> request.client == ended);
    holds.removeIf(hold -> hold.ticket.client == ended);
  }

  /** Checks that a request has not waited for a lock that nobody was using. */
  void checkPromptness(ObservedTicket granted) {
    long idle = world.now() - Math.max(changedAt, granted.madeAt);
    if (world.scenario.isCalm() && idle > LONGEST_IDLE) {
      world.fail(
          Property.PROGRESS,
          name,
          name + " was free for " + idle / MILLISECOND + " ms before its waiter had it");
    }
    noteChange();
  }

  /** Checks a valid hold that has just reached its caller, and returns its request. */
  ObservedTicket checkNewHold(Client client, LockHandle handle) {
    long token = handle.fencingToken(name);
    ObservedTicket ticket = requestWith(client, token);
    if (ticket == null) {
      world.fail(
          Property.TOKENS, name, "the store has not given token " + token + " to this client");
      return null;
    }
    holds.removeIf(hold -> !hold.handle.isHeld());
    if (!ticket.mayBeRevoked) {
      checkExclusion(ticket, token);
      checkToken(ticket, token);
    }
    highestToken = Math.max(highestToken, token);
    if (ticket.request.mode() == LockMode.EXCLUSIVE) {
      highestExclusiveToken = Math.max(highestExclusiveToken, token);
    }
    holds.add(new Hold(handle, ticket, token));
    return ticket;
  }

  /**
   * Checks the hold of a fair call. Tokens tell the order in which the store has granted, whatever
   * the order in which the clients hear of it.
   */
  void checkOrder(ObservedTicket granted, long token, long calledAt) {
    if (token > granted.overtakenBy) {
      world.fail(
          Property.ORDER,
          name,
          "token "
              + granted.overtakenBy
              + " went to a call made after the request with token "
              + token
              + " had queued");
    }
    for (ObservedTicket other : requests) {
      if (other.queuedAt < calledAt
          && other.client.firstStore == granted.client.firstStore
          && conflict(other, granted)) {
        other.overtakenBy = Math.min(other.overtakenBy, token);
      }
    }
  }

  private void checkExclusion(ObservedTicket ticket, long token) {
    for (Hold other : holds) {
      if (!other.ticket.mayBeRevoked && conflict(ticket, other.ticket)) {
        world.fail(
            Property.EXCLUSION,
            name,
            name + " is held with token " + other.token + " and with token " + token);
      }
    }
  }

  private void checkToken(ObservedTicket ticket, long token) {
    long floor = ticket.request.mode() == LockMode.EXCLUSIVE ? highestToken : highestExclusiveToken;
    if (token <= floor) {
      world.fail(Property.TOKENS, name, name + " has token " + token + " after token " + floor);
    }
  }

  private ObservedTicket requestWith(Client client, long token) {
    for (ObservedTicket request : requests) {
      if (request.client == client && request.hasToken(token)) {
        return request;
      }
    }
    return null;
  }

  private static boolean conflict(ObservedTicket one, ObservedTicket other) {
    return one.request.mode() == LockMode.EXCLUSIVE || other.request.mode() == LockMode.EXCLUSIVE;
  }
}
