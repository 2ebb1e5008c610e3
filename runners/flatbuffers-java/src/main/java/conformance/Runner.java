package conformance;

import static conformance.Reflection.call;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.flatbuffers.Constants;
import com.google.flatbuffers.FlatBufferBuilder;
import conformance.Protocol.Answer;
import conformance.Protocol.Request;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;

/**
 * Speaks the runner protocol on flatbuffers-java and flatc's generated code. The argument is a file
 * of the schema's declarations.
 */
public final class Runner {
  private final GeneratedCode code;

  private Runner(GeneratedCode code) {
    this.code = code;
  }

  public static void main(String[] arguments) throws IOException {
    Object declarations = Notation.parse(Files.readAllBytes(Path.of(arguments[0])));
    Protocol.serve(new Runner(new GeneratedCode(declarations))::perform);
  }

  private Answer perform(Request request) {
    RecordClass table = code.record(request.type());
    if (table == null) {
      return Answer.skipped("no table " + request.type());
    }
    byte[] argument = request.argument();
    return switch (request.operation()) {
      case "roundtrip" -> table.pack() == null ? rebuild(table, request) : repack(table, request);
      case "read", "lookup" -> {
        boolean searches = request.operation().equals("lookup");
        yield Answer.done(Reading.report(code, root(table, request), searches).getBytes(US_ASCII));
      }
      case "build" -> {
        FlatBufferBuilder builder = new FlatBufferBuilder();
        int root = new Building(code, builder, true).table(table, Notation.parse(request.input()));
        yield finish(builder, root, argument);
      }
      case "identifier" -> identifier(table, request.input());
      case "mutate" -> {
        Object changes = Notation.parse(Arrays.copyOfRange(argument, 1, argument.length));
        Set<String> fixed =
            changes.equals(Notation.NULL)
                ? Set.of()
                : Mutation.apply(code, root(table, request), changes);
        yield Answer.done(request.input(), String.join(" ", fixed));
      }
      default -> Answer.skipped("no operation " + request.operation());
    };
  }

  private static Answer identifier(RecordClass table, byte[] input) {
    if (table.hasIdentifier() == null) {
      return Answer.done(new byte[0]);
    }
    FlatBufferBuilder builder = new FlatBufferBuilder();
    call(table.finish(), null, builder, builder.createString("")); // Any object will do as a root.
    boolean accepts = (Boolean) call(table.hasIdentifier(), null, ByteBuffer.wrap(input));
    byte[] written = Arrays.copyOfRange(builder.sizedByteArray(), 4, 8);
    return Answer.done(written, accepts ? "accepted" : "refused");
  }

  private static Answer repack(RecordClass table, Request request) {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    Object unpacked = call(table.unpack(), root(table, request));
    int root = (Integer) call(table.pack(), null, builder, unpacked);
    return finish(builder, root, request.argument());
  }

  private Answer rebuild(RecordClass table, Request request) {
    try {
      Object values = new Unpacking(code).record(root(table, request));
      FlatBufferBuilder builder = new FlatBufferBuilder();
      int root = new Building(code, builder, false).table(table, values);
      return finish(builder, root, request.argument());
    } catch (Unpacking.Unreadable error) {
      return Answer.skipped(error.getMessage());
    }
  }

  private static Object root(RecordClass table, Request request) {
    ByteBuffer buffer = ByteBuffer.wrap(request.input());
    buffer.position(request.argument()[0] == 1 ? Constants.SIZE_PREFIX_LENGTH : 0);
    return table.root(buffer);
  }

  private static Answer finish(FlatBufferBuilder builder, int root, byte[] framing) {
    boolean sizePrefixed = framing[0] == 1;
    String identifier = new String(framing, 1, framing.length - 1, US_ASCII);
    if (sizePrefixed && identifier.isEmpty()) {
      builder.finishSizePrefixed(root);
    } else if (sizePrefixed) {
      builder.finishSizePrefixed(root, identifier);
    } else if (identifier.isEmpty()) {
      builder.finish(root);
    } else {
      builder.finish(root, identifier);
    }
    return Answer.done(builder.sizedByteArray());
  }
}
