package dev.latchkey.spring.internal.store;

import java.util.List;
import java.util.Optional;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;

/**
 * One of Boot's connection details, read by the names of its properties. Boot 3 and Boot 4 give the
 * same properties to types of different names.
 */
record Details(Object source) {
  /** Returns a property, unless it is null or this version of Boot lacks it. */
  <T> Optional<T> find(String path, Class<T> type) {
    BeanWrapper properties = new BeanWrapperImpl(source);
    return properties.isReadableProperty(path)
        ? Optional.ofNullable(type.cast(properties.getPropertyValue(path)))
        : Optional.empty();
  }

  <T> T get(String path, Class<T> type) {
    return find(path, type)
        .orElseThrow(() -> new IllegalArgumentException("the connection details have no " + path));
  }

  Optional<Details> part(String path) {
    return find(path, Object.class).map(Details::new);
  }

  List<Details> parts(String path) {
    List<?> parts = get(path, List.class);
    return parts.stream().map(Details::new).toList();
  }
}
