package main

import (
	"reflect"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
)

type offset = flatbuffers.UOffsetT

// A writer builds a buffer as a program does: through the generated Start, Add, End and Create functions.
type writer struct {
	*flatbuffers.Builder
	keepsOrder bool // Whether the rows of keyed vectors stay as they are given.
}

// call passes the builder first, as every generated function wants it.
func (w writer) call(function reflect.Value, arguments ...reflect.Value) reflect.Value {
	return call(function, append([]reflect.Value{reflect.ValueOf(w.Builder)}, arguments...)...)
}

// table writes the children first, but a struct in its turn.
func (w writer) table(r *record, values node) offset {
	values.expect("{", r.goType)
	given := r.given(values)
	children := map[*field]offset{}
	for name, value := range values.pairs {
		switch f := r.field(name.token); {
		case f == nil || value.isNull():
		case f.shape == stringShape:
			children[f] = w.string(value)
		case f.shape == vectorShape || f.shape == recordVectorShape:
			children[f] = w.vector(f, value)
		case f.shape == recordShape && !recordOf(f.goType).isStruct:
			children[f] = w.table(recordOf(f.goType), value)
		case f.shape == unionShape:
			member := memberOf(scalarOf(f.tag.goType, given[f.tag]))
			if member == nil {
				panic(misfit{given[f.tag].token, f.tag.goType})
			}
			children[f] = w.table(member, value)
		}
	}

	w.call(r.start)
	for name, value := range values.pairs {
		switch f := r.field(name.token); {
		case f == nil || value.isNull():
		case f.shape == scalarShape:
			w.call(f.add, scalarOf(f.add.Type().In(1), value))
		case f.shape == recordShape && recordOf(f.goType).isStruct:
			w.call(f.add, w.structure(recordOf(f.goType), value))
		default:
			w.call(f.add, reflect.ValueOf(children[f]))
		}
	}
	return w.call(r.end).Interface().(offset)
}

func (r *record) given(values node) map[*field]node {
	given := map[*field]node{}
	for name, value := range values.pairs {
		given[r.field(name.token)] = value
	}
	return given
}

func (w writer) string(value node) offset {
	return w.CreateString(value.scalar(reflect.TypeFor[string]()).String())
}

func (w writer) structure(r *record, values node) reflect.Value {
	return w.call(r.create, r.leaves(values)...)
}

// leaves gives a struct's scalars one by one, as its Create function takes them.
func (r *record) leaves(values node) (leaves []reflect.Value) {
	given := r.given(values)
	for _, f := range r.fields {
		switch value, isGiven := given[f]; {
		case f.shape == recordShape:
			leaves = append(leaves, recordOf(f.goType).leaves(value)...)
		case isGiven:
			leaves = append(leaves, scalarOf(f.goType, value))
		default:
			leaves = append(leaves, reflect.Zero(f.goType))
		}
	}
	return leaves
}

func (w writer) vector(f *field, list node) offset {
	list.expect("[", f.get.Type())
	items := list.items
	if f.shape == vectorShape && !isBytes(f.goType) {
		return w.backwards(f, len(items), func(i int) { w.prepend(scalarOf(f.goType, items[i])) })
	}

	write := w.string
	if f.shape == recordVectorShape {
		row := recordOf(f.goType)
		// Keys are given falling, and only tables have a helper that sorts them.
		if row.key != nil && !hasKeyCompare(f) && !w.keepsOrder {
			slices.Reverse(items)
		}
		if row.isStruct {
			return w.backwards(f, len(items), func(i int) { w.structure(row, items[i]) })
		}
		write = func(item node) offset { return w.table(row, item) }
	}
	offsets := make([]offset, len(items))
	for i, item := range items {
		offsets[i] = write(item)
	}
	if hasKeyCompare(f) && !w.keepsOrder {
		return sortedVector(w.Builder, offsets, recordOf(f.goType).keyCompare)
	}
	return w.backwards(f, len(items), func(i int) { w.PrependUOffsetT(offsets[i]) })
}

// sortedVector goes by reflection, so that the runner also compiles with a runtime from before the helper.
func sortedVector(builder *flatbuffers.Builder, rows []offset, keyCompare reflect.Value) offset {
	helper := reflect.ValueOf(builder).MethodByName("CreateVectorOfSortedTables")
	return call(helper, reflect.ValueOf(rows), keyCompare).Interface().(offset)
}

func (w writer) backwards(f *field, count int, prepend func(index int)) offset {
	w.call(f.startVector, reflect.ValueOf(count))
	for i := count - 1; i >= 0; i-- {
		prepend(i)
	}
	return w.EndVector(count)
}

func (w writer) prepend(scalar reflect.Value) {
	switch scalar.Kind() {
	case reflect.Bool:
		w.PrependBool(scalar.Bool())
	case reflect.Int8:
		w.PrependInt8(int8(scalar.Int()))
	case reflect.Int16:
		w.PrependInt16(int16(scalar.Int()))
	case reflect.Int32:
		w.PrependInt32(int32(scalar.Int()))
	case reflect.Int64:
		w.PrependInt64(scalar.Int())
	case reflect.Uint8:
		w.PrependByte(byte(scalar.Uint()))
	case reflect.Uint16:
		w.PrependUint16(uint16(scalar.Uint()))
	case reflect.Uint32:
		w.PrependUint32(uint32(scalar.Uint()))
	case reflect.Uint64:
		w.PrependUint64(scalar.Uint())
	case reflect.Float32:
		w.PrependFloat32(scalar.Interface().(float32))
	case reflect.Float64:
		w.PrependFloat64(scalar.Float())
	}
}
