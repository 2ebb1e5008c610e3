package main

import (
	"reflect"
	"strings"

	flatbuffers "github.com/google/flatbuffers/go"

	"runner/symbols"
)

// identify gives the file identifier that the code writes for a table, and what it says of the buffer's.
func identify(table reflect.Type, buffer []byte) (written []byte, note string) {
	hasIdentifier := beside(table, "", "BufferHasIdentifier")
	if !hasIdentifier.IsValid() {
		if !hasFinishFunctions() {
			note = "too-old"
		}
		return nil, note
	}
	builder := flatbuffers.NewBuilder(0)
	root := builder.CreateString("") // Any object will do.
	call(beside(table, "Finish", "Buffer"), reflect.ValueOf(builder), reflect.ValueOf(root))
	note = "refused"
	if call(hasIdentifier, reflect.ValueOf(buffer)).Bool() {
		note = "accepted"
	}
	return builder.FinishedBytes()[4:8], note
}

// hasFinishFunctions is the only sign of flatc 23.5 or later, which writes them for every root type.
func hasFinishFunctions() bool {
	for _, declared := range symbols.Declared {
		for name := range declared {
			if strings.HasPrefix(name, "FinishSizePrefixed") && strings.HasSuffix(name, "Buffer") {
				return true
			}
		}
	}
	return false
}
