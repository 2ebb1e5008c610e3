package conformance;

import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the classes that flatc wrote. The declarations of the schema say only where to look. */
final class GeneratedCode {
  private final Map<String, Object> declaredRecords;
  private final Map<String, Object> declaredUnions;
  private final Map<String, String> declaredNames = new HashMap<>();
  private final Map<String, List<String>> classNames = new HashMap<>();
  private final Map<String, RecordClass> records = new HashMap<>();
  private final Map<String, Constants> enums = new HashMap<>();

  private record Constants(Map<String, Long> numbers, Map<Long, String> names) {}

  GeneratedCode(Object declarations) throws IOException {
    declaredRecords = Notation.members(Notation.members(declarations).get("records"));
    declaredUnions = Notation.members(Notation.members(declarations).get("unions"));
    Set<Object> declared = new HashSet<>(declaredRecords.keySet());
    declared.addAll(declaredUnions.keySet());
    declared.addAll(Notation.items(Notation.members(declarations).get("enums")));
    for (String className : Classes.names()) {
      // flatc can put a prefix before each package, so a class goes by the longest name it ends in.
      String name = className;
      while (!declared.contains(name) && name.contains(".")) {
        name = name.substring(name.indexOf('.') + 1);
      }
      declaredNames.put(className, name);
      classNames.computeIfAbsent(name, absent -> new ArrayList<>()).add(className);
    }
  }

  /** A table or a struct; null if the schema or the code lacks it. */
  RecordClass record(String name) {
    return records.computeIfAbsent(name, this::loadRecord);
  }

  RecordClass recordOf(Object reader) {
    String className = reader.getClass().getName();
    return record(declaredNames.getOrDefault(className, className));
  }

  /** Null for NONE, and for a tag that the union lacks. */
  Type member(Type union, String tag) {
    Object member = Notation.members(declaredUnions.get(union.name())).get(tag);
    return member == null ? null : Type.parse(member);
  }

  /** Empty if the code has no constant with that number. */
  String enumName(Type type, long number) {
    return constants(type).names().getOrDefault(number, "");
  }

  /** An enum's token becomes the constant of that name, if the code has one. */
  String resolved(Type type, String token) {
    String name = Notation.enumName(token).replace('.', '_');
    if (name.isEmpty()) {
      return token;
    }
    Map<String, Long> numbers = constants(type).numbers();
    Long number = numbers.getOrDefault(name, numbers.get(name + "_"));
    return number == null ? token : number.toString();
  }

  private RecordClass loadRecord(String name) {
    Class<?> generated = declaredRecords.containsKey(name) ? load(name) : null;
    if (generated == null) {
      return null;
    }
    Map<String, Object> declared = Notation.members(declaredRecords.get(name));
    Map<String, Type> fields = new LinkedHashMap<>();
    Notation.members(declared.get("fields"))
        .forEach((field, type) -> fields.put(field, Type.parse(type)));
    return new RecordClass(generated, fields, (String) declared.get("key"));
  }

  private Constants constants(Type type) {
    return enums.computeIfAbsent(type.name(), this::loadConstants);
  }

  private Constants loadConstants(String name) {
    Constants constants = new Constants(new HashMap<>(), new HashMap<>());
    Class<?> generated = load(name);
    for (Field field : generated == null ? new Field[0] : generated.getFields()) {
      if (Reflection.constant(field) instanceof Number number) {
        constants.numbers().put(field.getName(), number.longValue());
        constants.names().putIfAbsent(number.longValue(), field.getName());
      }
    }
    return constants;
  }

  /** A prefix counts only if it leaves no doubt. */
  private Class<?> load(String name) {
    List<String> candidates = classNames.getOrDefault(name, List.of());
    return Classes.find(candidates.size() == 1 ? candidates.get(0) : name);
  }
}
