package conformance;

import com.google.protobuf.ExtensionRegistryLite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Lists the outer classes among the compiled ones, and makes sure that the runtime loads them. */
public final class ListOuterClasses {
  private ListOuterClasses() {}

  public static void main(String[] arguments) throws IOException, ClassNotFoundException {
    List<String> outerClasses = new ArrayList<>();
    for (String name : Classes.names()) {
      if (!name.contains("$") && isOuter(Classes.find(name))) {
        try {
          outerClasses.add(Class.forName(name).getName());
        } catch (LinkageError error) {
          Throwable cause = error.getCause() == null ? error : error.getCause();
          System.out.println(name + " does not load: " + cause);
          System.exit(1);
        }
      }
    }
    Files.write(Path.of("outer-classes.txt"), outerClasses);
  }

  private static boolean isOuter(Class<?> type) {
    try {
      type.getDeclaredMethod("registerAllExtensions", ExtensionRegistryLite.class);
      return true;
    } catch (NoSuchMethodException other) {
      return false;
    }
  }
}
