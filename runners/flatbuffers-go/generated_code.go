package main

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	flatbuffers "github.com/google/flatbuffers/go"

	"runner/symbols"
)

// A record is a table or a struct.
type record struct {
	goType     reflect.Type // The struct that has the lazy accessors.
	isStruct   bool
	fields     []*field
	byName     map[string]*field
	key        *field
	start, end reflect.Value // Of a table.
	keyCompare reflect.Value // Of a table with a key.
	create     reflect.Value // Of a struct.
}

// A shape says how an accessor is called.
type shape int

const (
	scalarShape       shape = iota // func() T, or *T if it is optional
	stringShape                    // func() []byte
	recordShape                    // func(*T) *T
	unionShape                     // func(*flatbuffers.Table) bool
	vectorShape                    // func(int) T, of scalars or strings
	recordVectorShape              // func(*T, int) bool
)

// A field has the methods and functions that were generated for it. The others are not valid.
type field struct {
	name   string
	shape  shape
	goType reflect.Type         // The T of its shape.
	tag    *field               // Of a union.
	slot   flatbuffers.VOffsetT // Of a vector, once it is needed.

	get, length, bytes, byKey, mutate, add, startVector reflect.Value
}

var records = map[reflect.Type]*record{}

var keysByType = func() map[reflect.Type]string {
	found := map[reflect.Type]string{}
	for name, key := range keys {
		if pointer := named("", name); pointer.IsValid() {
			found[pointer.Type().Elem()] = key
		}
	}
	return found
}()

func recordOf(goType reflect.Type) *record {
	if known := records[goType]; known != nil {
		return known
	}
	r := &record{
		goType:     goType,
		isStruct:   goType.Field(0).Type == reflect.TypeFor[flatbuffers.Struct](),
		byName:     map[string]*field{},
		start:      beside(goType, "", "Start"),
		end:        beside(goType, "", "End"),
		keyCompare: beside(goType, "", "KeyCompare"),
		create:     beside(goType, "Create", ""),
	}
	for _, goName := range r.accessors() {
		each := newField(goType, schemaNameOf(goType, goName), goName)
		if each.shape == unionShape { // Its tag comes just before it.
			each.tag = r.fields[len(r.fields)-1]
			each.tag.name = each.name + "_type"
		}
		r.fields = append(r.fields, each)
	}
	for _, each := range r.fields {
		r.byName[each.name] = each
	}
	if key, hasKey := keysByType[goType]; hasKey {
		r.key = r.field(key)
	}
	records[goType] = r
	return r
}

// accessors names the method that reads each field, in the schema's order.
func (r *record) accessors() []string {
	declared, isKnown := symbols.Declared[r.goType.PkgPath()][r.goType.Name()]
	if !isKnown {
		panic(fmt.Errorf("%w: %v is in another module", errors.ErrUnsupported, r.goType))
	}
	methods := strings.Fields(declared.Methods)
	return slices.DeleteFunc(slices.Clone(methods), func(name string) bool {
		if !r.isStruct {
			return !beside(r.goType, "", "Add"+name).IsValid()
		}
		mutated, isMutator := strings.CutPrefix(name, "Mutate")
		return isMutator && slices.Contains(methods, mutated) ||
			slices.Contains([]string{"Init", "Table", "UnPack", "UnPackTo"}, name)
	})
}

