package conformance;

import static conformance.Reflection.call;

import com.google.flatbuffers.Struct;
import com.google.flatbuffers.Table;
import conformance.RecordClass.Field;
import conformance.Type.Base;

/** Reads a buffer as an engine does: through the lazy accessors. */
final class Reading {
  private final GeneratedCode code;
  private final boolean searches;
  private final StringBuilder out = new StringBuilder();

  private Reading(GeneratedCode code, boolean searches) {
    this.code = code;
    this.searches = searches;
  }

  /** The notation of what a program sees. If it `searches`, it gets each keyed row by its key. */
  static String report(GeneratedCode code, Object root, boolean searches) {
    Reading reading = new Reading(code, searches);
    reading.record(root);
    return reading.out.toString();
  }

  /** What the accessor gives. The index is empty unless the field is a list. */
  static Object get(GeneratedCode code, Object owner, Field field, Object... index) {
    Type type = field.type().item();
    if (type.base() != Base.UNION) {
      return call(field.get(), owner, index);
    }
    Type member = member(code, owner, field, index);
    // A union's accessor takes a Table to fill, so a program cannot get at a struct or a string.
    if (member == null || member.base() != Base.TABLE || code.record(member.name()) == null) {
      return null;
    }
    Table table = code.record(member.name()).newTable();
    return index.length == 0
        ? call(field.get(), owner, table)
        : call(field.get(), owner, table, index[0]);
  }

  /** What a union holds, going by its tag. Null for NONE, and for a tag that the union lacks. */
  static Type member(GeneratedCode code, Object owner, Field union, Object... index) {
    Field tag = code.recordOf(owner).fields.get(union.name() + "_type");
    return code.member(union.type().item(), call(tag.get(), owner, index).toString());
  }

  static int length(Object owner, Field list) {
    Type type = list.type();
    return type.base() == Base.ARRAY ? type.length() : (Integer) call(list.length(), owner);
  }

  private void record(Object reader) {
    RecordClass record = code.recordOf(reader);
    out.append("{ ");
    if (record != null) {
      for (Field field : record.fields.values()) {
        out.append(field.name()).append(' ');
        field(reader, field);
        out.append(' ');
      }
    }
    out.append('}');
  }

  private void field(Object owner, Field field) {
    Type type = field.type();
    if (!type.isList()) {
      boolean isAbsent = field.has() != null && !(Boolean) call(field.has(), owner);
      value(type, isAbsent ? null : get(code, owner, field));
      return;
    }
    int length = length(owner, field);
    if (field.nestedRoot() != null && length > 0) {
      value(type, call(field.nestedRoot(), owner));
      return;
    }
    out.append("[ ");
    for (int index = 0; index < length; index++) {
      Object item = get(code, owner, field, index);
      value(type.element(), searches && field.byKey() != null ? search(owner, field, item) : item);
      out.append(' ');
    }
    out.append(']');
  }

  private Object search(Object owner, Field field, Object row) {
    RecordClass record = code.recordOf(row);
    Field key = record == null ? null : record.fields.get(record.key);
    return key == null ? row : call(field.byKey(), owner, call(key.get(), row));
  }

  private void value(Type type, Object value) {
    if (value instanceof Table || value instanceof Struct) {
      record(value);
      return;
    }
    // The code is the same for long and ulong, so only the schema tells a program which it has.
    String token =
        type.isUnsignedLong() && value instanceof Long bits
            ? Long.toUnsignedString(bits)
            : Notation.spell(value);
    boolean isInteger =
        value instanceof Number && !(value instanceof Float || value instanceof Double);
    if (isInteger && type.base() == Base.SCALAR && type.name() != null) {
      token = Notation.spellEnum(token, code.enumName(type, ((Number) value).longValue()));
    }
    out.append(token);
  }
}
