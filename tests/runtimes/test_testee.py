import shlex
import sys
from pathlib import Path

import pytest

from conformance.model.cases import Answer, Request, Status
from conformance.model.errors import ConformanceError
from conformance.runtimes import testee
from conformance.runtimes.build import build
from conformance.runtimes.process import connect

PLANTED = Path(__file__).with_name("planted_testee.py")
KNOWN = "google.protobuf.Duration"


@pytest.fixture
def start(load):
    def start(*words):
        return connect(build(testee.testee_runner("theirs", shlex.join(map(str, words))), load()))

    return start


@pytest.mark.parametrize("habit", ["crash", "parse_error", "runtime_error"])
def test_only_known_types_are_sent(start, habit):
    padded = b"\x08\x01\x1a\xc8\x01" + bytes(200)
    with start(sys.executable, PLANTED, habit) as runner:
        unknown, *answers = runner.exchange(
            [
                Request("roundtrip", "my.Type", b""),
                Request("roundtrip", KNOWN, b"\x10\x02\x08\x01"),
                Request("roundtrip", KNOWN, b"\x08"),
                Request("roundtrip", KNOWN, b"\x08\x0d"),
                Request("roundtrip", KNOWN, padded),
                Request("to-json", KNOWN, b"\x08\x01"),
                Request("from-json", KNOWN, b'"2s"'),
            ]
        )
    assert unknown == Answer(Status.SKIPPED, note="the testee does not know this type")
    assert answers == [
        Answer(Status.OK, b"\x08\x01\x10\x02"),
        Answer(Status.REFUSED, note="bad bytes"),
        Answer(Status.CRASHED, note="the runner exited with status 1\nunlucky"),
        Answer(Status.OK, padded),
        Answer(Status.OK, b'"1s"'),
        Answer(Status.OK, b"\x08\x02"),
    ]


def test_a_testee_that_takes_any_name_is_trusted_only_with_googles_types(start):
    names = ["my.Type", "protobuf_test_messages.proto3.TestAllTypesProto3"]
    with start(sys.executable, PLANTED, "guess") as runner:
        answers = runner.exchange([Request("roundtrip", name, b"") for name in names])
    assert [answer.status for answer in answers] == [Status.SKIPPED, Status.OK]


@pytest.mark.parametrize(
    ("words", "message"), [((sys.executable, "missing.py"), "missing.py"), (("cat",), "ConformanceResponse")]
)
def test_a_program_that_is_no_testee_is_an_error(start, words, message):
    with pytest.raises(ConformanceError, match=message), start(*words) as runner:
        runner.exchange([Request("roundtrip", KNOWN, b"")])


@pytest.mark.parametrize("command", ["", "run 'unclosed"])
def test_a_bad_command_is_an_error(command):
    with pytest.raises(ConformanceError, match="theirs"):
        testee.testee_runner("theirs", command)
