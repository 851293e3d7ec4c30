package dev.latchkey.cli.internal.admin;

import dev.latchkey.ClaimInfo;
import dev.latchkey.LockAdmin;
import dev.latchkey.LockInfo;
import dev.latchkey.Participant;
import dev.latchkey.spi.LockStore;
import dev.latchkey.spi.Names;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** The view of a store that has no table yet, and so no lock, claim or fence. */
final class UnusedStore implements LockAdmin {
  private record FreeLock(
      String name, List<Participant> holders, List<Participant> waiters, int waiterCount)
      implements LockInfo {}

  @Override
  public LockInfo inspect(String name) {
    return new FreeLock(Names.check(name, LockStore.MAX_NAME_BYTES), List.of(), List.of(), 0);
  }

  @Override
  public Stream<LockInfo> list(String prefix) {
    return Stream.empty();
  }

  @Override
  public boolean revoke(String name, String holderId) {
    return false;
  }

  @Override
  public Optional<ClaimInfo> inspectClaim(String name) {
    return Optional.empty();
  }

  @Override
  public Stream<ClaimInfo> listClaims(String prefix) {
    return Stream.empty();
  }

  @Override
  public boolean clearClaim(String name, String claimId) {
    return false;
  }

  @Override
  public OptionalLong fenceToken(String resource) {
    return OptionalLong.empty();
  }
}
