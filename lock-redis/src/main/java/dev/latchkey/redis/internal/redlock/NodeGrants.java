package dev.latchkey.redis.internal.redlock;

import dev.latchkey.redis.internal.transport.Reply;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The grants that single nodes have made to one request. Thread-safe. */
final class NodeGrants {
  /**
   * One node's grant.
   *
   * @param contested whether a request with an earlier place waits behind it
   */
  record Vote(RedlockNode node, long token, int span, boolean contested) {
    static Vote of(RedlockNode node, Reply granted) {
      return new Vote(node, granted.number(1), (int) granted.number(2), granted.number(4) == 1);
    }
  }

  private final @Nullable Vote[] votes;
  private final long[] givenBack;
  private final BitSet contacted = new BitSet();

  NodeGrants(int nodes) {
    votes = new Vote[nodes];
    givenBack = new long[nodes];
  }

  /** Notes that a node may have an entry from now on. */
  synchronized void contact(RedlockNode node) {
    contacted.set(node.index);
  }

  synchronized boolean wasContacted(RedlockNode node) {
    return contacted.get(node.index);
  }

  /** Returns whether the vote is one that the request should act on. */
  synchronized boolean add(Vote vote) {
    Vote old = votes[vote.node().index];
    votes[vote.node().index] = vote;
    return old == null || old.token() != vote.token() || vote.contested();
  }

  synchronized void remove(RedlockNode node) {
    votes[node.index] = null;
  }

  /** A grant never counts once it has been given back, since that call may yet arrive. */
  synchronized boolean counts(RedlockNode node, long token) {
    return token > givenBack[node.index];
  }

  synchronized List<Vote> counted() {
    return select(vote -> counts(vote.node(), vote.token()));
  }

  /** Removes and returns the chosen votes, and those whose giving back seems to have failed. */
  synchronized List<Vote> giveBack(Predicate<Vote> chosen) {
    List<Vote> leaving = select(vote -> chosen.test(vote) || !counts(vote.node(), vote.token()));
    for (Vote vote : leaving) {
      int index = vote.node().index;
      givenBack[index] = Math.max(givenBack[index], vote.token());
      votes[index] = null;
    }
    return leaving;
  }

  private List<Vote> select(Predicate<Vote> test) {
    List<Vote> selected = new ArrayList<>();
    for (Vote vote : votes) {
      if (vote != null && test.test(vote)) {
        selected.add(vote);
      }
    }
    return selected;
  }
}
