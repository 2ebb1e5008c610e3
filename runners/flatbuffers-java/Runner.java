package conformance;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.flatbuffers.Constants;
import com.google.flatbuffers.FlatBufferBuilder;
import conformance.Protocol.Answer;
import conformance.Protocol.Request;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Speaks the runner protocol on flatbuffers-java and flatc's generated code. */
public final class Runner {
  public static void main(String[] arguments) throws IOException {
    Protocol.serve(Runner::perform);
  }

  private static Answer perform(Request request) {
    if (!request.operation().equals("roundtrip")) {
      return Answer.skipped("no operation " + request.operation());
    }
    byte[] framing = request.argument();
    boolean sizePrefixed = framing[0] == 1;
    String identifier = new String(framing, 1, framing.length - 1, US_ASCII);
    ByteBuffer buffer = ByteBuffer.wrap(request.input());
    buffer.position(sizePrefixed ? Constants.SIZE_PREFIX_LENGTH : 0);
    FlatBufferBuilder builder = new FlatBufferBuilder();
    Integer root = Tables.repack(request.type(), buffer, builder);
    if (root == null) {
      return Answer.skipped("no table " + request.type());
    }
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
