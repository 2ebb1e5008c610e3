import os
import resource

import pytest
from click.testing import CliRunner

from conformance.cli import conformance as command

PROTO = """\
syntax = "proto3";
package shop;
import "google/protobuf/any.proto";
// Größe: a comment
message Order {
  string name = 1;
  float price = 2;
  repeated Order parts = 3;
  bytes token = 4;
  google.protobuf.Any extra = 5;
  map<int32, int32> counts = 6;
}
"""
FBS = """\
// Größe: a comment
namespace shop;
table Order { name: string; price: float; parts: [Order]; }
root_type Order;
"""


@pytest.fixture
def shop(project):
    """`project`, with shop.proto and shop.fbs in it."""
    project("shop.proto", PROTO)
    project("shop.fbs", FBS)
    return project


@pytest.fixture
def run():
    """Runs the command in this process. Gives its status and its output, or raises its ConformanceError."""

    def invoke(*arguments):
        result = CliRunner().invoke(
            command, [*map(str, arguments)], catch_exceptions=False, standalone_mode=False
        )
        return result.return_value or 0, result.stdout_bytes

    return invoke


@pytest.fixture
def capped(cli):
    """Runs the command with 1 GiB of memory and 10 s of processor time, and gives its refusal."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    # numpy would reserve memory for each core.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return lambda *arguments: cli(*arguments, status=2, preexec_fn=cap, env=environment).stderr
