package conformance;

import static conformance.Reflection.call;

import conformance.RecordClass.Field;
import conformance.Type.Base;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Changes scalars in place, through the generated mutators. */
final class Mutation {
  private final GeneratedCode code;
  private final Set<String> fixed = new TreeSet<>();

  private Mutation(GeneratedCode code) {
    this.code = code;
  }

  /** Makes the changes, and gives the paths of the fields for which a program has no mutator. */
  static Set<String> apply(GeneratedCode code, Object root, Object changes) {
    Mutation mutation = new Mutation(code);
    mutation.changeRecord(root, Notation.members(changes), "");
    return mutation.fixed;
  }

  /** The prefix is the reader's path and a dot, or empty for the root. */
  private void changeRecord(Object reader, Map<String, Object> values, String prefix) {
    RecordClass record = reader == null ? null : code.recordOf(reader);
    for (String name : values.keySet()) {
      Field field = record == null ? null : record.fields.get(name);
      Object node = values.get(name);
      String path = prefix + name;
      if (field == null || (field.type().item().base() == Base.SCALAR && field.mutate() == null)) {
        fixed.add(path);
      } else if (node instanceof List<?> items) {
        for (int index = 0; index < items.size(); index++) {
          change(reader, field, items.get(index), path + "[" + index + "]", index);
        }
      } else {
        change(reader, field, node, path);
      }
    }
  }

  /** The index is empty unless the field is a list. */
  private void change(Object owner, Field field, Object node, String path, Object... index) {
    Type type = field.type().item();
    if (node.equals(Notation.NULL)) {
      return;
    }
    if (type.base() != Base.SCALAR) {
      changeRecord(Reading.get(code, owner, field, index), Notation.members(node), path + ".");
    } else {
      Class<?> parameter = field.mutate().getParameterTypes()[index.length];
      Object[] arguments = Arrays.copyOf(index, index.length + 1);
      arguments[index.length] = Notation.valueOf(code.resolved(type, (String) node), parameter);
      call(field.mutate(), owner, arguments);
    }
  }
}
