package main

import (
	"reflect"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/runtime/protoimpl"
)

// adapter is the protobufRuntime for google.golang.org/protobuf.
type adapter struct{}

// generated gives the generated struct. The runtime wraps those from before its own API.
func generated(message proto.Message) any {
	return protoimpl.X.ProtoMessageV1Of(message)
}

func (adapter) fieldName(message any, number int) string {
	fields := protoimpl.X.MessageDescriptorOf(message).Fields()
	return string(fields.ByNumber(protoreflect.FieldNumber(number)).Name())
}

func (adapter) oneofWrappers(message any) []any {
	// Code from before the runtime's own API gives them as the last result of a method.
	for _, name := range []string{"XXX_OneofWrappers", "XXX_OneofFuncs"} {
		if method := reflect.ValueOf(message).MethodByName(name); method.IsValid() {
			results := method.Call(nil)
			return results[len(results)-1].Interface().([]any)
		}
	}
	return protoimpl.X.MessageTypeOf(message).(*protoimpl.MessageInfo).OneofWrappers
}

func (adapter) enumNumber(enum any, name string) (number int32, found bool) {
	value := protoimpl.X.EnumDescriptorOf(enum).Values().ByName(protoreflect.Name(name))
	if value == nil {
		return 0, false
	}
	return int32(value.Number()), true
}

func (adapter) extensions(message any) (fields []field) {
	name := protoimpl.X.MessageDescriptorOf(message).FullName()
	protoregistry.GlobalTypes.RangeExtensionsByMessage(name, func(extension protoreflect.ExtensionType) bool {
		fields = append(fields, extensionField(extension))
		return true
	})
	return fields
}

func extensionField(extension protoreflect.ExtensionType) field {
	of := func(message reflect.Value) proto.Message { return protoimpl.X.ProtoMessageV2Of(message.Interface()) }
	result := field{
		name:   "(" + string(extension.TypeDescriptor().FullName()) + ")",
		goType: reflect.TypeOf(extension.InterfaceOf(extension.Zero())),
		get: func(message reflect.Value) reflect.Value {
			return reflect.ValueOf(proto.GetExtension(of(message), extension))
		},
		set: func(message, value reflect.Value) { proto.SetExtension(of(message), extension, value.Interface()) },
	}
	if !extension.TypeDescriptor().IsList() {
		result.has = func(message reflect.Value) bool { return proto.HasExtension(of(message), extension) }
	}
	return result
}
