package conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * Compiles a project's generated code where it lies, with the classes that it uses and no others.
 *
 * <p>The arguments are two lists of files: the code, and more code that it may use.
 */
public final class CompileShipped {
  private static final Pattern PACKAGE =
      Pattern.compile("^package\\s+([\\w.]+)\\s*;", Pattern.MULTILINE);
  private static final List<String> OPTIONS =
      List.of("-nowarn", "-proc:none", "-parameters", "-Xprefer:source", "-d", "classes");

  private CompileShipped() {}

  public static void main(String[] arguments) throws IOException {
    List<Path> code = readPaths(arguments[0]);
    Set<Path> roots = new LinkedHashSet<>();
    for (List<Path> files : List.of(code, readPaths(arguments[1]))) {
      for (Path file : files) {
        roots.add(sourceRoot(file));
      }
    }
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    DiagnosticCollector<JavaFileObject> said = new DiagnosticCollector<>();
    StandardJavaFileManager files = javac.getStandardFileManager(null, Locale.ROOT, UTF_8);
    files.setLocationFromPaths(StandardLocation.SOURCE_PATH, roots);
    Files.createDirectories(Path.of("classes"));
    var units = files.getJavaFileObjectsFromPaths(code);
    if (!javac.getTask(null, withoutModules(files), said, OPTIONS, null, units).call()) {
      said.getDiagnostics().stream()
          .filter(each -> each.getKind() == Diagnostic.Kind.ERROR)
          .forEach(CompileShipped::print);
      System.exit(1);
    }
  }

  private static List<Path> readPaths(String list) throws IOException {
    return Files.readAllLines(Path.of(list)).stream().map(Path::of).toList();
  }

  /** The file's own folder, if the folders above are not named after its package. */
  private static Path sourceRoot(Path file) throws IOException {
    Path folder = file.getParent();
    Matcher declared = PACKAGE.matcher(new String(Files.readAllBytes(file), UTF_8));
    if (declared.find()) {
      Path tail = Path.of(declared.group(1).replace('.', '/'));
      if (folder.endsWith(tail)) {
        return folder.resolve("../".repeat(tail.getNameCount())).normalize();
      }
    }
    return folder;
  }

  /** With a module-info.java in sight, javac would want all that the whole project requires. */
  private static JavaFileManager withoutModules(JavaFileManager files) {
    return new ForwardingJavaFileManager<>(files) {
      @Override
      public JavaFileObject getJavaFileForInput(
          Location location, String name, JavaFileObject.Kind kind) throws IOException {
        boolean isHidden = location == StandardLocation.SOURCE_PATH && name.equals("module-info");
        return isHidden ? null : super.getJavaFileForInput(location, name, kind);
      }
    };
  }

  private static void print(Diagnostic<? extends JavaFileObject> error) {
    JavaFileObject source = error.getSource();
    String place = source == null ? "javac" : source.getName() + ":" + error.getLineNumber();
    System.out.println(
        "shipped " + place + ": error: " + error.getMessage(Locale.ROOT).replaceAll("\\s+", " "));
  }
}
