// Command runner speaks the runner protocol on the Go FlatBuffers runtime.
// It knows the tables and enums of every package that it imports.
package main

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strings"

	flatbuffers "github.com/google/flatbuffers/go"
)

// rootOf gives the root table. The argument starts with 1 if the buffer has a size prefix.
func rootOf(getRoot reflect.Value, buffer, argument []byte) reflect.Value {
	var start offset
	if argument[0] == 1 {
		start = flatbuffers.SizeUint32
	}
	return call(getRoot, reflect.ValueOf(buffer), reflect.ValueOf(start))
}

// finish goes by names, since runtimes before 2.0 cannot write a size prefix.
func finish(builder *flatbuffers.Builder, root offset, framing []byte) []byte {
	name, arguments := "Finish", []reflect.Value{reflect.ValueOf(root)}
	if framing[0] == 1 {
		name += "SizePrefixed"
	}
	if identifier := framing[1:]; len(identifier) > 0 {
		name, arguments = name+"WithFileIdentifier", append(arguments, reflect.ValueOf(identifier))
	}
	method := reflect.ValueOf(builder).MethodByName(name)
	if !method.IsValid() {
		panic(fmt.Errorf("%w: this version's Builder has no %s", errors.ErrUnsupported, name))
	}
	call(method, arguments...)
	return builder.FinishedBytes()
}

func roundtrip(root reflect.Value, size int, framing []byte) []byte {
	builder := flatbuffers.NewBuilder(size)
	unpack := root.MethodByName("UnPack")
	if !unpack.IsValid() {
		return finish(builder, rebuild(builder, root), framing)
	}
	object := call(unpack).Interface().(interface {
		Pack(*flatbuffers.Builder) offset
	})
	return finish(builder, object.Pack(builder), framing)
}

func nameEnums(questions string) (answers []byte) {
	lines := strings.NewReader(questions)
	var enum string
	var number big.Int
	for {
		if _, err := fmt.Fscan(lines, &enum, &number); err != nil {
			return answers
		}
		bits := number.Uint64()
		if number.Sign() < 0 {
			bits = uint64(number.Int64())
		}
		var name string
		if names := named("EnumNames", enum); names.IsValid() {
			name = nameIn(names, reflect.ValueOf(bits).Convert(names.Type().Key()))
		}
		answers = fmt.Appendln(answers, name)
	}
}

var rootGetters = map[string]reflect.Value{}

func rootGetter(typeName string) (getRoot reflect.Value, err error) {
	if !rootGetters[typeName].IsValid() {
		rootGetters[typeName], err = lookUp("GetRootAs", typeName)
	}
	return rootGetters[typeName], err
}

func perform(operation, typeName string, input, argument []byte) (output []byte, note string, err error) {
	// The runtime has no errors to return: it panics.
	defer func() {
		cause := recover()
		if skip, _ := cause.(error); errors.Is(skip, errors.ErrUnsupported) {
			err = skip
		} else if cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	if operation == "enum-names" {
		return nameEnums(string(argument)), "", nil
	}
	getRoot, err := rootGetter(typeName)
	if err != nil {
		return nil, "", err
	}

	switch operation {
	case "roundtrip":
		return roundtrip(rootOf(getRoot, input, argument), len(input), argument), "", nil
	case "read", "lookup":
		seen := reader{searches: operation == "lookup"}
		seen.record(rootOf(getRoot, input, argument))
		return seen.text, "", nil
	case "build":
		builder := flatbuffers.NewBuilder(0)
		root := writer{Builder: builder}.table(recordOf(getRoot.Type().Out(0).Elem()), parse(input))
		return finish(builder, root, argument), "", nil
	case "identifier":
		output, note = identify(getRoot.Type().Out(0).Elem(), input)
		return output, note, nil
	case "mutate":
		fixed := map[string]bool{}
		mutate(rootOf(getRoot, input, argument), parse(argument[1:]), "", fixed)
		return input, strings.Join(slices.Sorted(maps.Keys(fixed)), " "), nil
	default:
		return nil, "", fmt.Errorf("%w: %s", errors.ErrUnsupported, operation)
	}
}

func main() {
	serve(perform)
}
