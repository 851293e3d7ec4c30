package dev.latchkey.spring.internal.advice;

import dev.latchkey.spi.Printable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.context.expression.MethodBasedEvaluationContext;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ParameterNameDiscoverer;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * One SpEL key, checked against its method. SpEL reads an unknown variable as null, so a misspelt
 * {@code 'sku:' + #skuu} would otherwise quietly put every item behind one lock.
 */
final class KeyExpression {
  private static final SpelExpressionParser PARSER = new SpelExpressionParser();
  private static final ParameterNameDiscoverer PARAMETERS = new DefaultParameterNameDiscoverer();

  private final String source;
  private final Method method;
  private final BeanFactory beans;
  private final SpelExpression expression;
  private final Map<String, Class<?>> variables = new LinkedHashMap<>();

  KeyExpression(String source, Method method, BeanFactory beans) {
    this.source = source;
    this.method = method;
    this.beans = beans;
    if (source.isBlank()) {
      throw new IllegalArgumentException("a key must not be blank");
    }
    try {
      expression = PARSER.parseRaw(source);
    } catch (ParseException | IllegalStateException e) {
      throw refusal("is not SpEL: " + e.getMessage());
    }
    String[] names = PARAMETERS.getParameterNames(method);
    for (int i = 0; i < CoroutineMethods.declaredParameterCount(method); i++) {
      Class<?> type = method.getParameterTypes()[i];
      if (names != null) {
        variables.put("#" + names[i], type);
      }
      variables.put("#p" + i, type);
      variables.put("#a" + i, type);
    }
    check(expression.getAST(), false);
    Class<?> whole = variables.get(expression.toStringAST());
    if (whole != null
        && isExact(whole)
        && !isCollectionParameter()
        && !LockNames.hasOwnText(whole)) {
      throw refusal("is unfit: " + LockNames.withoutText(whole));
    }
  }

  @Nullable Object evaluate(@Nullable Object[] arguments) {
    var context = new MethodBasedEvaluationContext(method, method, arguments, PARAMETERS);
    context.setBeanResolver(new BeanFactoryResolver(beans));
    return expression.getValue(context);
  }

  boolean isCollectionParameter() {
    Class<?> type = variables.get(expression.toStringAST());
    return type != null && LockNames.isCollection(type);
  }

  @Override
  public String toString() {
    return Printable.quote(source);
  }

  /** Checks a node and its children. A bare word is a member of the receiver, if there is one. */
  private void check(SpelNode node, boolean hasReceiver) {
    String text = node.toStringAST();
    if (node instanceof VariableReference
        && !variables.containsKey(text)
        && !text.equals("#this")) {
      throw refusal("uses " + text + ", which is not among " + variables.keySet() + namesHint());
    }
    if (node instanceof BeanReference && !beans.containsBean(text.replaceAll("^@|'", ""))) {
      throw refusal("uses " + text + ", but there is no such bean");
    }
    if (!hasReceiver
        && (node instanceof PropertyOrFieldReference || node instanceof MethodReference)) {
      throw refusal("has the bare word " + text + "; write #parameter, or 'text' in quotes");
    }
    boolean chain = node instanceof CompoundExpression;
    if (chain && node.getChild(1) instanceof PropertyOrFieldReference property) {
      checkProperty(variables.get(node.getChild(0).toStringAST()), property.getName());
    }
    boolean givesReceiver =
        node instanceof Projection
            || node instanceof Selection
            || node instanceof Indexer
            || node instanceof InlineMap;
    for (int i = 0; i < node.getChildCount(); i++) {
      check(node.getChild(i), hasReceiver || givesReceiver || (chain && i > 0));
    }
  }

  private void checkProperty(@Nullable Class<?> type, String name) {
    // Spring 7 reads a property of an Optional from the value inside.
    if (type != null
        && isExact(type)
        && type != Optional.class
        && !type.isArray()
        && BeanUtils.getPropertyDescriptor(type, name) == null
        && !ClassUtils.hasMethod(type, name)
        && ReflectionUtils.findField(type, name) == null) {
      throw refusal("reads " + name + ", which " + type.getTypeName() + " does not have");
    }
  }

  /** Of any other type, the argument may be a subclass that has more. */
  private static boolean isExact(Class<?> type) {
    return !type.isPrimitive() && Modifier.isFinal(type.getModifiers());
  }

  private String namesHint() {
    return PARAMETERS.getParameterNames(method) == null
        ? "; compile with -parameters to use parameters by name"
        : "";
  }

  private IllegalArgumentException refusal(String problem) {
    return new IllegalArgumentException("the key " + this + " " + problem);
  }
}
