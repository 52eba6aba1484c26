"""Elements as the bytes that a results file holds: MessagePack, compressed."""

import zlib
from collections.abc import Sequence
from functools import lru_cache

import msgspec
import numpy as np

from opgauge.dtypes import BY_NAME, Array
from opgauge.errors import UsageError
from opgauge.judge.elements.record import Elements

_MOST_BYTES = 2**28

type _Column = tuple[str, bytes]


class _Packed(msgspec.Struct, array_like=True):
    got: _Column
    want: _Column
    ulps: _Column
    is_ordinary: _Column
    counts: _Column
    operands: list[_Column]
    measures: dict[str, _Column]
    texts: list[str] | None
    notes: list[str] | None
    attributes: dict[str, str]
    by: int | None
    note: str
    coarseness: int
    budgets: _Column | None = None
    is_misplaced: _Column | None = None


def pack(blocks: Sequence[Elements]) -> bytes:
    def column(values: Array) -> _Column:
        return values.dtype.name, values.tobytes()

    packed = [
        _Packed(
            column(block.got),
            column(block.want),
            column(block.ulps),
            column(block.is_ordinary),
            column(block.counts),
            list(map(column, block.operands)),
            {name: column(values) for name, values in block.measures.items()},
            None if block.texts is None else block.texts.tolist(),
            None if block.notes is None else block.notes.tolist(),
            dict(block.attributes),
            block.by,
            block.note,
            block.coarseness,
            None if block.budgets is None else column(block.budgets),
            None if block.is_misplaced is None else column(block.is_misplaced),
        )
        for block in blocks
    ]
    return zlib.compress(msgspec.msgpack.encode(packed))


@lru_cache(256)
def unpack(data: bytes) -> list[Elements]:
    try:
        plain = zlib.decompressobj().decompress(data, _MOST_BYTES)
        blocks = list(map(_unpacked, msgspec.msgpack.decode(plain, type=list[_Packed])))
        if not blocks or any({len(column) for column in block.columns()} != {len(block)} for block in blocks):
            raise ValueError("the columns differ in length")
    except (zlib.error, msgspec.DecodeError, KeyError, ValueError) as error:
        raise UsageError(f"a finding's `elements` are damaged: {error}") from None
    return blocks


def _unpacked(packed: _Packed) -> Elements:
    def column(stored: _Column) -> Array:
        return np.frombuffer(stored[1], BY_NAME[stored[0]].numpy)

    return Elements(
        column(packed.got),
        column(packed.want),
        column(packed.ulps),
        column(packed.is_ordinary),
        column(packed.counts),
        list(map(column, packed.operands)),
        {name: column(values) for name, values in packed.measures.items()},
        None if packed.texts is None else np.array(packed.texts, object),
        None if packed.notes is None else np.array(packed.notes, object),
        None if packed.budgets is None else column(packed.budgets),
        None if packed.is_misplaced is None else column(packed.is_misplaced),
        packed.attributes,
        packed.by,
        packed.note,
        packed.coarseness,
    )
