package dev.latchkey.tck;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.tck.internal.checks.Checks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SpecificationTest {
  @ParameterizedTest
  @EnumSource(Rule.class)
  void everyRuleHasACheck(Rule rule) {
    assertThat(Checks.all()).anyMatch(check -> check.rule() == rule);
  }

  @Test
  void theSpecificationHasExactlyTheKitsRulesAndSections() throws IOException {
    List<String> expected =
        Stream.of(Rule.values())
            .flatMap(
                rule ->
                    Stream.of(
                        "## " + rule.section() + ". " + rule.sectionTitle(),
                        "### " + rule.number() + " " + rule.title()))
            .distinct()
            .toList();

    assertThat(Files.readAllLines(Path.of("../docs/extending/spec.md")))
        .filteredOn(line -> line.matches("#+ \\d.*"))
        .containsExactlyElementsOf(expected);
  }
}
