package conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Message;
import com.google.protobuf.MessageLite;
import com.google.protobuf.util.JsonFormat;
import conformance.Protocol.Answer;
import conformance.Protocol.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Speaks the runner protocol on protobuf-java. The argument is a file of outer class names. */
public final class Runner {
  private static final boolean ALWAYS_DETERMINISTIC =
      List.of(System.getenv().getOrDefault("CONFORMANCE_OPTIONS", "").split(" "))
          .contains("deterministic");

  private final Schema schema;
  private final Walker walker;

  private Runner(Schema schema) {
    this.schema = schema;
    walker = new Walker(new Declarations(schema)::of);
  }

  public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
    Schema schema = new Schema(Files.readAllLines(Path.of(arguments[0])));
    Protocol.serve(new Runner(schema)::perform);
  }

  private Answer perform(Request request) throws IOException {
    Descriptor type = schema.types.find(request.type());
    Message prototype = type == null ? null : schema.prototype(type);
    if (prototype == null) {
      return Answer.skipped("no generated class for " + request.type());
    }
    return switch (request.operation()) {
      case "build" -> {
        MessageLite message = walker.build(prototype, Notation.parse(request.input()));
        boolean deterministic = new String(request.argument(), UTF_8).equals("deterministic");
        yield Answer.done(deterministic ? encodeDeterministically(message) : encode(message));
      }
      case "descriptor" -> Answer.done(type.getFile().toProto().toByteArray());
      case "reuse" -> {
        Message.Builder builder = prototype.newBuilderForType();
        builder.mergeFrom(request.argument(), schema.extensions);
        builder.clear().mergeFrom(request.input(), schema.extensions);
        yield Answer.done(encode(builder.build()));
      }
      case "from-json" -> {
        Message.Builder builder = prototype.newBuilderForType();
        String json = new String(request.input(), UTF_8);
        JsonFormat.parser().usingTypeRegistry(schema.types).merge(json, builder);
        yield Answer.done(encode(builder.build()));
      }
      default -> performOnDecoded(prototype, request);
    };
  }

  private Answer performOnDecoded(Message prototype, Request request) throws IOException {
    Message message = decode(prototype, request.input());
    return switch (request.operation()) {
      case "roundtrip" -> Answer.done(encode(message));
      case "read" -> Answer.done(walker.report(message).getBytes(UTF_8));
      case "equal" -> {
        Message other = decode(prototype, request.argument());
        String equality = message.equals(other) ? "equal" : "unequal";
        String hash = message.hashCode() == other.hashCode() ? "same-hash" : "other-hash";
        yield Answer.done(new byte[0], equality + " " + hash);
      }
      case "deterministic" -> Answer.done(encodeDeterministically(message));
      case "merge" -> {
        Message other = decode(prototype, request.argument());
        yield Answer.done(encode(message.toBuilder().mergeFrom(other).build()));
      }
      case "clone" -> {
        Message clone = message.toBuilder().build();
        yield Answer.done(encode(clone), clone.equals(message) ? "equal" : "unequal");
      }
      case "size" -> {
        int size = message.getSerializedSize();
        yield Answer.done(encode(message), Integer.toString(size));
      }
      case "to-json" -> {
        String json = JsonFormat.printer().usingTypeRegistry(schema.types).print(message);
        yield Answer.done(json.getBytes(UTF_8));
      }
      default -> Answer.skipped("no operation " + request.operation());
    };
  }

  private Message decode(Message prototype, byte[] data) throws IOException {
    return prototype.getParserForType().parseFrom(data, schema.extensions);
  }

  private static byte[] encode(MessageLite message) throws IOException {
    return ALWAYS_DETERMINISTIC ? encodeDeterministically(message) : message.toByteArray();
  }

  private static byte[] encodeDeterministically(MessageLite message) throws IOException {
    byte[] data = new byte[message.getSerializedSize()];
    CodedOutputStream coded = CodedOutputStream.newInstance(data);
    coded.useDeterministicSerialization();
    message.writeTo(coded);
    coded.checkNoSpaceLeft();
    return data;
  }
}
