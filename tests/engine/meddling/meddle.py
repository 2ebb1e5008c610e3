import os

import runner

STATEMENT = compile(os.environ["MEDDLING"], "MEDDLING", "exec")


def roundtrip(cls, data, _argument):
    message = cls.FromString(data)
    exec(STATEMENT, {"m": message})
    return message.SerializeToString(), ""


runner.OPERATIONS["roundtrip"] = roundtrip
runner.main()
