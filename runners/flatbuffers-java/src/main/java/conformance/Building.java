package conformance;

import static conformance.Reflection.call;

import com.google.flatbuffers.FlatBufferBuilder;
import conformance.RecordClass.Field;
import conformance.Type.Base;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Builds a buffer as a program does: through the generated start, add, end and create methods. */
final class Building {
  private final GeneratedCode code;
  private final FlatBufferBuilder builder;
  private final boolean sorts;

  /** If it `sorts`, keyed rows are given with falling keys. Otherwise they keep their order. */
  Building(GeneratedCode code, FlatBufferBuilder builder, boolean sorts) {
    this.code = code;
    this.builder = builder;
    this.sorts = sorts;
  }

  /** Gives the table's offset. Its children come first, but a struct is written in its turn. */
  int table(RecordClass table, Object node) {
    Map<String, Object> values = Notation.members(node);
    List<Field> fields = new ArrayList<>();
    Map<String, Integer> children = new HashMap<>();
    for (String name : values.keySet()) {
      Field field = table.fields.get(name);
      if (field == null) {
        continue;
      }
      fields.add(field);
      Type type = field.type();
      Object tags = type.item().base() == Base.UNION ? values.get(name + "_type") : null;
      if (type.isList()) {
        children.put(name, vector(field, Notation.items(values.get(name)), tags));
      } else if (type.base() != Base.SCALAR && type.base() != Base.STRUCT) {
        children.put(name, offset(type, values.get(name), tags));
      }
    }
    call(table.function("start"), null, builder);
    for (Field field : fields) {
      Object value = values.get(field.name());
      Object argument =
          switch (field.type().base()) {
            case SCALAR -> argument(resolved(field.type(), value), secondParameter(field.add()));
            case STRUCT -> offset(field.type(), value, null);
            default -> children.get(field.name());
          };
      call(field.add(), null, builder, argument);
    }
    return (Integer) call(table.function("end"), null, builder);
  }

  /** The tag is null unless the type is a union. */
  private int offset(Type type, Object node, Object tag) {
    return switch (type.base()) {
      case STRING -> builder.createString((String) Notation.valueOf((String) node, String.class));
      case UNION -> offset(code.member(type, Notation.number((String) tag)), node, null);
      case STRUCT -> struct(type, node);
      default -> table(record(type), node);
    };
  }

  private int vector(Field field, List<?> items, Object tags) {
    Type element = field.type().element();
    if (element.base() == Base.STRUCT) {
      // Java has no helper that sorts structs. Their keys fall, and a vector is written backwards.
      boolean isKeyed = sorts && record(element).key != null;
      call(field.startVector(), null, builder, items.size());
      for (int index = 0; index < items.size(); index++) {
        struct(element, items.get(isKeyed ? index : items.size() - 1 - index));
      }
      return builder.endVector();
    }
    Method create = field.createVector();
    if (element.base() == Base.SCALAR) {
      List<String> tokens = items.stream().map(item -> resolved(element, item)).toList();
      return (Integer) call(create, null, builder, argument(tokens, secondParameter(create)));
    }
    int[] offsets = new int[items.size()];
    for (int index = 0; index < offsets.length; index++) {
      Object tag = tags == null ? null : Notation.items(tags).get(index);
      offsets[index] = offset(element, items.get(index), tag);
    }
    if (sorts && element.base() == Base.TABLE && record(element).key != null) {
      return builder.createSortedVectorOfTables(record(element).newTable(), offsets);
    }
    return (Integer) call(create, null, builder, offsets);
  }

  private int struct(Type type, Object node) {
    Method create = record(type).function("create");
    Map<String, Object> leaves = leaves(type, node, "", "");
    Parameter[] parameters = create.getParameters();
    Object[] arguments = new Object[parameters.length];
    arguments[0] = builder;
    for (int index = 1; index < parameters.length; index++) {
      Object leaf = leafFor(parameters[index].getName(), leaves);
      arguments[index] = argument(leaf, parameters[index].getType());
    }
    return (Integer) call(create, null, arguments);
  }

  /**
   * `create` takes a struct's scalars one by one, under names such as `top_left_xPos`. For those in
   * an array, it takes an array of each.
   */
  private Map<String, Object> leaves(Type type, Object node, String prefix, String name) {
    Map<String, Object> leaves = new LinkedHashMap<>();
    if (type.base() == Base.SCALAR) {
      leaves.put(prefix + Names.camelCase(name), resolved(type, node));
    } else if (type.base() == Base.ARRAY) {
      Map<String, List<Object>> columns = new LinkedHashMap<>();
      for (Object item : Notation.items(node)) {
        leaves(type.element(), item, prefix, name)
            .forEach(
                (path, leaf) -> columns.computeIfAbsent(path, p -> new ArrayList<>()).add(leaf));
      }
      leaves.putAll(columns);
    } else {
      String inner = name.isEmpty() ? "" : prefix + name + "_";
      for (Field field : record(type).fields.values()) {
        leaves.putAll(
            leaves(field.type(), Notation.members(node).get(field.name()), inner, field.name()));
      }
    }
    return leaves;
  }

  private static Object leafFor(String parameter, Map<String, Object> leaves) {
    if (leaves.containsKey(parameter)) {
      return leaves.get(parameter);
    }
    for (String path : leaves.keySet()) {
      if (Names.folded(path).equals(Names.folded(parameter))) {
        return leaves.get(path);
      }
    }
    throw new IllegalArgumentException("the code's struct needs a value for " + parameter);
  }

  /** A token, or a list of them to any depth, as a parameter of that type. */
  private static Object argument(Object node, Class<?> type) {
    if (!(node instanceof List<?> items)) {
      return Notation.valueOf((String) node, type);
    }
    Object array = Array.newInstance(type.getComponentType(), items.size());
    for (int index = 0; index < items.size(); index++) {
      Array.set(array, index, argument(items.get(index), type.getComponentType()));
    }
    return array;
  }

  private String resolved(Type type, Object token) {
    return code.resolved(type, (String) token);
  }

  private RecordClass record(Type type) {
    RecordClass record = code.record(type.name());
    if (record == null) {
      throw new IllegalArgumentException("the code has no class for " + type.name());
    }
    return record;
  }

  private static Class<?> secondParameter(Method method) {
    return method.getParameterTypes()[1];
  }
}
