// Command runner speaks the runner protocol on the Go FlatBuffers runtime.
// The tables and enums that it knows are listed in schema.go.
package main

import (
	"errors"
	"fmt"
	"math/big"
	"strings"

	flatbuffers "github.com/google/flatbuffers/go"
)

// A repacker unpacks the root table of a buffer and packs it into the builder.
type repacker func(builder *flatbuffers.Builder, buffer []byte) flatbuffers.UOffsetT

// A namer takes a negative number in two's complement.
type namer func(number uint64) string

func roundtrip(repack repacker, input, framing []byte) []byte {
	sizePrefixed, identifier := framing[0] == 1, framing[1:]
	if sizePrefixed {
		input = input[flatbuffers.SizeUint32:]
	}
	builder := flatbuffers.NewBuilder(len(input))
	root := repack(builder, input)
	switch {
	case sizePrefixed && len(identifier) > 0:
		builder.FinishSizePrefixedWithFileIdentifier(root, identifier)
	case sizePrefixed:
		builder.FinishSizePrefixed(root)
	case len(identifier) > 0:
		builder.FinishWithFileIdentifier(root, identifier)
	default:
		builder.Finish(root)
	}
	return builder.FinishedBytes()
}

func nameEnums(questions string) (names []byte) {
	lines := strings.NewReader(questions)
	var enum string
	var number big.Int
	for {
		if _, err := fmt.Fscan(lines, &enum, &number); err != nil {
			return names
		}
		bits := number.Uint64()
		if number.Sign() < 0 {
			bits = uint64(number.Int64())
		}
		names = fmt.Appendln(names, enums[enum](bits))
	}
}

func perform(operation, typeName string, input, argument []byte) (output []byte, note string, err error) {
	// The runtime has no errors to return: it panics.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	switch repack := tables[typeName]; {
	case operation == "enum-names":
		return nameEnums(string(argument)), "", nil
	case operation == "roundtrip" && repack != nil:
		return roundtrip(repack, input, argument), "", nil
	default:
		return nil, "", fmt.Errorf("%w: %s of %s", errors.ErrUnsupported, operation, typeName)
	}
}

func main() {
	serve(perform)
}
