// Command runner speaks the runner protocol through the methods that vtprotobuf generates.
// It knows the message types of every package that it imports.
package main

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

var program = newWalker(adapter{})

var isStrict = slices.Contains(strings.Fields(os.Getenv("CONFORMANCE_OPTIONS")), "strict")

// needs names the method without which an operation would not test vtprotobuf. `features=` can leave any out.
var needs = map[string]string{"clone": "CloneVT", "equal": "EqualVT", "size": "SizeVT"}

func method(message proto.Message, name string) reflect.Value {
	return reflect.ValueOf(message).MethodByName(name)
}

func lacking(message proto.Message, operation string) string {
	switch has := func(name string) bool { return method(message, name).IsValid() }; {
	case !slices.ContainsFunc([]string{"UnmarshalVT", "SizeVT", "CloneVT", "EqualVT", "ResetVT"}, has):
		return "methods from vtprotobuf"
	case isStrict && !has("MarshalVTStrict"):
		return "MarshalVTStrict"
	case needs[operation] != "" && !has(needs[operation]):
		return needs[operation]
	}
	return ""
}

// decode and encode fall back on the standard runtime, as a program must.
func decode(data []byte, message proto.Message) error {
	if fast, ok := message.(interface{ UnmarshalVT([]byte) error }); ok {
		return fast.UnmarshalVT(data)
	}
	return proto.UnmarshalOptions{Merge: true}.Unmarshal(data, message)
}

func encode(message proto.Message) ([]byte, error) {
	if fast, ok := message.(interface{ MarshalVT() ([]byte, error) }); ok && !isStrict {
		return fast.MarshalVT()
	}
	if strict, ok := message.(interface{ MarshalVTStrict() ([]byte, error) }); ok {
		return strict.MarshalVTStrict()
	}
	return proto.Marshal(message)
}

func compare(one, other proto.Message) string {
	equal := method(one, "EqualVT")
	if equal.IsValid() && call(equal, reflect.ValueOf(other)).Bool() || !equal.IsValid() && proto.Equal(one, other) {
		return "equal"
	}
	return "unequal"
}

// reuse does what ReturnToVTPool and FromVTPool do to a message that the pool hands out again.
func reuse(message proto.Message, before, input []byte) error {
	if err := decode(before, message); err != nil {
		return err
	}
	if pooled, ok := message.(interface{ ResetVT() }); ok {
		pooled.ResetVT()
		// Its children are now in their pools. Two collections empty those, so that no later case gets one.
		defer runtime.GC()
		defer runtime.GC()
	} else {
		proto.Reset(message)
	}
	return decode(input, message)
}

func perform(operation, typeName string, input, argument []byte) (output []byte, note string, err error) {
	messageType, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(typeName))
	if err != nil {
		return nil, "", fmt.Errorf("%w: no imported package has %s", errors.ErrUnsupported, typeName)
	}
	message := messageType.New().Interface()
	if name := lacking(message, operation); name != "" {
		return nil, "", fmt.Errorf("%w: %s was generated without %s", errors.ErrUnsupported, typeName, name)
	}
	switch operation {
	case "build":
		err = program.build(message, input)
	case "reuse":
		err = reuse(message, argument, input)
	default:
		err = decode(input, message)
	}
	if err != nil {
		return nil, "", err
	}

	switch operation {
	case "roundtrip", "build", "reuse":
	case "read":
		return program.read(message), "", nil
	case "equal":
		other := messageType.New().Interface()
		if err := decode(argument, other); err != nil {
			return nil, "", err
		}
		return nil, compare(message, other), nil
	case "clone":
		original := message
		message = call(method(original, "CloneVT")).Interface().(proto.Message)
		note = compare(message, original)
	case "size":
		note = strconv.FormatInt(call(method(message, "SizeVT")).Int(), 10)
	default:
		return nil, "", fmt.Errorf("%w: %s", errors.ErrUnsupported, operation)
	}
	output, err = encode(message)
	return output, note, err
}

func main() {
	runtime.GOMAXPROCS(1) // A pool has a part for each processor, so with several its order is left to chance.
	serve(perform)
}
