"""The registry of FlatBuffers' checks."""

from conformance.formats.flatbuffers.checks import (
    build,
    create,
    damaged,
    enum_names,
    extremes,
    identifier,
    lookup,
    mutate,
    newer_schema,
    read,
    round_trip,
    scrambled,
    verify,
)
from conformance.model.checks import Check

CHECKS: tuple[type[Check], ...] = (
    round_trip.Golden,
    round_trip.Generated,
    round_trip.Input,
    round_trip.Exchange,
    extremes.Extremes,
    read.Read,
    build.Build,
    identifier.Identifier,
    lookup.Lookup,
    mutate.Mutate,
    scrambled.Scrambled,
    newer_schema.NewerSchema,
    verify.Verify,
    damaged.Damaged,
    create.Create,
    create.CreateDirect,
    enum_names.EnumNames,
)
