package main

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"runner/symbols"
)

func split(schemaName string) (namespace []string, shortName string) {
	parts := strings.Split(schemaName, ".")
	return parts[:len(parts)-1], parts[len(parts)-1]
}

// freshPackage is where a type is if we generated the code.
func freshPackage(schemaName string) string {
	namespace, _ := split(schemaName)
	return strings.Join(append([]string{"runner/generated"}, namespace...), "/")
}

// likeness counts the last parts of a package's path that are those of a type's namespace.
func likeness(packagePath, schemaName string) (count int) {
	folders := strings.Split(packagePath, "/")
	namespace, _ := split(schemaName)
	for count < min(len(folders), len(namespace)) &&
		folded(folders[len(folders)-1-count]) == folded(namespace[len(namespace)-1-count]) {
		count++
	}
	return count
}

func isLikelierAnother(packagePath, schemaName string) bool {
	_, shortName := split(schemaName)
	return slices.ContainsFunc(schemaNames, func(other string) bool {
		_, otherShortName := split(other)
		return otherShortName == shortName && likeness(packagePath, other) > likeness(packagePath, schemaName)
	})
}

// homes gives the packages that declare a name and fit the type best. A project puts them where it likes.
func homes(name, schemaName string) (found []string) {
	if _, isFresh := symbols.Declared[freshPackage(schemaName)][name]; isFresh {
		return []string{freshPackage(schemaName)}
	}
	best := 0
	for packagePath, declared := range symbols.Declared {
		if _, has := declared[name]; !has || isLikelierAnother(packagePath, schemaName) {
			continue
		}
		if fit := likeness(packagePath, schemaName); fit > best {
			best, found = fit, []string{packagePath}
		} else if fit == best {
			found = append(found, packagePath)
		}
	}
	slices.Sort(found)
	return found
}

// lookUp finds the symbol that has a prefix before the name of a type of the schema.
func lookUp(prefix, schemaName string) (reflect.Value, error) {
	if reason := symbols.ImportErrors[freshPackage(schemaName)]; reason != "" {
		return reflect.Value{}, fmt.Errorf("%w: its package cannot be imported: %s", errors.ErrUnsupported, reason)
	}
	_, shortName := split(schemaName)
	for _, name := range []string{prefix + shortName, prefix + shortName + "_"} { // flatc's spelling of a keyword.
		switch found := homes(name, schemaName); {
		case len(found) == 1:
			return reflect.ValueOf(symbols.Declared[found[0]][name].Value), nil
		case len(found) > 1:
			return reflect.Value{}, fmt.Errorf("%w: %s is in %s; name the folder of one",
				errors.ErrUnsupported, schemaName, strings.Join(found, " and "))
		}
	}
	return reflect.Value{}, fmt.Errorf("%w: no generated package has %s", errors.ErrUnsupported, schemaName)
}

// named is not valid if the code has no such symbol.
func named(prefix, schemaName string) reflect.Value {
	value, _ := lookUp(prefix, schemaName)
	return value
}

// beside finds a symbol that is named after a generated type, such as MonsterAddHp.
func beside(goType reflect.Type, prefix, suffix string) reflect.Value {
	return reflect.ValueOf(symbols.Declared[goType.PkgPath()][prefix+goType.Name()+suffix].Value)
}
