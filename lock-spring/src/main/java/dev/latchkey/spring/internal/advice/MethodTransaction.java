package dev.latchkey.spring.internal.advice;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.annotation.TransactionManagementConfigurer;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.util.StringUtils;

/** What a method's {@code @Transactional}, or the lack of one, means for its lock. */
final class MethodTransaction {
  private final @Nullable TransactionAttribute declared;
  private final Class<?> type;
  private final BeanFactory beans;

  MethodTransaction(Method method, Class<?> type, BeanFactory beans) {
    this.declared =
        new AnnotationTransactionAttributeSource(false).getTransactionAttribute(method, type);
    this.type = type;
    this.beans = beans;
  }

  /** Returns whether the method's body always runs in a transaction that may write. */
  boolean isReadWrite() {
    return declared != null
        && !declared.isReadOnly()
        && !propagates(TransactionDefinition.PROPAGATION_SUPPORTS)
        && !propagates(TransactionDefinition.PROPAGATION_NOT_SUPPORTED)
        && !propagates(TransactionDefinition.PROPAGATION_NEVER);
  }

  /** Returns whether the method sets aside its manager's transaction, if the caller has one. */
  boolean suspendsCaller() {
    return propagates(TransactionDefinition.PROPAGATION_REQUIRES_NEW)
        || propagates(TransactionDefinition.PROPAGATION_NOT_SUPPORTED);
  }

  /** Returns whether a call made now can write in a transaction that is open on this thread. */
  boolean joinsOpen() {
    return joinsInnermost() || !joined().isEmpty();
  }

  /** Keeps a hold until the end of each open transaction in which the method can write. */
  void keepUntilCompletion(MethodHold hold) {
    // This also covers a manager that is not a bean.
    if (joinsInnermost()) {
      CallerTransaction.keepUntilCompletion(hold);
    }
    joined().forEach(transaction -> transaction.keep(hold));
  }

  /** Returns the manager that Spring picks for the method, unless there is none to pick. */
  Optional<TransactionManager> manager() {
    String named = declared == null ? null : declared.getQualifier();
    if (StringUtils.hasText(named)) {
      return Optional.of(qualified(requireNonNull(named)));
    }
    return Optional.ofNullable(AnnotationUtils.getAnnotation(type, Qualifier.class))
        .flatMap(qualifier -> ifQualified(qualifier.value()))
        .or(
            () ->
                unique(TransactionManagementConfigurer.class)
                    .map(TransactionManagementConfigurer::annotationDrivenTransactionManager))
        .or(() -> unique(TransactionManager.class));
  }

  private boolean joinsInnermost() {
    return !suspendsCaller() && CallerTransaction.isOpen();
  }

  private List<OpenTransaction> joined() {
    List<OpenTransaction> active = OpenTransaction.active();
    if (active.isEmpty() || !suspendsCaller()) {
      return active;
    }
    Optional<TransactionManager> own = manager();
    return active.stream().filter(each -> !own.equals(Optional.of(each.manager()))).toList();
  }

  private boolean propagates(int behaviour) {
    return declared != null && declared.getPropagationBehavior() == behaviour;
  }

  private Optional<TransactionManager> ifQualified(String qualifier) {
    try {
      return Optional.of(qualified(qualifier));
    } catch (NoSuchBeanDefinitionException notMeantForTransactions) {
      return Optional.empty();
    }
  }

  private TransactionManager qualified(String qualifier) {
    return BeanFactoryAnnotationUtils.qualifiedBeanOfType(
        beans, TransactionManager.class, qualifier);
  }

  private <T> Optional<T> unique(Class<T> kind) {
    return Optional.ofNullable(beans.getBeanProvider(kind).getIfUnique());
  }
}
