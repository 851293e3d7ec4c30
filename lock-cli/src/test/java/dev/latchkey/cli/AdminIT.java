package dev.latchkey.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.latchkey.LockHandle;
import dev.latchkey.LossReason;
import dev.latchkey.spi.Printable;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class AdminIT extends OnRedis {
  private static final String HOSTILE = "sku:\u001b[2J\n\u009b\u202e库";
  private static final String NO_CONTROLS = "[\\n[^\\p{Cc}\\p{Cf}]]*";

  @Test
  void listShowsMatchingNamesWithNoRawControlCharacter() throws Exception {
    LockHandle held = locks.lock(HOSTILE).acquire(Cli.PATIENCE);
    locks.lock("other").acquire(Cli.PATIENCE);

    String table = latchkey("list", "sku:").outputAtExit(0);
    assertThat(table)
        .matches(NO_CONTROLS)
        .hasLineCount(2)
        .startsWith("MODE ")
        .contains("exclusive", ":" + ProcessHandle.current().pid(), " " + held.fencingToken() + " ")
        .endsWith(Printable.escape(HOSTILE) + "\n");

    String json = latchkey("list", "--json").outputAtExit(0);
    assertThat(json).matches(NO_CONTROLS);
    assertThat(JsonParser.parseString(json).getAsJsonArray())
        .map(lock -> lock.getAsJsonObject().get("name").getAsString())
        .containsExactlyInAnyOrder(HOSTILE, "other");
  }

  @Test
  void inspectShowsTheHolderThenTheWaiter() throws Exception {
    locks.fairLock("job").acquire(Cli.PATIENCE);
    locks.readWriteLock("job").readLock().acquireAsync(Cli.PATIENCE);
    Cli.eventually("a waiter", () -> inspect("job").waiterCount() == 1);

    List<String> lines = latchkey("inspect", "job").outputAtExit(0).lines().toList();

    assertThat(lines.get(1))
        .matches("holds +exclusive .* the test")
        .contains(inspect("job").holders().get(0).id());
    assertThat(lines.get(2)).matches("waits +shared .* the test");
  }

  @Test
  void revokeEndsTheInspectedHoldAndNeverTheNext() throws Exception {
    LockHandle first = locks.lock("job").acquireAsync(Cli.PATIENCE).join();
    JsonElement inspected =
        JsonParser.parseString(latchkey("inspect", "job", "--json").outputAtExit(0));
    JsonObject holder =
        inspected.getAsJsonObject().getAsJsonArray("holders").get(0).getAsJsonObject();
    assertThat(holder.get("token").getAsLong()).isEqualTo(first.fencingToken());
    String id = holder.get("id").getAsString();

    assertThat(latchkey("revoke", "job", "--holder", id).outputAtExit(0)).startsWith("Revoked");
    assertThat(first.whenLost()).succeedsWithin(Cli.PATIENCE).isEqualTo(LossReason.REMOVED);

    locks.lock("job").acquire(Cli.PATIENCE);
    Cli again = latchkey("revoke", "job", "--holder", id, "--json");
    assertThat(again.errorAtExit(1)).contains("nothing was revoked");
    assertThat(again.out()).contains("\"revoked\":false");
    assertThat(inspect("job").holders()).hasSize(1);
  }

  @Test
  void listsAHundredThousandLocksInASmallHeapAndStopsWhenItsReaderDoes() throws Exception {
    redis.command(
        "EVAL",
        "for i = 1, 100000 do redis.call('SET', 'latchkey:sku:' .. i, 'worker', 'PX', 600000) end",
        "0");
    String list = "LATCHKEY_JAVA_OPTS=-Xmx32m \"$0\" list";

    Cli count = script(list + " | awk '$2 == \"foreign\" { print $NF }' | sort -u | wc -l");
    assertThat(count.outputAtExit(0)).isEqualToIgnoringWhitespace("100000");
    long scansForAll = scans();

    assertThat(script(list + " | head -n 2").outputAtExit(0)).hasLineCount(2);
    assertThat(scans() - scansForAll).isLessThan(scansForAll / 4);
  }

  private long scans() {
    Matcher calls =
        Pattern.compile("cmdstat_scan:calls=(\\d+)")
            .matcher(String.valueOf(redis.command("INFO", "commandstats")));
    assertThat(calls.find()).isTrue();
    return Long.parseLong(calls.group(1));
  }
}
