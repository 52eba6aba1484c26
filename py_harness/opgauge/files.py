"""Reading and writing the user's files, with errors that name the file."""

import codecs
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from opgauge.errors import UsageError

# Enough to need a block of the disk.
_PROBE_BYTES = 2**14


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        is_utf16 = error.object.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        problem = "UTF-16; save it as UTF-8" if is_utf16 else f"not UTF-8 text (byte {error.start})"
        raise UsageError(f"cannot read {path}: it is {problem}") from None


def require_writable(outputs: Mapping[str, Path | None], inputs: Iterable[Path] = ()) -> None:
    """Finds out before the work what writing would find out after it. `outputs` are by their options."""
    taken = {"an input": list(inputs)}
    for option, path in outputs.items():
        if path is None:
            continue
        try:
            if path.is_char_device():
                with path.open("wb", buffering=0) as device:
                    device.write(b"")
            elif path.is_dir():
                raise UsageError(f"cannot write {path}: it is a directory")
            elif not path.is_fifo():
                _require_unclaimed(option, path, taken)
                with _draft_of(path.resolve()) as draft:
                    draft.write_bytes(bytes(_PROBE_BYTES))
        except (OSError, RuntimeError) as error:  # The second is a loop of links.
            raise UsageError(f"cannot write {path}: {getattr(error, 'strerror', error)}") from None
        taken[f"the file of {option}"] = [path]


def _require_unclaimed(option: str, path: Path, taken: Mapping[str, Iterable[Path]]) -> None:
    for role, others in taken.items():
        for other in others:
            if path.resolve() == other.resolve() or (
                path.exists() and other.exists() and path.samefile(other)
            ):
                raise UsageError(f"{option} {path} would overwrite {role}")


@contextmanager
def _draft_of(target: Path) -> Iterator[Path]:
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes) -> None:
    """A reader sees the old file or the whole new one, never a part."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():  # Renaming over /dev/null would replace the device.
            path.write_bytes(data)
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with _draft_of(target) as draft:
            draft.write_bytes(data)
            draft.replace(target)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
