package main

import (
	"fmt"
	"reflect"
	"time"
)

// A view shows a Go type that an option chose, such as time.Time, as the one that the field has without it.
type view struct {
	plain reflect.Type
	out   func(own reflect.Value) (plain reflect.Value)
	in    func(plain reflect.Value) (own reflect.Value)
}

// enumNumbers holds the values by name of each enum that a view has met.
var enumNumbers = map[reflect.Type]map[string]int32{}

func viewOfField(message any, holder reflect.StructField) view {
	goType, own := holder.Type, tag(holder.Tag.Get("protobuf"))
	var declared reflect.Type
	if own.has("customtype") {
		declared = declaredType(message, own.name())
	}
	switch {
	case !own.has("rep"):
		return viewOf(goType, own, declared)
	case goType.Kind() == reflect.Map:
		keys := viewOf(goType.Key(), tag(holder.Tag.Get("protobuf_key")), nil)
		values := viewOf(goType.Elem(), tag(holder.Tag.Get("protobuf_val"))+","+own, nil)
		return mapView(goType, keys, values)
	}
	return listView(goType, viewOf(goType.Elem(), own, declared))
}

// viewOf is for one value. `declared` is the message that a custom type stands for, if any.
func viewOf(goType reflect.Type, own tag, declared reflect.Type) view {
	switch kind := goType.Kind(); {
	case kind == reflect.Pointer:
		return pointerView(goType, viewOf(goType.Elem(), own, declared))
	case own.has("customtype") && reflect.PointerTo(goType).Implements(reflect.TypeFor[marshaler]()):
		return customView(goType, declared)
	case own.has("stdtime"):
		return between(
			func(t time.Time) timestamp { return timestamp{Seconds: t.Unix(), Nanos: int32(t.Nanosecond())} },
			func(t timestamp) time.Time { return accept(timestampFromProto(&t)) },
		)
	case own.has("stdduration"):
		return between(
			func(d time.Duration) duration { return *durationProto(d) },
			func(d duration) time.Duration { return accept(durationFromProto(&d)) },
		)
	case own.has("wktptr"):
		return wrapperView(goType)
	case kind == reflect.Uint8: // A list of these would pass for bytes.
		return numberView(goType, reflect.TypeFor[uint32]())
	case isEnum(goType) && !namesItsValues(goType, own):
		return numberView(goType, reflect.TypeFor[int32]())
	}
	return unchanged(goType)
}

// namesItsValues is false for a type whose String method the project wrote, with other words.
func namesItsValues(goType reflect.Type, own tag) bool {
	enum, _ := own.option("enum")
	numbers := protoEnumValueMap(enum)
	for _, number := range numbers {
		name := reflect.ValueOf(number).Convert(goType).Interface().(fmt.Stringer).String()
		if named, found := numbers[name]; !found || named != number {
			return false
		}
	}
	enumNumbers[goType] = numbers
	return numbers != nil
}

// declaredType is the generated type of a message field, or nil.
func declaredType(message any, fieldName string) reflect.Type {
	var file fileDescriptor
	data, path, err := embeddedFile(message)
	if err != nil || unmarshal(data, &file) != nil {
		return nil
	}
	owner := file.MessageType[path[0]]
	for _, index := range path[1:] {
		owner = owner.NestedType[index]
	}
	for _, each := range owner.Field {
		if each.GetName() == fieldName && each.TypeName != nil {
			return protoMessageType(each.GetTypeName()[1:])
		}
	}
	return nil
}

func unchanged(goType reflect.Type) view {
	same := func(value reflect.Value) reflect.Value { return value }
	return view{goType, same, same}
}

func between[Own, Plain any](out func(Own) Plain, in func(Plain) Own) view {
	return view{
		reflect.TypeFor[Plain](),
		func(own reflect.Value) reflect.Value { return reflect.ValueOf(out(own.Interface().(Own))) },
		func(plain reflect.Value) reflect.Value { return reflect.ValueOf(in(plain.Interface().(Plain))) },
	}
}

