"""An example as bytes for a results file, and back."""

import zlib

import msgspec

from opgauge.errors import UsageError
from opgauge.program.storing import array_from_data, array_to_data, from_data, to_data
from opgauge.shrink.example import Example
from opgauge.table.registry import record_named


def to_bytes(example: Example) -> bytes:
    data = {"program": to_data(example.program), "arguments": list(map(array_to_data, example.arguments))}
    return zlib.compress(msgspec.msgpack.encode(data))


def from_bytes(stored: bytes) -> Example:
    try:
        data = msgspec.msgpack.decode(zlib.decompress(stored))
        return Example(
            from_data(data["program"], record_named), list(map(array_from_data, data["arguments"]))
        )
    except (zlib.error, msgspec.DecodeError, KeyError, TypeError, ValueError) as error:
        raise UsageError(f"the finding's program is damaged: {error}") from None
