package main

import (
	"reflect"

	flatbuffers "github.com/google/flatbuffers/go"
)

// rebuild is the round trip of code without an object API: it reads through the accessors, and builds that again.
func rebuild(builder *flatbuffers.Builder, root reflect.Value) offset {
	seen := reader{forBuilders: true}
	seen.record(root)
	return writer{Builder: builder, keepsOrder: true}.table(recordOf(root.Type().Elem()), parse(seen.text))
}

// isLeftOut says whether a program that copies the table passes over a field, or a union's tag.
func (f *field) isLeftOut(object reflect.Value) bool {
	owner := recordOf(object.Type().Elem())
	switch f.shape {
	case vectorShape, recordVectorShape:
		table := object.Interface().(flatbuffers.FlatBuffer).Table()
		return table.Offset(owner.slotOf(f)) == 0
	case scalarShape:
		for _, union := range owner.fields {
			if union.tag == f {
				return union.child(object).IsNil()
			}
		}
	}
	return false
}

// slotOf sees where the builder puts a vector, since the accessors do not tell an absent one from an empty one.
func (r *record) slotOf(vector *field) flatbuffers.VOffsetT {
	if vector.slot == 0 {
		w := writer{Builder: flatbuffers.NewBuilder(0)}
		w.Finish(w.table(r, node{"{", []node{{token: vector.name}, {token: "["}}}))
		table := flatbuffers.Table{Bytes: w.FinishedBytes(), Pos: flatbuffers.GetUOffsetT(w.FinishedBytes())}
		for table.Offset(vector.slot+4) == 0 { // A vtable starts with two sizes.
			vector.slot += flatbuffers.SizeVOffsetT
		}
		vector.slot += 4
	}
	return vector.slot
}
