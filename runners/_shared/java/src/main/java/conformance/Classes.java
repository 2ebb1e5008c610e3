package conformance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The classes that this build has compiled. */
final class Classes {
  private static final Path FOLDER = Path.of("classes");

  private Classes() {}

  /** The binary names, sorted. */
  static List<String> names() throws IOException {
    if (!Files.isDirectory(FOLDER)) {
      return List.of();
    }
    try (Stream<Path> files = Files.walk(FOLDER)) {
      return files
          .map(file -> FOLDER.relativize(file).toString())
          .filter(name -> name.endsWith(".class"))
          .map(name -> name.substring(0, name.lastIndexOf('.')).replace('/', '.'))
          .sorted()
          .toList();
    }
  }

  /** Null if there is no such class, here or in a library. It is not initialized yet. */
  static Class<?> find(String name) {
    try {
      return Class.forName(name, false, Classes.class.getClassLoader());
    } catch (ClassNotFoundException absent) {
      return null;
    }
  }
}
