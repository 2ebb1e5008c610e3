package main

import (
	"reflect"
	"strings"
)

// nothing is what get gives where a program gets no value.
var nothing = reflect.ValueOf((*struct{})(nil))

// A tag is the `protobuf` tag of a struct field, such as `bytes,1,opt,name=time,proto3,stdtime`.
type tag string

// option also finds the parts that have no value.
func (t tag) option(key string) (value string, found bool) {
	for _, part := range strings.Split(string(t), ",") {
		if name, value, _ := strings.Cut(part, "="); name == key {
			return value, true
		}
	}
	return "", false
}

func (t tag) has(key string) bool {
	_, found := t.option(key)
	return found
}

// name is the schema's. The tag of a group has that of its type.
func (t tag) name() string {
	name, _ := t.option("name")
	if t.has("group") {
		return strings.ToLower(name)
	}
	return name
}

// fieldsOf finds the public struct fields, the members of oneofs, and the extensions.
func (w *walker) fieldsOf(messageType reflect.Type) (fields []field) {
	message := reflect.New(messageType.Elem()).Interface()
	for i := range messageType.Elem().NumField() {
		switch holder := messageType.Elem().Field(i); {
		case !holder.IsExported():
		case holder.Tag.Get("protobuf_oneof") != "":
			for _, each := range w.runtime.oneofWrappers(message) {
				if wrapper := reflect.TypeOf(each); wrapper.Implements(holder.Type) {
					fields = append(fields, oneofMember(message, i, wrapper))
				}
			}
		case holder.Tag.Get("protobuf") != "":
			fields = append(fields, publicField(message, holder))
		}
	}
	return append(fields, w.runtime.extensions(message)...)
}

func publicField(message any, holder reflect.StructField) field {
	place := func(message reflect.Value) reflect.Value { return message.Elem().Field(holder.Index[0]) }
	result := field{get: place, set: func(message, value reflect.Value) { place(message).Set(value) }}
	own := tag(holder.Tag.Get("protobuf"))
	isImplicit := own.has("rep") || own.has("proto3") || own.has("customtype")
	if holder.Type.Kind() == reflect.Pointer || isBytes(holder.Type) && !isImplicit {
		result.has = func(message reflect.Value) bool { return !place(message).IsNil() }
	}
	return inPlainTypes(result, message, holder)
}

// oneofMember is present if the oneof holds its wrapper, which is what a type switch asks.
func oneofMember(message any, oneof int, wrapper reflect.Type) field {
	place := func(message reflect.Value) reflect.Value { return message.Elem().Field(oneof) }
	result := field{
		get: func(message reflect.Value) reflect.Value { return place(message).Elem().Elem().Field(0) },
		set: func(message, value reflect.Value) {
			held := reflect.New(wrapper.Elem())
			held.Elem().Field(0).Set(value)
			place(message).Set(held)
		},
		has: func(message reflect.Value) bool {
			return !place(message).IsNil() && place(message).Elem().Type() == wrapper
		},
	}
	return inPlainTypes(result, message, wrapper.Elem().Field(0))
}

// inPlainTypes completes a field whose get and set are in the holder's own type.
func inPlainTypes(raw field, message any, holder reflect.StructField) field {
	own := tag(holder.Tag.Get("protobuf"))
	seen := viewOfField(message, holder)
	whenAbsent := defaultOf(reflect.TypeOf(message), holder)
	return field{
		name:   own.name(),
		goType: seen.plain,
		get: func(message reflect.Value) reflect.Value {
			if raw.has != nil && !raw.has(message) {
				return whenAbsent(message)
			}
			return seen.out(raw.get(message))
		},
		set: func(message, value reflect.Value) { raw.set(message, seen.in(value)) },
		has: raw.has,
	}
}

// defaultOf asks a scalar's getter, unless an option has removed that.
func defaultOf(messageType reflect.Type, holder reflect.StructField) func(reflect.Value) reflect.Value {
	own, scalar := tag(holder.Tag.Get("protobuf")), holder.Type
	if scalar.Kind() == reflect.Pointer {
		scalar = scalar.Elem()
	}
	getter := methodOf(messageType, "Get"+holder.Name)
	signature := reflect.FuncOf([]reflect.Type{messageType}, []reflect.Type{scalar}, false)
	isMessage := scalar.Kind() == reflect.Struct || own.has("stdduration") || own.has("wktptr")
	if isMessage || own.has("customtype") || !getter.IsValid() || getter.Type() != signature {
		return func(reflect.Value) reflect.Value { return nothing }
	}
	seen := viewOf(scalar, own, nil)
	return func(message reflect.Value) reflect.Value { return seen.out(call(getter, message)) }
}
