package dev.latchkey.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.ClassUtils;

/** Runs an application that has none of the optional dependencies. */
class BareClasspathTest {
  private static final Pattern REQUIRED =
      Pattern.compile(
          "(classes|(lock-(api|spring)|spring-(boot|boot-autoconfigure|aop|beans|context|core"
              + "|expression|jcl)|commons-logging|jspecify|micrometer-(commons|observation))"
              + "-[\\d.]+jar)$");

  @Test
  void bootAloneIsEnough() throws Exception {
    List<URL> jars = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      if (REQUIRED.matcher(entry).find()
          && !entry.matches(".*lock-(micrometer|redis|zookeeper|etcd|jdbc|mongodb).*")) {
        jars.add(Path.of(entry).toUri().toURL());
      }
    }
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    try (var bare =
        new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Thread.currentThread().setContextClassLoader(bare);
      assertThat(ClassUtils.isPresent("reactor.core.publisher.Mono", bare)).isFalse();
      assertThat(ClassUtils.isPresent(Transactional.class.getName(), bare)).isFalse();

      var application =
          (Callable<?>) bare.loadClass(Application.class.getName()).getConstructor().newInstance();
      assertThat(application.call()).isEqualTo(List.of("sku:7"));
    } finally {
      Thread.currentThread().setContextClassLoader(before);
    }
  }

  @EnableAutoConfiguration
  public static class Application implements Callable<List<String>> {
    @Override
    public List<String> call() {
      try (var context =
          new SpringApplicationBuilder(Application.class, Shop.class)
              .registerShutdownHook(false)
              .run("--latchkey.url=memory:bare", "--logging.register-shutdown-hook=false")) {
        return context.getBean(Shop.class).sell(7);
      }
    }
  }

  public static class Shop {
    @Locked(name = "sku", key = "#sku")
    public List<String> sell(int sku) {
      return CurrentLock.handle().names();
    }
  }
}
