package conformance;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import com.google.protobuf.Extension;
import com.google.protobuf.Message;
import com.google.protobuf.MessageLite;
import conformance.Declaration.Shape;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Tells the walker about a message's fields, from the descriptor that its code embeds. */
final class Declarations {
  private final Schema schema;

  Declarations(Schema schema) {
    this.schema = schema;
  }

  List<Declaration> of(MessageLite message) {
    Descriptor type = ((Message) message).getDescriptorForType();
    List<FieldDescriptor> fields = new ArrayList<>(type.getFields());
    schema.extensions.getAllImmutableExtensionsByExtendedType(type.getFullName()).stream()
        .map(extension -> extension.descriptor)
        .sorted(Comparator.comparingInt(FieldDescriptor::getNumber))
        .forEach(fields::add);
    return fields.stream().map(this::declare).toList();
  }

  private Declaration declare(FieldDescriptor field) {
    boolean isMap = field.isMapField();
    boolean isGroup =
        field.getType() == FieldDescriptor.Type.GROUP
            && field.getMessageType().getName().equalsIgnoreCase(field.getName());
    OneofDescriptor oneof = isProto3Optional(field) ? null : field.getContainingOneof();
    return new Declaration(
        field.isExtension() ? "(" + field.getFullName() + ")" : field.getName(),
        isGroup ? field.getMessageType().getName() : field.getName(),
        field.getNumber(),
        isMap ? Shape.MAP : field.isRepeated() ? Shape.LIST : Shape.SINGLE,
        isMap && isUnsigned(field.getMessageType().findFieldByNumber(1)),
        isUnsigned(isMap ? field.getMessageType().findFieldByNumber(2) : field),
        oneof == null ? null : oneof.getName(),
        field.isExtension() ? constantOf(field) : null);
  }

  /** By name, since runtimes before 3.12 have no method for it. */
  private static boolean isProto3Optional(FieldDescriptor field) {
    Message declared = field.toProto();
    FieldDescriptor flag = declared.getDescriptorForType().findFieldByName("proto3_optional");
    return flag != null && (Boolean) declared.getField(flag);
  }

  private static boolean isUnsigned(FieldDescriptor field) {
    return switch (field.getType()) {
      case UINT32, UINT64, FIXED32, FIXED64 -> true;
      default -> false;
    };
  }

  private Field constantOf(FieldDescriptor extension) {
    Descriptor scope = extension.getExtensionScope();
    Class<?> owner =
        scope == null ? schema.outerClass(extension.getFile()) : schema.prototype(scope).getClass();
    for (Field field : owner.getFields()) {
      if (Reflection.constant(field) instanceof Extension<?, ?> constant
          && constant.getDescriptor() == extension) {
        return field;
      }
    }
    throw new LinkageError(owner.getName() + " has no constant for " + extension.getFullName());
  }
}
