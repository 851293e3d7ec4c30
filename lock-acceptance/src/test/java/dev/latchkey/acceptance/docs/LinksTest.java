package dev.latchkey.acceptance.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every relative link of the manual leads to a file, and to a heading if it names one. */
class LinksTest {
  private static final Pattern LINK =
      Pattern.compile("]\\((?!\\w+:)([^)#\\s]*)(?:#([^)\\s]+))?\\)");
  private static final Pattern CODE = Pattern.compile("(?s)```.*?```");
  private static final Pattern ANCHOR = Pattern.compile("(?m)^#+ (.+)$|<a id=\"([^\"]+)\"");

  static List<Path> pages() throws IOException {
    try (Stream<Path> files = Files.walk(CodeBlock.REPOSITORY, 4)) {
      return files
          .filter(file -> file.toString().endsWith(".md"))
          .map(CodeBlock.REPOSITORY::relativize)
          .filter(page -> !page.toString().contains("/target/"))
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void linksLeadSomewhere(Path name) throws IOException {
    Path page = CodeBlock.REPOSITORY.resolve(name);
    for (MatchResult link : LINK.matcher(prose(page)).results().toList()) {
      Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
      assertThat(target).as("A link of %s", name).exists();
      if (link.group(2) != null) {
        assertThat(anchorsOf(target)).as("%s links to %s", name, target).contains(link.group(2));
      }
    }
  }

  private static Stream<String> anchorsOf(Path page) throws IOException {
    return ANCHOR
        .matcher(prose(page))
        .results()
        .map(found -> found.group(2) != null ? found.group(2) : slug(found.group(1)));
  }

  private static String slug(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N} _-]", "").replace(' ', '-');
  }

  private static String prose(Path page) throws IOException {
    return CODE.matcher(Files.readString(page)).replaceAll("");
  }
}
