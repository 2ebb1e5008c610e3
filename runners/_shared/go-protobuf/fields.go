package main

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A declaration is a struct field with a `protobuf` tag.
type declaration struct {
	reflect.StructField
	name    string
	number  int
	options []string            // The parts of the tag.
	oneof   reflect.StructField // For a member of a oneof: the field of the message that holds its wrapper.
	wrapper reflect.Type
}

const hidden = "xxx_hidden_" // Starts the struct fields of the opaque API.

// fieldsOf finds the fields in the generated code. Extensions come last.
func (w *walker) fieldsOf(messageType reflect.Type) (fields []field) {
	message := reflect.New(messageType.Elem()).Interface()
	declarations := w.declarationsOf(message)
	stems := methodStems(messageType, declarations)
	for i, each := range declarations {
		switch {
		case !each.IsExported() || !each.oneof.IsExported():
			fields = append(fields, opaqueField(messageType, each, stems[i]))
		case each.wrapper != nil:
			fields = append(fields, oneofMember(messageType, each))
		default:
			fields = append(fields, publicField(messageType, each))
		}
	}
	return append(fields, w.runtime.extensions(message)...)
}

func (w *walker) declarationsOf(message any) (declarations []declaration) {
	declare := func(holder, oneof reflect.StructField, wrapper reflect.Type) {
		options := strings.Split(holder.Tag.Get("protobuf"), ",")
		number, _ := strconv.Atoi(options[1])
		name := w.runtime.fieldName(message, number)
		declarations = append(declarations, declaration{holder, name, number, options, oneof, wrapper})
	}
	structType := reflect.TypeOf(message).Elem()
	for i := range structType.NumField() {
		switch holder := structType.Field(i); {
		case holder.Tag.Get("protobuf_oneof") != "":
			for _, each := range w.runtime.oneofWrappers(message) {
				if wrapper := reflect.TypeOf(each); wrapper.Implements(holder.Type) {
					declare(wrapper.Elem().Field(0), holder, wrapper)
				}
			}
		case holder.Tag.Get("protobuf") != "":
			declare(holder, reflect.StructField{}, nil)
		}
	}
	return declarations
}

// publicField is read through its getter, which knows the default, and set by assignment.
func publicField(messageType reflect.Type, declared declaration) field {
	place := func(message reflect.Value) reflect.Value { return message.Elem().Field(declared.Index[0]) }
	result := field{name: declared.name, goType: declared.Type, get: place}
	result.set = func(message, value reflect.Value) { place(message).Set(value) }

	isPointer := declared.Type.Kind() == reflect.Pointer
	isImplicit := slices.Contains(declared.options, "proto3") && !slices.Contains(declared.options, "oneof")
	if isPointer || isBytes(declared.Type) && !isImplicit {
		result.has = func(message reflect.Value) bool { return !place(message).IsNil() }
	}
	if getter := methodOf(messageType, "Get"+declared.Name); getter.IsValid() {
		result.get = func(message reflect.Value) reflect.Value { return call(getter, message) }
	}
	return result
}

// oneofMember is present if the oneof holds its wrapper, which is what a type switch asks.
func oneofMember(messageType reflect.Type, declared declaration) field {
	place := func(message reflect.Value) reflect.Value { return message.Elem().Field(declared.oneof.Index[0]) }
	getter := methodOf(messageType, "Get"+declared.Name)
	return field{
		name:   declared.name,
		goType: declared.Type,
		get:    func(message reflect.Value) reflect.Value { return call(getter, message) },
		set: func(message, value reflect.Value) {
			wrapper := reflect.New(declared.wrapper.Elem())
			wrapper.Elem().Field(0).Set(value)
			place(message).Set(wrapper)
		},
		has: func(message reflect.Value) bool {
			held := place(message)
			return !held.IsNil() && held.Elem().Type() == declared.wrapper
		},
	}
}

// opaqueField has only methods.
func opaqueField(messageType reflect.Type, declared declaration, stem string) field {
	getter, setter := methodOf(messageType, "Get"+stem), methodOf(messageType, "Set"+stem)
	result := field{
		name:   declared.name,
		goType: setter.Type().In(1),
		get:    func(message reflect.Value) reflect.Value { return call(getter, message) },
		set:    func(message, value reflect.Value) { call(setter, message, value) },
	}
	if has := methodOf(messageType, "Has"+stem); has.IsValid() {
		result.has = func(message reflect.Value) bool { return call(has, message).Bool() }
	}
	if declared.wrapper != nil {
		oneof := plainName(declared.oneof.Name, declared.oneof.Tag.Get("protobuf_oneof"))
		if which := methodOf(messageType, "Which"+oneof); which.IsValid() {
			result.has = func(message reflect.Value) bool { return call(which, message).Int() == int64(declared.number) }
		}
	}
	return result
}

// methodStems gives what follows Get, Set and Has in the opaque API, which has its own ways around clashes:
// Build gets an underscore, and fields of one name get their numbers, some more than once.
func methodStems(messageType reflect.Type, declarations []declaration) []string {
	stems, uses := make([]string, len(declarations)), map[string]int{}
	for i, each := range declarations {
		if stems[i] = plainName(each.Name, each.name); stems[i] == "Build" {
			stems[i] += "_"
		}
		uses[stems[i]]++
	}
	for i, stem := range stems {
		for range uses[stem] - 1 {
			stems[i] += "_" + strconv.Itoa(declarations[i].number)
			if methodOf(messageType, "Set"+stems[i]).IsValid() {
				break
			}
		}
	}
	return stems
}

// plainName is a struct field's name without what the generator added to hide it or to avoid a clash.
func plainName(goName, schemaName string) string {
	schemaName = schemaName[1:] // An underscore at the start becomes an X.
	ownUnderscores := schemaName[len(strings.TrimRight(schemaName, "_")):]
	return strings.TrimRight(strings.TrimPrefix(goName, hidden), "_") + ownUnderscores
}
