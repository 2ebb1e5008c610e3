// Package symbols holds what the generated packages declare, since reflection cannot list a package.
package symbols

import "reflect"

// A Symbol is a function, a variable, or a pointer to a value of a struct type.
type Symbol struct {
	Name    string
	Value   any
	Methods string // Those that were generated for a type, in their order, with spaces between them.
}

// Declared has each package's symbols, by the package's path and their names.
var Declared = map[string]map[string]Symbol{}

// Add takes the symbols of the package that declares the type of the marker.
func Add(marker any, symbols []Symbol) {
	byName := map[string]Symbol{}
	for _, each := range symbols {
		byName[each.Name] = each
	}
	Declared[reflect.TypeOf(marker).PkgPath()] = byName
}

// ImportErrors has the reason for each generated package that the runner could not import.
var ImportErrors = map[string]string{}
