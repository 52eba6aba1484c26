"""The files of a frozen case."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from opgauge.dtypes import Array
from opgauge.engines.base import Unsupported
from opgauge.files import write_atomically
from opgauge.graphs.freezing import FrozenCase


@dataclass
class CaseFiles:
    name: str
    # Both by the file name's ending: what the file holds, or why there is none.
    contents: dict[str, str | bytes]
    refusals: dict[str, str] = field(default_factory=dict)

    def write(self, folder: Path) -> None:
        for ending, content in self.contents.items():
            write_atomically(folder / f"{self.name}{ending}", content)
        for ending in self.refusals:  # One from an earlier export would not match the others.
            (folder / f"{self.name}{ending}").unlink(missing_ok=True)


def graph_files(frozen: FrozenCase) -> dict[str, str | bytes]:
    """The files that need no converter."""
    return {
        ".pb": frozen.graph_def.SerializeToString(deterministic=True),
        ".pbtxt": str(frozen.graph_def),
        ".npz": _npz({**frozen.case.inputs, **frozen.right_outputs}),
    }


def files_of(frozen: FrozenCase) -> CaseFiles:
    files = CaseFiles(frozen.case.name, graph_files(frozen))
    for ending, convert in ((".tflite", frozen.tflite), (".stablehlo.mlir", frozen.stablehlo)):
        try:
            files.contents[ending] = convert()
        except Unsupported as refusal:
            files.refusals[ending] = str(refusal)
    return files


def _npz(arrays: Mapping[str, Array]) -> bytes:
    # np.savez takes the keys as keyword arguments, so a case named `file` would break it.
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array)
    return buffer.getvalue()