// schemaNameOf is exact if the object API has tags.
func schemaNameOf(owner reflect.Type, goName string) string {
	if object := beside(owner, "", "T"); object.Kind() == reflect.Pointer {
		if holder, _ := object.Type().Elem().FieldByName(goName); holder.Tag.Get("json") != "" {
			return holder.Tag.Get("json")
		}
	}
	return strings.ToLower(wordStart.ReplaceAllString(goName, "_$0"))
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

// field is nil if the code lacks it.
func (r *record) field(name string) *field {
	if found := r.byName[name]; found != nil {
		return found
	}
	for _, each := range r.fields {
		if folded(each.name) == folded(name) {
			return each
		}
	}
	return nil
}

func folded(name string) string {
	return strings.ToLower(strings.ReplaceAll(name, "_", ""))
}

func newField(owner reflect.Type, name, goName string) *field {
	pointer := reflect.PointerTo(owner)
	f := &field{
		name:        name,
		get:         methodOf(pointer, goName),
		length:      methodOf(pointer, goName+"Length"),
		bytes:       methodOf(pointer, goName+"Bytes"),
		mutate:      methodOf(pointer, "Mutate"+goName),
		add:         beside(owner, "", "Add"+goName),
		startVector: beside(owner, "", "Start"+goName+"Vector"),
	}
	signature := f.get.Type()
	f.goType = signature.Out(0)
	switch {
	case signature.NumIn() == 1 && isBytes(f.goType):
		f.shape = stringShape
	case signature.NumIn() == 1:
		f.shape = scalarShape
	case signature.NumIn() == 3:
		f.shape, f.goType = recordVectorShape, signature.In(1).Elem()
	case signature.In(1).Kind() == reflect.Int:
		f.shape = vectorShape
	case f.goType.Kind() == reflect.Bool:
		f.shape = unionShape
	default:
		f.shape, f.goType = recordShape, f.goType.Elem()
	}
	if hasKeyCompare(f) {
		f.byKey = methodOf(pointer, goName+"ByKey")
	}
	return f
}

func hasKeyCompare(f *field) bool {
	return f.shape == recordVectorShape && beside(f.goType, "", "KeyCompare").Kind() == reflect.Func
}

var members = map[any]*record{}

// memberOf gives the table that a union's tag stands for, or nil.
func memberOf(tag reflect.Value) *record {
	member, isKnown := members[tag.Interface()]
	if isKnown {
		return member
	}
	if table := memberTable(tag); table.IsValid() {
		member = recordOf(table.Type().Elem())
	}
	members[tag.Interface()] = member
	return member
}

// memberTable asks the tag's UnPack. Without the object API it goes by the tag's name, as a program's switch does.
func memberTable(tag reflect.Value) (table reflect.Value) {
	if unpack := methodOf(tag.Type(), "UnPack"); unpack.IsValid() {
		empty := flatbuffers.Table{Bytes: []byte{4, 0, 4, 0, 4, 0, 0, 0}, Pos: 4}
		if union := call(unpack, tag, reflect.ValueOf(empty)); !union.IsNil() {
			object := union.Elem().FieldByName("Value").Elem().Type().Elem()
			return reflect.ValueOf(symbols.Declared[object.PkgPath()][strings.TrimSuffix(object.Name(), "T")].Value)
		}
		return table
	}
	for union, tables := range unionMembers {
		if names := named("EnumNames", union); names.IsValid() && names.Type().Key() == tag.Type() {
			name := nameIn(names, tag)
			return named("", cmp.Or(tables[name], tables[strings.TrimSuffix(name, "_")]))
		}
	}
	return table
}

// An enum has the generated maps between its numbers and its names.
type enum struct {
	names, numbers reflect.Value
}

var enums = map[reflect.Type]*enum{}

// enumOf is nil for a plain scalar.
func enumOf(goType reflect.Type) *enum {
	if goType.PkgPath() == "" {
		return nil
	}
	if enums[goType] == nil {
		enums[goType] = &enum{beside(goType, "EnumNames", ""), beside(goType, "EnumValues", "")}
	}
	return enums[goType]
}

func nameIn(names, number reflect.Value) string {
	if name := names.MapIndex(number); name.IsValid() {
		return name.String()
	}
	return ""
}

// scalarOf takes an enum by its name, if the code has that name.
func scalarOf(goType reflect.Type, given node) reflect.Value {
	if enum := enumOf(goType); enum != nil {
		if number := enum.numbers.MapIndex(reflect.ValueOf(given.enumName())); number.IsValid() {
			return number
		}
	}
	return given.scalar(goType)
}
