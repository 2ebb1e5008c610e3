// Command runner speaks the runner protocol on gogoproto, Cosmos's or the original.
// It knows the message types of every package that is linked in.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strconv"
)

var program = newWalker(adapter{})

func skip(reason string) error {
	return fmt.Errorf("%w: %s", errors.ErrUnsupported, reason)
}

// A refusal is the panic for a value that the runtime, or a type of the project's, will not take.
type refusal struct{ error }

func accept[T any](value T, err error) T {
	if err != nil {
		panic(refusal{err})
	}
	return value
}

// copying turns a panic into a refusal, since Merge and Clone have no other way to fail.
func copying(work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			panic(refusal{fmt.Errorf("panic: %v", cause)})
		}
	}()
	work()
}

func newMessage(messageType reflect.Type) protoMessage {
	return reflect.New(messageType.Elem()).Interface().(protoMessage)
}

func compare(one, other protoMessage) string {
	if equal(one, other) {
		return "equal"
	}
	return "unequal"
}

func perform(operation, typeName string, input, argument []byte) (output []byte, note string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			var isRefusal bool
			if err, isRefusal = cause.(refusal); !isRefusal {
				panic(cause)
			}
		}
	}()
	messageType := protoMessageType(typeName)
	if messageType == nil {
		return nil, "", skip("no imported package has " + typeName)
	}
	message := newMessage(messageType)
	switch operation {
	case "descriptor":
		output, _, err = embeddedFile(message)
		return output, "", err
	case "build":
		err = program.build(message, input)
	case "from-json":
		err = new(jsonUnmarshaler).Unmarshal(bytes.NewReader(input), message)
	case "reuse":
		if err = unmarshal(argument, message); err == nil {
			message.Reset()
			err = unmarshal(input, message)
		}
	default:
		err = unmarshal(input, message)
	}
	if err != nil {
		return nil, "", err
	}

	switch operation {
	case "roundtrip", "build", "from-json", "reuse":
	case "read":
		return program.read(message), "", nil
	case "to-json":
		text, err := new(jsonMarshaler).MarshalToString(message)
		return []byte(text), "", err
	case "merge", "equal":
		other := newMessage(messageType)
		if err := unmarshal(argument, other); err != nil {
			return nil, "", err
		}
		if operation == "equal" {
			return nil, compare(message, other), nil
		}
		copying(func() { protoMerge(message, other) })
	case "clone":
		original := message
		copying(func() { message = protoClone(original) })
		note = compare(message, original)
	case "size":
		note = strconv.Itoa(size(message))
	default:
		return nil, "", skip(operation)
	}
	output, err = marshal(message)
	return output, note, err
}

func main() {
	stdout.Reset(os.NewFile(3, "answers")) // As `run` in runner.toml arranges.
	serve(perform)
}
