package conformance;

import static conformance.Reflection.call;
import static conformance.Reflection.method;

import com.google.protobuf.ExtensionLite;
import com.google.protobuf.Internal.EnumLite;
import com.google.protobuf.MessageLite;
import conformance.Declaration.Shape;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** The generated methods through which a program reads and sets one field. */
final class Accessors {
  /** The writer is the builder's setX, addX or putX, and is given that method's arguments. */
  record Pair(Function<Object, Object> reader, BiConsumer<Object, Object[]> writer) {}

  final Declaration field;

  /** Null for a field without presence. */
  Predicate<Object> presence;

  Class<?> keyType;
  Class<?> valueType;
  Pair values;

  /** The getXValue and setXValue of an open enum; otherwise null. */
  Pair numbers;

  private Accessors(Declaration field) {
    this.field = field;
  }

  /** By name in the notation. */
  static Map<String, Accessors> of(MessageLite message, List<Declaration> fields) {
    Finder finder = new Finder(message.getClass(), message.newBuilderForType().getClass(), fields);
    Map<String, Accessors> byName = new LinkedHashMap<>();
    for (Declaration field : fields) {
      byName.put(
          field.name(), field.extension() == null ? finder.plain(field) : finder.extension(field));
    }
    return byName;
  }

  private static final class Finder {
    private final Class<?> message;
    private final Class<?> builder;
    private final Map<String, List<Method>> messageMethods;
    private final Map<String, List<Method>> builderMethods;
    private final Map<String, Shape> shapesByStem = new HashMap<>();

    Finder(Class<?> message, Class<?> builder, List<Declaration> fields) {
      this.message = message;
      this.builder = builder;
      messageMethods = declaredMethods(message);
      builderMethods = declaredMethods(builder);
      for (Declaration field : fields) {
        if (field.extension() == null) {
          shapesByStem.put(stem(field), field.shape());
        }
      }
    }

    Accessors plain(Declaration field) {
      String stem = stem(field);
      Accessors found = new Accessors(field);
      Method getOne =
          switch (field.shape()) {
            case SINGLE -> require("get" + stem, 0);
            case LIST -> require("get" + stem, 1);
            case MAP -> require("get" + stem + "OrThrow", 1);
          };
      found.valueType = getOne.getReturnType();
      found.keyType = field.shape() == Shape.MAP ? getOne.getParameterTypes()[0] : null;
      found.values = pair(field.shape(), stem, found.keyType, found.valueType);
      // Beside a closed enum `x`, getXValue may belong to a field `x_value`.
      if (EnumLite.class.isAssignableFrom(found.valueType)
          && shapesByStem.get(stem + "Value") != field.shape()
          && find(messageMethods, getterName(field.shape(), stem + "Value"), 0) != null) {
        found.numbers = pair(field.shape(), stem + "Value", found.keyType, int.class);
      }
      if (field.oneof() != null) {
        Method getCase = require("get" + camelCase(field.oneof()) + "Case", 0);
        found.presence = owner -> ((EnumLite) call(getCase, owner)).getNumber() == field.number();
      } else {
        Method has = find(messageMethods, "has" + stem, 0);
        if (has != null && has.getReturnType() == boolean.class) {
          found.presence = owner -> (Boolean) call(has, owner);
        }
      }
      return found;
    }

    Accessors extension(Declaration field) {
      Object extension = Reflection.constant(field.extension());
      boolean isList = field.shape() == Shape.LIST;
      Method has = method(message, "hasExtension", ExtensionLite.class);
      Method get = method(message, "getExtension", ExtensionLite.class);
      String verb = isList ? "add" : "set";
      Method set = method(builder, verb + "Extension", ExtensionLite.class, Object.class);
      Type type = typeArgument(field.extension().getGenericType(), 1);
      Accessors found = new Accessors(field);
      found.valueType = (Class<?>) (isList ? typeArgument(type, 0) : type);
      found.presence = isList ? null : owner -> (Boolean) call(has, owner, extension);
      found.values =
          new Pair(
              owner -> call(get, owner, extension),
              (owner, arguments) -> call(set, owner, extension, arguments[0]));
      return found;
    }

    private Pair pair(Shape shape, String stem, Class<?> key, Class<?> value) {
      Method get = require(getterName(shape, stem), 0);
      Method set =
          switch (shape) {
            case SINGLE -> method(builder, "set" + stem, value);
            case LIST -> method(builder, "add" + stem, value);
            case MAP -> method(builder, "put" + stem, key, value);
          };
      return new Pair(owner -> call(get, owner), (owner, arguments) -> call(set, owner, arguments));
    }

    /** protoc appends an underscore to a name that Java has taken, and the number to a clash. */
    private String stem(Declaration field) {
      for (String name : List.of(camelCase(field.spelling()), camelCase(field.name()))) {
        for (String suffix : List.of("", "_", "" + field.number(), "_" + field.number())) {
          if (find(builderMethods, "clear" + name + suffix, 0) != null) {
            return name + suffix;
          }
        }
      }
      throw new LinkageError(message.getName() + " has no accessors for " + field.name());
    }

    private Method require(String name, int parameters) {
      Method method = find(messageMethods, name, parameters);
      if (method == null) {
        throw new LinkageError(message.getName() + " has no method " + name);
      }
      return method;
    }
  }

  private static String getterName(Shape shape, String stem) {
    return switch (shape) {
      case SINGLE -> "get" + stem;
      case LIST -> "get" + stem + "List";
      case MAP -> "get" + stem + "Map";
    };
  }

  private static Map<String, List<Method>> declaredMethods(Class<?> owner) {
    Map<String, List<Method>> byName = new HashMap<>();
    for (Method method : owner.getDeclaredMethods()) {
      if (!method.isBridge()) {
        byName.computeIfAbsent(method.getName(), name -> new ArrayList<>()).add(method);
      }
    }
    return byName;
  }

  private static Method find(Map<String, List<Method>> methods, String name, int parameters) {
    for (Method method : methods.getOrDefault(name, List.of())) {
      if (method.getParameterCount() == parameters) {
        method.setAccessible(true);
        return method;
      }
    }
    return null;
  }

  private static Type typeArgument(Type type, int index) {
    return ((ParameterizedType) type).getActualTypeArguments()[index];
  }

  /** A word starts after an underscore, and after a digit. */
  static String camelCase(String name) {
    StringBuilder camel = new StringBuilder();
    boolean startsWord = true;
    for (char letter : name.toCharArray()) {
      if (letter != '_') {
        camel.append(startsWord ? Character.toUpperCase(letter) : letter);
      }
      startsWord = !Character.isLetter(letter);
    }
    return camel.toString();
  }
}
