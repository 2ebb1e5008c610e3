package conformance;

import static conformance.Reflection.call;

import com.google.flatbuffers.Struct;
import com.google.flatbuffers.Table;
import conformance.RecordClass.Field;
import conformance.Type.Base;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** For code without an object API: takes out through the accessors what Building puts back. */
final class Unpacking {
  /** The code has no way to get at a value. */
  static final class Unreadable extends Exception {
    Unreadable(String reason) {
      super(reason);
    }
  }

  private final GeneratedCode code;

  Unpacking(GeneratedCode code) {
    this.code = code;
  }

  /** The fields that are there, in the form of Notation.parse. */
  Map<String, Object> record(Object reader) throws Unreadable {
    Map<String, Object> values = new LinkedHashMap<>();
    RecordClass record = code.recordOf(reader);
    for (Field field : record == null ? List.<Field>of() : record.fields.values()) {
      if (field.has() == null || (Boolean) call(field.has(), reader)) {
        Object value = field.type().isList() ? list(reader, field) : item(reader, field);
        if (value != null) {
          values.put(field.name(), value);
        }
      }
    }
    return values;
  }

  private List<Object> list(Object owner, Field field) throws Unreadable {
    int length = Reading.length(owner, field);
    boolean mayBeAbsent = length == 0 && field.type().base() != Base.ARRAY;
    if (mayBeAbsent && (field.vector() == null || call(field.vector(), owner) == null)) {
      return null;
    }
    List<Object> items = new ArrayList<>();
    for (int index = 0; index < length; index++) {
      Object item = item(owner, field, index);
      if (item == null) {
        throw new Unreadable("the builder takes no empty element in " + field.name());
      }
      items.add(item);
    }
    return items;
  }

  private Object item(Object owner, Field field, Object... index) throws Unreadable {
    Object value = Reading.get(code, owner, field, index);
    if (value == null && field.type().item().base() == Base.UNION) {
      Type member = Reading.member(code, owner, field, index);
      if (member != null && member.base() != Base.TABLE) {
        throw new Unreadable("the accessor of the union " + field.name() + " takes only a table");
      }
    }
    if (value instanceof Table || value instanceof Struct) {
      return record(value);
    }
    return value == null ? null : Notation.spell(value);
  }
}
