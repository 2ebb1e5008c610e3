// Command runner speaks the runner protocol on google.golang.org/protobuf.
// It knows the message types of every package that it imports.
package main

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

var program = newWalker(adapter{})

var options = strings.Fields(os.Getenv("CONFORMANCE_OPTIONS"))

func decode(data []byte, message proto.Message, merge bool) error {
	decoder := proto.UnmarshalOptions{Merge: merge}
	if slices.Contains(options, "recursion-limit") {
		// By name, since 1.28 added it. The root counts, and protoc takes 100 levels below it.
		reflect.ValueOf(&decoder).Elem().FieldByName("RecursionLimit").SetInt(101)
	}
	return decoder.Unmarshal(data, message)
}

func compare(one, other proto.Message) string {
	if proto.Equal(one, other) {
		return "equal"
	}
	return "unequal"
}

func perform(operation, typeName string, input, argument []byte) (output []byte, note string, err error) {
	messageType, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(typeName))
	if err != nil {
		return nil, "", fmt.Errorf("%w: no imported package has %s", errors.ErrUnsupported, typeName)
	}
	message := messageType.New().Interface()
	switch operation {
	case "descriptor":
		output, err = proto.Marshal(protodesc.ToFileDescriptorProto(messageType.Descriptor().ParentFile()))
		return output, "", err
	case "build":
		err = program.build(generated(message), input)
	case "from-json":
		err = protojson.Unmarshal(input, message)
	case "reuse":
		if err = decode(argument, message, false); err == nil {
			proto.Reset(message)
			err = decode(input, message, true)
		}
	default:
		err = decode(input, message, false)
	}
	if err != nil {
		return nil, "", err
	}

	encode := proto.Marshal
	if operation == "deterministic" || operation == "build" && string(argument) == "deterministic" ||
		slices.Contains(options, "deterministic") {
		encode = proto.MarshalOptions{Deterministic: true}.Marshal
	}
	switch operation {
	case "roundtrip", "deterministic", "build", "from-json", "reuse":
	case "read":
		return program.read(generated(message)), "", nil
	case "to-json":
		encode = protojson.Marshal
	case "merge", "equal":
		other := messageType.New().Interface()
		if err := decode(argument, other, false); err != nil {
			return nil, "", err
		}
		if operation == "equal" {
			return nil, compare(message, other), nil
		}
		proto.Merge(message, other)
	case "clone":
		original := message
		message = proto.Clone(original)
		note = compare(message, original)
	case "size":
		note = strconv.Itoa(proto.Size(message))
	default:
		return nil, "", fmt.Errorf("%w: %s", errors.ErrUnsupported, operation)
	}
	output, err = encode(message)
	return output, note, err
}

func main() {
	serve(perform)
}
