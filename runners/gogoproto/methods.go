package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"reflect"
)

// Options decide which methods a message has. Where it lacks one, a program calls the runtime's function.

type marshaler interface{ Marshal() ([]byte, error) }

type unmarshaler interface{ Unmarshal([]byte) error }

func marshal(message protoMessage) ([]byte, error) {
	if own, ok := message.(marshaler); ok {
		return own.Marshal()
	}
	return protoMarshal(message)
}

// unmarshal merges into the message.
func unmarshal(data []byte, message protoMessage) error {
	if own, ok := message.(unmarshaler); ok {
		return own.Unmarshal(data)
	}
	return protoUnmarshalMerge(data, message)
}

func size(message protoMessage) int {
	switch own := message.(type) {
	case interface{ ProtoSize() int }:
		return own.ProtoSize()
	case interface{ Size() int }:
		return own.Size()
	}
	return protoSize(message)
}

// equal passes over a method that is promoted from an embedded field, to which no whole message is equal.
func equal(one, other protoMessage) bool {
	type equaler interface{ Equal(any) bool }
	if empty, ok := newMessage(reflect.TypeOf(one)).(equaler); ok && empty.Equal(empty) {
		return one.(equaler).Equal(other)
	}
	return protoEqual(one, other)
}

// embeddedFile gives the encoded descriptor of the message's file, and the message's place in it.
func embeddedFile(message any) (file []byte, path []int, err error) {
	own, ok := message.(interface{ Descriptor() ([]byte, []int) })
	if !ok {
		return nil, nil, skip("its code embeds no descriptor")
	}
	packed, path := own.Descriptor()
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, nil, err
	}
	file, err = io.ReadAll(reader)
	return file, path, err
}
