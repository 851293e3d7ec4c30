package dev.latchkey.acceptance.outside;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.acceptance.docs.CodeBlock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example provider, copied out of the build with the guide's POM, runs the TCK. */
class ProviderGuideIT {
  /**
   * A few checks, since the example's own module runs them all. {@code -Dguide.rules=} does too.
   */
  private static final String RULES = "1.1a,3.2a,8.1";

  @Test
  void theExampleIsAProjectOfItsOwnWithTheGuidesPom(@TempDir Path folder) throws Exception {
    var project = new OutsideProject(folder);
    Path example = CodeBlock.REPOSITORY.resolve("examples/provider");
    try (Stream<Path> files = Files.walk(example.resolve("src"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        project.write(example.relativize(file).toString(), Files.readString(file));
      }
    }
    for (CodeBlock block :
        CodeBlock.of(CodeBlock.REPOSITORY.resolve("docs/extending/writing-a-provider.md"))) {
      if (block.language().equals("xml file")) {
        project.write("pom.xml", withCache(block.code()));
      }
    }

    String output =
        project.maven(
            "test", "-Dtck.verbose", "-Dtck.rules=" + System.getProperty("guide.rules", RULES));

    assertThat(output).contains("PASSED 1.1a", "PASSED 3.2a", "PASSED 8.1a");
  }

  /** Adds the repositories that other outside projects download from. */
  private static String withCache(String pom) throws Exception {
    assertThat(pom).contains("<latchkey.version>" + System.getProperty("outside.version") + "<");
    String template = OutsideProject.resource("pom.xml");
    String repositories =
        template
            .substring(template.indexOf("<repositories>"), template.indexOf("<build>"))
            .replace("CACHE", Path.of(System.getProperty("outside.cache")).toUri().toString());
    return pom.replace("<build>", repositories + "<build>");
  }
}