func numberView(goType, plain reflect.Type) view {
	out := func(own reflect.Value) reflect.Value { return own.Convert(plain) }
	return view{plain, out, func(value reflect.Value) reflect.Value {
		own := value.Convert(goType)
		if !out(own).Equal(value) {
			panic(misfit{fmt.Sprint(value), goType})
		}
		return own
	}}
}

// wrapperView puts a scalar back in its message, such as google.protobuf.Int32Value.
func wrapperView(goType reflect.Type) view {
	plain := reflect.StructOf([]reflect.StructField{{Name: "Value", Type: goType, Tag: `protobuf:"name=value,proto3"`}})
	out := func(own reflect.Value) reflect.Value {
		wrapper := reflect.New(plain).Elem()
		wrapper.Field(0).Set(own)
		return wrapper
	}
	return view{plain, out, func(wrapper reflect.Value) reflect.Value { return wrapper.Field(0) }}
}

// customView goes through Marshal and Unmarshal, which are all that is known of a custom type.
func customView(goType, declared reflect.Type) view {
	encode := func(value reflect.Value) []byte { return accept(pointerTo(value).Interface().(marshaler).Marshal()) }
	decode := func(data []byte) reflect.Value {
		own := reflect.New(goType)
		return accept(own, own.Interface().(unmarshaler).Unmarshal(data)).Elem()
	}
	if declared == nil {
		return view{
			reflect.TypeFor[[]byte](),
			func(own reflect.Value) reflect.Value { return reflect.ValueOf(encode(own)) },
			func(plain reflect.Value) reflect.Value { return decode(plain.Bytes()) },
		}
	}
	return view{
		declared.Elem(),
		func(own reflect.Value) reflect.Value {
			message := newMessage(declared)
			return reflect.ValueOf(accept(message, unmarshal(encode(own), message))).Elem()
		},
		func(plain reflect.Value) reflect.Value {
			return decode(accept(marshal(pointerTo(plain).Interface().(protoMessage))))
		},
	}
}

func pointerView(goType reflect.Type, target view) view {
	if target.plain == goType.Elem() {
		return unchanged(goType)
	}
	convert := func(to reflect.Type, each func(reflect.Value) reflect.Value) func(reflect.Value) reflect.Value {
		return func(pointer reflect.Value) reflect.Value {
			if pointer.IsNil() {
				return reflect.Zero(to)
			}
			return pointerTo(each(pointer.Elem()))
		}
	}
	plain := reflect.PointerTo(target.plain)
	return view{plain, convert(plain, target.out), convert(goType, target.in)}
}

func listView(goType reflect.Type, items view) view {
	if items.plain == goType.Elem() {
		return unchanged(goType)
	}
	convert := func(to reflect.Type, each func(reflect.Value) reflect.Value) func(reflect.Value) reflect.Value {
		return func(list reflect.Value) reflect.Value {
			result := reflect.Zero(to)
			for i := range list.Len() {
				result = reflect.Append(result, each(list.Index(i)))
			}
			return result
		}
	}
	plain := reflect.SliceOf(items.plain)
	return view{plain, convert(plain, items.out), convert(goType, items.in)}
}

func mapView(goType reflect.Type, keys, values view) view {
	if keys.plain == goType.Key() && values.plain == goType.Elem() {
		return unchanged(goType)
	}
	convert := func(to reflect.Type, key, value func(reflect.Value) reflect.Value) func(reflect.Value) reflect.Value {
		return func(entries reflect.Value) reflect.Value {
			result := reflect.MakeMap(to)
			for each := entries.MapRange(); each.Next(); {
				result.SetMapIndex(key(each.Key()), value(each.Value()))
			}
			return result
		}
	}
	plain := reflect.MapOf(keys.plain, values.plain)
	return view{plain, convert(plain, keys.out, values.out), convert(goType, keys.in, values.in)}
}
