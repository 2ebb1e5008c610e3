"""The real Python runner. Each harm is `ACTION:FIELD:TEXT`, and befalls that field if it holds the text."""

import os
import sys

import runner

HARMS = [each.split(":") for each in os.environ["HARMS"].split()]


def spoil(message):
    for field, value in message.ListFields():
        if field.message_type:
            spoil(value)
        for action, name, text in HARMS:
            if field.name != name or bytes.fromhex(text).decode() not in value:
                continue
            if action == "crash":
                sys.exit("planted crash")
            if action == "refuse":
                raise ValueError("planted refusal")
            changed = {"cut": value.partition("\0")[0], "shout": value.upper(), "blot": "#" * len(value)}
            setattr(message, name, changed.get(action, ""))


def roundtrip(cls, data, _argument):
    message = cls.FromString(data)
    spoil(message)
    return message.SerializeToString(), ""


runner.OPERATIONS["roundtrip"] = roundtrip
runner.main()
