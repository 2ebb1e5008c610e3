package conformance;

import static conformance.Reflection.call;
import static conformance.Reflection.method;

import com.google.protobuf.DescriptorProtos.FileOptions;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.ExtensionRegistry;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat.TypeRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The generated classes, found through the outer class that protoc writes for each file. */
final class Schema {
  final ExtensionRegistry extensions = ExtensionRegistry.newInstance();
  final TypeRegistry types;

  private final Map<FileDescriptor, Class<?>> outerClasses = new HashMap<>();
  private final Map<Descriptor, Message> prototypes = new HashMap<>();

  Schema(List<String> outerClassNames) throws ClassNotFoundException {
    TypeRegistry.Builder registry = TypeRegistry.newBuilder();
    for (String name : outerClassNames) {
      registry.add(add(Class.forName(name)).getMessageTypes());
    }
    List.copyOf(outerClasses.keySet()).forEach(this::addImports);
    types = registry.build();
  }

  Class<?> outerClass(FileDescriptor file) {
    return outerClasses.get(file);
  }

  /** Null if the code has no class for it. */
  Message prototype(Descriptor type) {
    return prototypes.computeIfAbsent(type, this::load);
  }

  private FileDescriptor add(Class<?> outer) {
    FileDescriptor file = (FileDescriptor) call(method(outer, "getDescriptor"), null);
    call(method(outer, "registerAllExtensions", ExtensionRegistry.class), null, extensions);
    outerClasses.put(file, outer);
    return file;
  }

  /** The code of an imported file may lie in a library, under the name that protoc gives it. */
  private void addImports(FileDescriptor file) {
    for (FileDescriptor imported : file.getDependencies()) {
      if (outerClasses.containsKey(imported)) {
        continue;
      }
      for (String suffix : List.of("OuterClass", "Proto", "")) {
        Class<?> outer = Classes.find(outerName(imported) + suffix);
        if (outer != null && isOuterClassOf(imported, outer)) {
          addImports(add(outer));
        }
      }
    }
  }

  private static boolean isOuterClassOf(FileDescriptor file, Class<?> type) {
    try {
      return call(type.getMethod("getDescriptor"), null) == file;
    } catch (NoSuchMethodException other) {
      return false;
    }
  }

  private static String outerName(FileDescriptor file) {
    FileOptions options = file.getOptions();
    String stem = file.getName().replaceAll("^.*/|[.]proto$", "").replaceAll("\\W", "_");
    return qualified(
        options.hasJavaPackage() ? options.getJavaPackage() : file.getPackage(),
        options.hasJavaOuterClassname()
            ? options.getJavaOuterClassname()
            : Accessors.camelCase(stem));
  }

  private Message load(Descriptor type) {
    Class<?> outer = outerClass(type.getFile());
    if (outer == null) {
      return null;
    }
    Class<?> found = Classes.find(outer.getName() + "$" + binaryName(type));
    if (found == null) {
      found = Classes.find(qualified(outer.getPackageName(), binaryName(type)));
    }
    return found == null ? null : (Message) call(method(found, "getDefaultInstance"), null);
  }

  private static String qualified(String javaPackage, String name) {
    return javaPackage.isEmpty() ? name : javaPackage + "." + name;
  }

  private static String binaryName(Descriptor type) {
    Descriptor parent = type.getContainingType();
    return parent == null ? type.getName() : binaryName(parent) + "$" + type.getName();
  }
}
