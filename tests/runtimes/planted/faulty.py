"""The real Python runner, which misbehaves on one value of the field `number`, or with ALWAYS on all."""

import os

import runner
from misbehaving import FAULTS


def spoilt(operation):
    def perform(cls, data, argument):
        if "ALWAYS" in os.environ or cls.FromString(data).number == 2**31 - 1:
            FAULTS[os.environ["FAULT"].encode()]()
        return operation(cls, data, argument)

    return perform


runner.OPERATIONS.update({name: spoilt(operation) for name, operation in runner.OPERATIONS.items()})
runner.main()
