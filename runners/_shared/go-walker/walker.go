package main

import (
	"fmt"
	"reflect"
	"strconv"
)

// A field is how a program gets at one field of a message, which is a pointer to a generated struct.
type field struct {
	name   string
	goType reflect.Type // What get gives and set takes.
	get    func(message reflect.Value) reflect.Value
	set    func(message, value reflect.Value)
	has    func(message reflect.Value) bool // Nil for a field without presence.
}

// A protobufRuntime tells the walker what Go's reflection cannot find in generated code.
// A message is a pointer to a generated struct.
type protobufRuntime interface {
	// fieldName is needed because the tag of a delimited field has the name of its type.
	fieldName(message any, number int) string
	// oneofWrappers gives a pointer of each type that the message's oneofs can hold.
	oneofWrappers(message any) []any
	extensions(message any) []field
	enumNumber(enum any, name string) (number int32, found bool)
}

// A walker reads and builds messages as a program does: through struct fields, getters and setters.
type walker struct {
	runtime protobufRuntime
	layouts map[reflect.Type]layout
}

type layout struct {
	fields []field
	byName map[string]*field
}

func newWalker(runtime protobufRuntime) *walker {
	return &walker{runtime, map[reflect.Type]layout{}}
}

func (w *walker) layoutOf(messageType reflect.Type) layout {
	found, isKnown := w.layouts[messageType]
	if !isKnown {
		found = layout{w.fieldsOf(messageType), map[string]*field{}}
		for i, each := range found.fields {
			found.byName[each.name] = &found.fields[i]
		}
		w.layouts[messageType] = found
	}
	return found
}

// read gives the notation of what a program sees.
func (w *walker) read(message any) []byte {
	var out report
	w.see(&out, reflect.ValueOf(message))
	return out.text
}

func (w *walker) see(out *report, value reflect.Value) {
	switch kind := value.Kind(); {
	case kind == reflect.Pointer && value.IsNil():
		out.add("null")
	case kind == reflect.Pointer:
		w.see(out, value.Elem())
	case kind == reflect.Struct:
		w.seeMessage(out, pointerTo(value))
	case kind == reflect.Map:
		out.add("<")
		for entries := value.MapRange(); entries.Next(); {
			w.see(out, entries.Key())
			w.see(out, entries.Value())
		}
		out.add(">")
	case kind == reflect.Slice && !isBytes(value.Type()):
		out.add("[")
		for i := range value.Len() {
			w.see(out, value.Index(i))
		}
		out.add("]")
	case isEnum(value.Type()):
		name := value.Interface().(fmt.Stringer).String()
		if _, err := strconv.Atoi(name); err == nil {
			name = ""
		}
		out.addEnum(value, name)
	default:
		out.addScalar(value)
	}
}

func (w *walker) seeMessage(out *report, message reflect.Value) {
	out.add("{")
	for _, each := range w.layoutOf(message.Type()).fields {
		out.add(each.name)
		value := each.get(message)
		switch {
		case each.has == nil || each.has(message):
			w.see(out, value)
		case value.Kind() == reflect.Pointer:
			out.add("null")
		default:
			out.markAbsent()
			w.see(out, value)
		}
	}
	out.add("}")
}

// build sets the fields that the message has. It fails on a value that a field cannot hold.
func (w *walker) build(message any, values []byte) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			var isMisfit bool
			if err, isMisfit = cause.(misfit); !isMisfit {
				panic(cause)
			}
		}
	}()
	w.fill(reflect.ValueOf(message), parse(values))
	return nil
}

func (w *walker) fill(message reflect.Value, values node) {
	values.expect("{", message.Type())
	fields := w.layoutOf(message.Type()).byName
	for name, value := range values.pairs {
		if found := fields[name.token]; found != nil {
			found.set(message, w.make(found.goType, value))
		}
	}
}

func (w *walker) make(goType reflect.Type, given node) reflect.Value {
	switch kind := goType.Kind(); {
	case kind == reflect.Pointer && given.isNull():
		return reflect.Zero(goType)
	case kind == reflect.Pointer:
		return pointerTo(w.make(goType.Elem(), given))
	case kind == reflect.Struct:
		message := reflect.New(goType)
		w.fill(message, given)
		return message.Elem()
	case kind == reflect.Map:
		given.expect("<", goType)
		entries := reflect.MakeMap(goType)
		for key, value := range given.pairs {
			entries.SetMapIndex(w.make(goType.Key(), key), w.make(goType.Elem(), value))
		}
		return entries
	case kind == reflect.Slice && !isBytes(goType):
		given.expect("[", goType)
		list := reflect.MakeSlice(goType, len(given.items), len(given.items))
		for i, item := range given.items {
			list.Index(i).Set(w.make(goType.Elem(), item))
		}
		return list
	case isEnum(goType):
		if number, found := w.runtime.enumNumber(reflect.Zero(goType).Interface(), given.enumName()); found {
			return reflect.ValueOf(number).Convert(goType)
		}
	}
	return given.scalar(goType)
}

func isEnum(goType reflect.Type) bool {
	return goType.Kind() == reflect.Int32 && goType.Implements(reflect.TypeFor[fmt.Stringer]())
}

// pointerTo copies only a value that has no address.
func pointerTo(value reflect.Value) reflect.Value {
	if value.CanAddr() {
		return value.Addr()
	}
	pointer := reflect.New(value.Type())
	pointer.Elem().Set(value)
	return pointer
}
