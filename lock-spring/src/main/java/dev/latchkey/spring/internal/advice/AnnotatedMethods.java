package dev.latchkey.spring.internal.advice;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ReflectionUtils;

/** Finds the methods of a bean's class that have an annotation. */
public final class AnnotatedMethods {
  private AnnotatedMethods() {}

  /** Returns them, with those that the class inherits. */
  public static List<Method> of(Class<?> type, Class<? extends Annotation> annotation) {
    if (!AnnotationUtils.isCandidateClass(type, annotation)) {
      return List.of();
    }
    try {
      return Stream.of(
              ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS))
          .filter(method -> AnnotatedElementUtils.hasAnnotation(method, annotation))
          .toList();
    } catch (IllegalStateException missingOptionalClass) {
      // Spring cannot read, advise or schedule a class whose signatures name an absent type.
      return List.of();
    }
  }
}
