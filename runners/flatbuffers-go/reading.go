package main

import (
	"reflect"

	flatbuffers "github.com/google/flatbuffers/go"
)

// A reader reports a buffer as an engine sees it: through the lazy accessors.
type reader struct {
	report
	searches    bool // Whether each row of a keyed vector is looked up by its key.
	forBuilders bool // Whether the report is in the form that a writer takes.
}

// record takes a pointer to a table or a struct.
func (r *reader) record(object reflect.Value) {
	if object.IsNil() {
		r.add("null")
		return
	}
	r.add("{")
	for _, each := range recordOf(object.Type().Elem()).fields {
		if !r.forBuilders || !each.isLeftOut(object) {
			r.add(each.name)
			r.field(object, each)
		}
	}
	r.add("}")
}

func (r *reader) field(object reflect.Value, f *field) {
	switch {
	case f.shape == scalarShape || f.shape == stringShape:
		r.scalar(call(f.get, object))
	case f.shape == recordShape || f.shape == unionShape:
		r.record(f.child(object))
	case f.goType == reflect.TypeFor[byte]() && f.bytes.IsValid() && !r.forBuilders:
		if data := call(f.bytes, object); data.IsNil() {
			r.add("null")
		} else {
			r.addScalar(data)
		}
	default:
		r.add("[")
		for i := range int(call(f.length, object).Int()) {
			r.element(object, f, i)
		}
		r.add("]")
	}
}

func (r *reader) element(object reflect.Value, f *field, index int) {
	switch {
	case f.shape == vectorShape:
		r.scalar(call(f.get, object, reflect.ValueOf(index)))
	case r.searches && f.byKey.IsValid() && recordOf(f.goType).key != nil:
		r.record(f.search(object, f.row(object, index)))
	default:
		r.record(f.row(object, index))
	}
}

// scalar also takes a string, which the accessors give as bytes.
func (r *reader) scalar(value reflect.Value) {
	switch kind, enum := value.Kind(), enumOf(value.Type()); {
	case (kind == reflect.Pointer || kind == reflect.Slice) && value.IsNil():
		r.add("null")
	case kind == reflect.Pointer:
		r.scalar(value.Elem())
	case kind == reflect.Slice:
		r.addHex("s:", value.Bytes())
	case enum != nil:
		r.addEnum(value, nameIn(enum.names, value))
	default:
		r.addScalar(value)
	}
}

// nothing is the nil pointer for a row or a union's member that is not there.
var nothing = reflect.ValueOf((*struct{})(nil))

// child gives a table, a struct or a union's member.
func (f *field) child(object reflect.Value) reflect.Value {
	if f.shape == recordShape {
		return call(f.get, object, reflect.Zero(reflect.PointerTo(f.goType)))
	}
	var table flatbuffers.Table
	member := memberOf(call(f.tag.get, object))
	if member == nil || !call(f.get, object, reflect.ValueOf(&table)).Bool() {
		return nothing
	}
	child := reflect.New(member.goType)
	child.Interface().(flatbuffers.FlatBuffer).Init(table.Bytes, table.Pos)
	return child
}

func (f *field) row(object reflect.Value, index int) reflect.Value {
	row := reflect.New(f.goType)
	if !call(f.get, object, row, reflect.ValueOf(index)).Bool() {
		return nothing
	}
	return row
}

// search gives the row that is found under this row's key.
func (f *field) search(object, row reflect.Value) reflect.Value {
	key := call(recordOf(f.goType).key.get, row).Convert(f.byKey.Type().In(2))
	found := reflect.New(f.goType)
	if !call(f.byKey, object, found, key).Bool() {
		return nothing
	}
	return found
}
