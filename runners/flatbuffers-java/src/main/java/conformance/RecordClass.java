package conformance;

import static conformance.Reflection.call;

import com.google.flatbuffers.Table;
import conformance.Type.Base;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The class that flatc wrote for a table or a struct. */
final class RecordClass {
  /** The generated methods of one field. All but `get` are null where the code has none. */
  record Field(
      String name,
      Type type,
      Method get,
      Method has,
      Method length,
      Method vector,
      Method byKey,
      Method nestedRoot,
      Method mutate,
      Method add,
      Method createVector,
      Method startVector) {}

  /** Those of the schema's fields that the code has. */
  final Map<String, Field> fields = new LinkedHashMap<>();

  /** Null if there is no key. */
  final String key;

  private final Class<?> generated;
  private final Map<String, Type> declared;
  private final Map<String, List<Method>> methods = new HashMap<>();
  private final Map<String, Method> functions = new HashMap<>();

  RecordClass(Class<?> generated, Map<String, Type> declared, String key) {
    this.generated = generated;
    this.declared = declared;
    this.key = key;
    for (Method method : generated.getDeclaredMethods()) {
      method.setAccessible(true); // The attribute `private` hides a class from other packages.
      String name = Names.folded(method.getName());
      methods.computeIfAbsent(name, absent -> new ArrayList<>()).add(method);
    }
    declared.forEach(this::findField);
  }

  Object root(ByteBuffer buffer) {
    return call(function("getRootAs", types -> types.length == 1), null, buffer);
  }

  /** Such as `startT` or `createT`, for the verb `start` or `create`. */
  Method function(String verb) {
    return function(verb, types -> true);
  }

  /** Null unless the code has a file identifier for this table. */
  Method hasIdentifier() {
    return find(generated.getSimpleName() + "BufferHasIdentifier", true, types -> true);
  }

  /** Null unless the code has this table as a root type. */
  Method finish() {
    return find("finish" + generated.getSimpleName() + "Buffer", true, types -> true);
  }

  Method unpack() {
    return functions.computeIfAbsent("unpack", name -> Reflection.method(generated, name));
  }

  /** Null if the code has no object API. */
  Method pack() {
    return functions.computeIfAbsent("pack", name -> find(name, true, types -> types.length == 2));
  }

  Table newTable() {
    try {
      Constructor<?> constructor = generated.getDeclaredConstructor();
      constructor.setAccessible(true);
      return (Table) constructor.newInstance();
    } catch (ReflectiveOperationException error) {
      throw new LinkageError("cannot make a " + generated.getName(), error);
    }
  }

  private Method function(String verb, Predicate<Class<?>[]> takes) {
    return functions.computeIfAbsent(
        verb, absent -> find(verb + "_" + generated.getSimpleName(), true, takes));
  }

  private void findField(String name, Type type) {
    List<Class<?>> parameters = new ArrayList<>();
    if (type.item().base() == Base.UNION) {
      parameters.add(Table.class);
    }
    if (type.isList()) {
      parameters.add(int.class);
    }
    Method get = find(name, false, types -> Arrays.asList(types).equals(parameters));
    if (get == null) {
      return;
    }
    String rootName = type.base() == Base.NESTED ? type.name().replaceFirst(".*[.]", "") : null;
    fields.put(
        name,
        new Field(
            name,
            type,
            get,
            presence(name),
            accessor(name + "_length", 0),
            accessor(name + "_vector", 0),
            accessor(name + "_by_key", 1),
            rootName == null ? null : accessor(name + "_as_" + rootName, 0),
            accessor("mutate_" + name, type.isList() ? 2 : 1),
            find("add_" + name, true, types -> types.length == 2),
            find(
                "create_" + name + "_vector",
                true,
                types -> types.length == 2 && types[1].isArray()),
            find("start_" + name + "_vector", true, types -> types.length == 2)));
  }

  /** hasX tells whether an optional scalar is there, unless it is the accessor of a field has_x. */
  private Method presence(String name) {
    Method has = accessor("has_" + name, 0);
    boolean isField =
        has != null
            && declared.keySet().stream()
                .anyMatch(other -> Names.camelCase(other).equals(has.getName()));
    return isField ? null : has;
  }

  private Method accessor(String name, int parameters) {
    return find(name, false, types -> types.length == parameters);
  }

  private Method find(String name, boolean isStatic, Predicate<Class<?>[]> takes) {
    List<Method> alike = new ArrayList<>();
    for (Method method : methods.getOrDefault(Names.folded(name), List.of())) {
      if (Modifier.isStatic(method.getModifiers()) == isStatic
          && takes.test(method.getParameterTypes())) {
        alike.add(method);
      }
    }
    return Names.closest(alike, Method::getName, alike.size() > 1 ? Names.camelCase(name) : name);
  }
}
