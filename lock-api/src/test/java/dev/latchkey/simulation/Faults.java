package dev.latchkey.simulation;

import static dev.latchkey.simulation.Timeline.MILLISECOND;

import dev.latchkey.internal.client.Context;
import dev.latchkey.spi.LockStore;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;

/** What befalls whole clients and links. {@link Link} has the faults of single messages. */
final class Faults {
  private static final List<Link.Outage> OUTAGES = List.of(Link.Outage.values());

  private final World world;
  private final Dice dice;
  private final Fleet fleet;
  private final long lease;

  Faults(World world, Fleet fleet) {
    this.world = world;
    this.dice = world.dice;
    this.fleet = fleet;
    this.lease = world.scenario.lease();
  }

  void start() {
    Scenario.Conditions conditions = world.scenario.conditions();
    if (conditions != Scenario.Conditions.OVERLOAD) {
      sometimes(lease / 10, client -> client.process.pause(dice.anyScale(lease / 200)));
      sometimes(8 * lease, client -> client.process.run(client::close));
    }
    switch (conditions) {
      case CALM -> {}
      case SHORT_OUTAGES -> repeat(lease, 2 * lease, any -> cutAll(dice.between(0, lease / 4)));
      case OVERLOAD ->
          repeat(2 * lease, 3 * lease, any -> cutAll(dice.between(lease / 8, lease / 4)));
      case ROUGH -> {
        sometimes(4 * lease, any -> cutAll(length()));
        sometimes(
            2 * lease,
            client -> cut(client, dice.pick(client.process.links), dice.pick(OUTAGES), length()));
        sometimes(2 * lease, this::pause);
        sometimes(4 * lease, this::crash);
        sometimes(lease, client -> client.process.run(() -> revoke(client)));
      }
    }
  }

  /** Leaves a fault out of some runs, and makes it frequent in others. */
  private void sometimes(long usualGap, Consumer<Client> fault) {
    if (!dice.oneIn(3)) {
      repeat(0, 2 * usualGap / dice.pick(1, 4), fault);
    }
  }

  private void repeat(long leastGap, long mostGap, Consumer<Client> fault) {
    world.timeline.after(
        dice.between(leastGap, mostGap),
        () -> {
          if (world.isActive()) {
            if (!fleet.clients().isEmpty()) {
              fault.accept(dice.pick(fleet.clients()));
            }
            repeat(leastGap, mostGap, fault);
          }
        });
  }

  private long length() {
    return dice.between(0, 2 * lease >> dice.below(4));
  }

  private void cutAll(long length) {
    Link.Outage kind = dice.pick(OUTAGES);
    fleet
        .clients()
        .forEach(client -> client.process.links.forEach(link -> cut(client, link, kind, length)));
  }

  private void cut(Client client, Link link, Link.Outage kind, long length) {
    world.count(Count.OUTAGES);
    world.note(
        client.process, "has a link " + kind + " for # ms", Trace.ANY_NAME, length / MILLISECOND);
    link.cut(kind, length);
  }

  private void pause(Client client) {
    long length = length();
    world.count(Count.PAUSES);
    world.note(client.process, "pauses for # ms", Trace.ANY_NAME, length / MILLISECOND);
    client.process.pause(length);
  }

  private void crash(Client client) {
    world.count(Count.CRASHES);
    world.note(client.process, "crashes", Trace.ANY_NAME, 0);
    client.process.end();
  }

  /** Revokes a holder as an operator does, by the id that an inspection has shown. */
  private void revoke(Client operator) {
    List<ObservedTicket> requests =
        world.histories().stream().flatMap(history -> history.requests().stream()).toList();
    if (!requests.isEmpty()) {
      String name = dice.pick(requests).request.name();
      ask(
          operator,
          store -> store.inspect(name, 0),
          found ->
              found.holders().stream()
                  .limit(1)
                  .forEach(holder -> revoke(operator, name, holder.id())));
    }
  }

  private void revoke(Client operator, String name, String id) {
    List<ObservedTicket> targets =
        world.history(name).requests().stream().filter(one -> id.equals(one.request.id())).toList();
    List<ObservedTicket> granted = targets.stream().filter(ObservedTicket::isGranted).toList();
    targets.forEach(target -> target.mayBeRevoked = true);
    world.note(operator.process, "revokes the holder", name, 0);
    ask(
        operator,
        store -> store.revoke(name, id),
        revoked -> {
          if (revoked) {
            world.count(Count.REVOKED);
            granted.forEach(target -> target.revokedAt = world.now());
          }
        });
  }

  private <T> void ask(
      Client client, Function<LockStore, CompletionStage<T>> call, Consumer<T> onAnswer) {
    Context context = client.process.context;
    context
        .loop()
        .execute(
            () ->
                client.process.when(
                    context.ask(() -> call.apply(client.store.store())),
                    (answer, failure) -> {
                      if (failure == null) {
                        onAnswer.accept(answer);
                      } else {
                        world.checkExpected(failure);
                      }
                    }));
  }
}
