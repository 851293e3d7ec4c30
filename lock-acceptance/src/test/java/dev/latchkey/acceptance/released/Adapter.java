package dev.latchkey.acceptance.released;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Shows an object of the released version through the working tree's interface of the same name, so
 * that one check serves either as the holder. Arguments must be types of the JDK.
 */
record Adapter(Class<?> releasedType, Object released) implements InvocationHandler {
  static <T> T of(Class<T> type, Object released) {
    try {
      Class<?> releasedType = released.getClass().getClassLoader().loadClass(type.getName());
      return type.cast(
          Proxy.newProxyInstance(
              type.getClassLoader(), new Class<?>[] {type}, new Adapter(releasedType, released)));
    } catch (ClassNotFoundException e) {
      throw new AssertionError("The released version has no " + type, e);
    }
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    Class<?> owner = method.getDeclaringClass() == Object.class ? Object.class : releasedType;
    try {
      Method same = owner.getMethod(method.getName(), method.getParameterTypes());
      return adapt(same.invoke(released, arguments), method.getGenericReturnType());
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  private static Object adapt(Object value, Type type) {
    if (type instanceof ParameterizedType generic) {
      return adaptContents(value, generic.getActualTypeArguments()[0]);
    }
    Class<?> wanted = (Class<?>) type;
    if (value instanceof Enum<?> constant) {
      return Stream.of(wanted.getEnumConstants())
          .filter(same -> ((Enum<?>) same).name().equals(constant.name()))
          .findAny()
          .orElseThrow();
    }
    return wanted.getName().startsWith("dev.latchkey.") ? of(wanted, value) : value;
  }

  private static Object adaptContents(Object container, Type element) {
    if (container instanceof Optional<?> optional) {
      return optional.map(value -> adapt(value, element));
    } else if (container instanceof CompletionStage<?> stage) {
      return stage.thenApply(value -> adapt(value, element));
    } else if (container instanceof Set<?> set) {
      return set.stream().map(value -> adapt(value, element)).collect(Collectors.toSet());
    } else if (container instanceof List<?> list) {
      return list.stream().map(value -> adapt(value, element)).toList();
    }
    return ((Stream<?>) container).map(value -> adapt(value, element));
  }
}
