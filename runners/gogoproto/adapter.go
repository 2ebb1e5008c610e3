package main

import (
	"reflect"
	"strconv"
)

// adapter is the protobufRuntime for gogoproto. It has no fieldName, since the tags tell.
type adapter struct{ protobufRuntime }

// oneofWrappers are the last result of a generated method, which has another name before 1.3.
func (adapter) oneofWrappers(message any) []any {
	for _, name := range []string{"XXX_OneofWrappers", "XXX_OneofFuncs"} {
		if method := reflect.ValueOf(message).MethodByName(name); method.IsValid() {
			results := method.Call(nil)
			return results[len(results)-1].Interface().([]any)
		}
	}
	return nil
}

func (adapter) enumNumber(enum any, name string) (number int32, found bool) {
	number, found = enumNumbers[reflect.TypeOf(enum)][name]
	return number, found
}

func (adapter) extensions(message any) (fields []field) {
	if extended, ok := message.(protoMessage); ok {
		for _, each := range registeredExtensions(extended) {
			fields = append(fields, extensionField(each))
		}
	}
	return fields
}

func extensionField(extension *extensionDesc) field {
	of := func(message reflect.Value) protoMessage { return message.Interface().(protoMessage) }
	holder := reflect.StructField{
		Type: reflect.TypeOf(extension.ExtensionType),
		Tag:  reflect.StructTag("protobuf:" + strconv.Quote(extension.Tag)),
	}
	seen := viewOfField(nil, holder)
	has := func(message reflect.Value) bool { return hasExtension(of(message), extension) }
	return field{
		name:   "(" + extension.Name + ")",
		goType: seen.plain,
		get: func(message reflect.Value) reflect.Value {
			value, err := getExtension(of(message), extension)
			if err != nil && !has(message) { // It declares no default.
				return nothing
			}
			return reflect.Indirect(seen.out(reflect.ValueOf(accept(value, err))))
		},
		set: func(message, value reflect.Value) {
			accept(0, setExtension(of(message), extension, seen.in(value).Interface()))
		},
		has: has,
	}
}
