package dev.latchkey.spring;

import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;
import org.springframework.boot.jdbc.test.autoconfigure.JdbcTest;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;

/** Base classes with the slice annotations of Boot 4. */
final class Slices {
  private Slices() {}

  @DataJpaTest
  abstract static class Jpa {}

  @JdbcTest
  abstract static class Jdbc {}

  @WebMvcTest
  abstract static class Web {}
}
