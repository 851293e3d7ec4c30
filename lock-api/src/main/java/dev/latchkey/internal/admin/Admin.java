package dev.latchkey.internal.admin;

import static java.util.Objects.requireNonNull;

import dev.latchkey.ClaimInfo;
import dev.latchkey.LockAdmin;
import dev.latchkey.LockInfo;
import dev.latchkey.Participant;
import dev.latchkey.internal.client.OpenStore;
import dev.latchkey.spi.ClaimStore;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.Names;
import dev.latchkey.spi.Occupant;
import dev.latchkey.spi.Printable;
import dev.latchkey.spi.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The operator's view. For any thread. */
public final class Admin implements LockAdmin {
  private static final int MAX_WAITERS = 1000;

  private record Info(
      String name, List<Participant> holders, List<Participant> waiters, int waiterCount)
      implements LockInfo {}

  private final BlockingCalls calls;

  public Admin(OpenStore store) {
    this.calls = new BlockingCalls(store);
  }

  @Override
  public LockInfo inspect(String name) {
    return inspectAll(List.of(Names.check(name, LockStore.MAX_NAME_BYTES))).get(0);
  }

  @Override
  public Stream<LockInfo> list(String prefix) {
    checkPrefix(prefix);
    return Listing.of(
        cursor -> calls.await("list the locks", calls.start(store -> store.list(prefix, cursor))),
        names ->
            inspectAll(names).stream()
                .filter(info -> !info.holders().isEmpty() || info.waiterCount() > 0));
  }

  @Override
  public boolean revoke(String name, String holderId) {
    Names.check(name, LockStore.MAX_NAME_BYTES);
    requireNonNull(holderId, "holderId");
    return calls.await(
        "revoke " + Printable.quote(name), calls.start(store -> store.revoke(name, holderId)));
  }

  @Override
  public Optional<ClaimInfo> inspectClaim(String name) {
    return inspectClaims(List.of(Names.check(name, LockStore.MAX_NAME_BYTES))).findAny();
  }

  @Override
  public Stream<ClaimInfo> listClaims(String prefix) {
    checkPrefix(prefix);
    return Listing.of(
        cursor -> calls.await("list the claims", onClaims(claims -> claims.list(prefix, cursor))),
        this::inspectClaims);
  }

  @Override
  public boolean clearClaim(String name, String claimId) {
    Names.check(name, LockStore.MAX_NAME_BYTES);
    requireNonNull(claimId, "claimId");
    return calls.await(
        "clear the claim " + Printable.quote(name),
        onClaims(claims -> claims.clear(name, claimId)));
  }

  @Override
  public OptionalLong fenceToken(String resource) {
    Names.check(resource);
    return calls.await(
        "read the fence " + Printable.quote(resource),
        calls.start(store -> store.fenceToken(resource)));
  }

  private List<LockInfo> inspectAll(List<String> names) {
    List<CompletableFuture<Snapshot>> answers =
        names.stream().map(name -> calls.start(store -> store.inspect(name, MAX_WAITERS))).toList();
    List<LockInfo> infos = new ArrayList<>();
    for (String name : names) {
      Snapshot found = calls.await("inspect " + Printable.quote(name), answers.get(infos.size()));
      infos.add(new Info(name, read(found.holders()), read(found.waiters()), found.waiterCount()));
    }
    return infos;
  }

  private static List<Participant> read(List<Occupant> occupants) {
    return occupants.stream().<Participant>map(StoredParticipant::new).toList();
  }

  private Stream<ClaimInfo> inspectClaims(List<String> names) {
    List<CompletableFuture<Optional<ClaimInfo>>> answers =
        names.stream().map(this::startToInspectClaim).toList();
    return IntStream.range(0, names.size())
        .mapToObj(
            i -> calls.await("read the claim " + Printable.quote(names.get(i)), answers.get(i)))
        .flatMap(Optional::stream);
  }

  private CompletableFuture<Optional<ClaimInfo>> startToInspectClaim(String name) {
    return onClaims(claims -> claims.inspect(name))
        .thenApply(found -> found.map(claim -> new DescribedClaim(name, claim)));
  }

  private <T> CompletableFuture<T> onClaims(Function<ClaimStore, CompletionStage<T>> call) {
    return calls.start(store -> call.apply(store.claims().orElseThrow(Admin::claimsUnsupported)));
  }

  private static UnsupportedOperationException claimsUnsupported() {
    return new UnsupportedOperationException(
        "its provider takes claims, but cannot show or clear them");
  }

  private static void checkPrefix(String prefix) {
    if (!prefix.isEmpty()) {
      Names.check(prefix, LockStore.MAX_NAME_BYTES);
    }
  }
}
