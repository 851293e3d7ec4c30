package dev.latchkey.tck.compare;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.latchkey.tck.compare.Section.Point;
import dev.latchkey.tck.compare.Section.Topic;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;

/**
 * A fault that decides whether a store is safe, and that a run did not cause.
 *
 * @param id its name for programs
 * @param decides what a test of it would show, as a clause that starts with "whether"
 * @param stores those on which it was not caused
 */
record UntestedFault(
    String id, String fault, String decides, List<StoreReport> stores, String reason) {

  static List<UntestedFault> on(List<StoreReport> stores) {
    List<UntestedFault> faults =
        new ArrayList<>(
            List.of(
                ofStore("restart", "A crash and restart", "a held lock is forgotten", stores),
                ofStore(
                    "failover",
                    "A failover, or a node cut off from the others",
                    "a held lock is granted again",
                    stores),
                ofStore("clockJump", "A jump of the store's clock", "holds end early", stores),
                ofStore("fullMemory", "A full memory", "holds are evicted", stores),
                ofStore("dataLoss", "The loss of all data", "tokens start again", stores)));
    stores.stream()
        .filter(store -> !store.whyNoProxy().isEmpty())
        .collect(groupingBy(StoreReport::whyNoProxy, LinkedHashMap::new, toList()))
        .forEach(
            (reason, alike) ->
                faults.add(
                    new UntestedFault(
                        "network",
                        "Lost and late messages, and a client that is cut off",
                        "whether a holder learns of its loss before the next one starts",
                        alike,
                        reason)));
    return faults;
  }

  static Section section(List<StoreReport> stores) {
    List<Topic> topics = new ArrayList<>();
    on(stores).stream()
        .collect(
            groupingBy(
                fault -> List.of(where(fault, stores), fault.reason()),
                LinkedHashMap::new,
                mapping(UntestedFault::point, toList())))
        .forEach(
            (heading, points) -> topics.add(new Topic(heading.get(0), heading.get(1), points)));
    return new Section(
        "Faults that this run could not cause",
        "These faults decide whether a lock is safe, and nothing in this report tests"
            + " them. For a fault in the store itself, there is only its declared guarantee.",
        topics);
  }

  private static String where(UntestedFault fault, List<StoreReport> all) {
    return all.size() > 1 && fault.stores().size() == all.size()
        ? "On any store"
        : "On " + StoreReport.labels(fault.stores());
  }

  private Point point() {
    return new Point("not run", fault, "Decides " + decides + ".");
  }

  private static UntestedFault ofStore(
      String id, String fault, String harm, List<StoreReport> stores) {
    return new UntestedFault(id, fault, "whether " + harm, stores, Examination.HANDS_OFF);
  }
}
