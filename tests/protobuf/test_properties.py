from functools import cache
from random import Random

import pytest
from hypothesis import HealthCheck, assume, find, given, settings
from hypothesis import strategies as st

import conformance
from conformance import ConformanceError, strategies

TYPES = [
    (suite, name)
    for suite in ("proto2_features", "proto3_features", "editions_features", "well_known_types")
    for name in conformance.load_schema(suite).types
]
schema_of = cache(conformance.load_schema)
quick = settings(
    max_examples=300, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)


@quick
@given(st.data())
def test_a_scrambled_encoding_is_never_lossy(data):
    suite, name = data.draw(st.sampled_from(TYPES))
    plain, scrambled = data.draw(strategies.scrambled(schema_of(suite), name))
    verdict, _ = conformance.diff(schema_of(suite), plain, scrambled, name)
    assert verdict == ("identical" if plain == scrambled else "equivalent")


@quick
@given(st.data())
def test_a_changed_value_is_never_equivalent(data):
    suite, name = data.draw(st.sampled_from(TYPES))
    schema = schema_of(suite)
    first = data.draw(strategies.encodings(schema, name))
    second, scrambled = data.draw(strategies.scrambled(schema, name))
    assume(first != second)
    assert conformance.diff(schema, first, scrambled, name).verdict == "lossy"


@quick
@given(st.data())
def test_text_carries_every_generated_value(data):
    suite, name = data.draw(st.sampled_from(TYPES))
    schema = schema_of(suite)
    encoded = data.draw(strategies.encodings(schema, name))
    assert conformance.encode(schema, conformance.decode(schema, encoded, name), name) == encoded


def test_a_strategy_shrinks_to_a_small_value():
    values = strategies.values(schema_of("proto3_features"), "Scalars")
    assert find(values, lambda text: "bool_value" in text, settings=quick) == "bool_value: true\n"


@pytest.mark.parametrize("suite", ["proto2_features", "proto3_features", "editions_features"])
def test_mutated_bytes_are_refused_or_judged_as_the_runtime_reads_them(suite):
    """The runtime is the witness: bytes are equivalent exactly when it reads one value from both."""
    schema, random = schema_of(suite), Random(1)
    judged = refused = 0
    for _ in range(4000):
        name = random.choice(schema.types)
        plain = schema.encode(name, schema.generate(name, random))
        mutated = bytearray(plain)
        for _ in range(random.randint(1, 2)):
            at = random.randint(0, len(mutated))
            mutated[at : at + random.randint(0, 2)] = random.choice(
                [random.randbytes(1), plain[at // 2 : at], b""]
            )
        try:
            value = schema.decode(name, bytes(mutated))
        except ConformanceError:
            refused += 1
            continue
        judged += 1
        spans = list(schema.annotate(name, bytes(mutated)))
        assert [span.start for span in spans] == [0, *(span.end for span in spans)][:-1]
        verdict, differences = conformance.diff(schema, plain, bytes(mutated), name)
        assert all(each.verdict != "unexplained" for each in differences), mutated.hex()
        if verdict != "lossy":
            assert schema.show(name, value) == conformance.decode(schema, plain, name), mutated.hex()
        elif not any("[" in each.path and "#" in each.path for each in differences):
            assert schema.encode(name, value) != plain, mutated.hex()
    assert min(judged, refused) > 500
