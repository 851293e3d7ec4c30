package dev.latchkey.bench.speed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.bench.stores.Contender;
import dev.latchkey.bench.stores.Store;
import java.io.ByteArrayInputStream;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;

class SpeedReportTest {
  private static final List<Score> SCORES =
      List.of(
          score(Contender.Role.LATCHKEY, Workload.SOLO, 900),
          score(Contender.Role.PEER, Workload.SOLO, 500),
          score(Contender.Role.FAIR_PEER, Workload.SOLO, 1000),
          score(Contender.Role.FLOOR, Workload.SOLO, 5000),
          score(Contender.Role.LATCHKEY, Workload.HOT, 25_000),
          score(Contender.Role.PEER, Workload.HOT, 1000),
          score(Contender.Role.LATCHKEY, Workload.HOT_FAIR, 300),
          score(Contender.Role.FLOOR, Workload.HOT_FAIR, 1200));

  @Test
  void judgesAgainstTheFastestPeerAndPrintsAMissAsAMiss() {
    assertThat(SpeedReport.markdown(results(true)))
        .contains("| Redis | **0.9× MISS** (1) | not run | 25× (25) | 0.25× the floor |")
        .contains("| Redis | **0.7 MISS** | **1× MISS** |");
  }

  @Test
  void givesNoVerdictOnThroughputIfAPeerWasLeftOut() {
    assertThat(SpeedReport.markdown(results(false))).contains("| 25× (peers missing) |");
  }

  @Test
  void drawsAWellFormedChart() throws Exception {
    var svg = new ByteArrayInputStream(SpeedChart.svg(results(true)).getBytes(UTF_8));

    var chart = DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder().parse(svg);

    assertThat(chart.getDocumentElement().getTextContent()).contains("Redis", "25,000");
  }

  private static List<SpeedResult> results(boolean allPeersRan) {
    return List.of(new SpeedResult(Store.REDIS, "Made up.", allPeersRan, SCORES, List.of()));
  }

  private static Score score(Contender.Role role, Workload workload, double perSecond) {
    return new Score(
        role.name(),
        role,
        workload,
        perSecond,
        perSecond,
        perSecond,
        1,
        2,
        3,
        0.7,
        new Profile(4, 5, 0.5, 6));
  }
}
