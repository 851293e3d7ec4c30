package dev.latchkey.spring;

import org.springframework.boot.test.autoconfigure.jdbc.JdbcTest;
import org.springframework.boot.test.autoconfigure.orm.jpa.DataJpaTest;
import org.springframework.boot.test.autoconfigure.web.servlet.WebMvcTest;

/** Base classes with the slice annotations of Boot 3. */
final class Slices {
  private Slices() {}

  @DataJpaTest
  abstract static class Jpa {}

  @JdbcTest
  abstract static class Jdbc {}

  @WebMvcTest
  abstract static class Web {}
}
