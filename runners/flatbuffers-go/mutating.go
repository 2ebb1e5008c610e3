package main

import (
	"fmt"
	"reflect"
)

// mutate makes the changes through the generated mutators, and notes the paths of the fields that have none.
// The prefix is the object's path and a dot, or empty for the root.
func mutate(object reflect.Value, changes node, prefix string, fixed map[string]bool) {
	if changes.isNull() || object.IsNil() {
		return
	}
	owner := recordOf(object.Type().Elem())
	for name, change := range changes.pairs {
		path := prefix + name.token
		switch f := owner.field(name.token); {
		case f != nil && (f.shape == recordShape || f.shape == unionShape):
			mutate(f.child(object), change, path+".", fixed)
		case f != nil && f.shape == recordVectorShape:
			for i, item := range change.items {
				mutate(f.row(object, i), item, fmt.Sprintf("%s[%d].", path, i), fixed)
			}
		case f == nil || !f.mutate.IsValid():
			fixed[path] = true
		case f.shape == vectorShape:
			for i, item := range change.items {
				if !item.isNull() {
					call(f.mutate, object, reflect.ValueOf(i), scalarOf(f.goType, item))
				}
			}
		default:
			call(f.mutate, object, scalarOf(f.mutate.Type().In(1), change))
		}
	}
}
