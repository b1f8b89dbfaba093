"""Line-oriented logs that other programs are still writing."""

import io
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, Generic, TypeVar

from cockpit.base.files.atomic import rewrite
from cockpit.base.files.decoding import decode, exact_name
from cockpit.base.files.errors import FileError
from cockpit.base.files.json_text import parse_json, plain_keys
from cockpit.base.files.limits import MAX_BYTES, too_large
from cockpit.base.files.lock import Lock
from cockpit.base.files.problems import Problem

T = TypeVar("T")
_SEAM = 64


def opened(path: str | Path, most: int = -1) -> BinaryIO:
    """Open a log for reading. A compressed one is unpacked, up to `most` bytes."""
    if not str(path).endswith(".zst"):
        return open(path, "rb", buffering=1 << 18)
    import zstandard

    try:
        with zstandard.open(path, "rb") as packed:
            return io.BytesIO(packed.read(most))
    except zstandard.ZstdError as error:
        raise OSError(f"it cannot be decompressed: {error}") from error


def lines_before(file: BinaryIO, end: int | None = None) -> Iterator[tuple[int, bytes]]:
    """This gives the lines before the byte `end`, last first, each with the byte at which it begins."""
    position, size, rest = file.seek(0, os.SEEK_END), 1 << 14, b""
    position = start = position if end is None else min(end, position)
    while position:
        size = min(size, position)
        position = file.seek(position - size)
        rest, *lines = (file.read(size) + rest).split(b"\n")
        for line in reversed(lines):
            start -= len(line) + 1
            if line:
                yield start + 1, line
        size = max(min(size * 2, 1 << 20), len(rest))
    if rest:
        yield 0, rest


def lines_backward(file: BinaryIO) -> Iterator[bytes]:
    """Lines from the last to the first, reading no more than the caller consumes."""
    return (line for _, line in lines_before(file))


def fingerprint(file: BinaryIO, offset: int) -> bytes:
    """The first bytes and those just before `offset`: if they differ later, the file was replaced."""
    file.seek(0)
    head = file.read(min(offset, _SEAM * 4))
    file.seek(max(0, offset - _SEAM * 4))
    return head + file.read(min(offset, _SEAM * 4))


def blank(path: Path, field: str, whose: dict[str, str]) -> None:
    """This empties one field in each line that has the values `whose`. No other line changes."""

    def without(line: str) -> str:
        if not all(value in line for value in whose.values()):
            return line
        try:
            record = parse_json(line)
        except ValueError:
            return line
        if not (isinstance(record, dict) and record.get(field) and whose.items() <= record.items()):
            return line
        ending = "\r" if line.endswith("\r") else ""
        return json.dumps(record | {field: ""}, separators=(",", ":")) + ending

    def change(data: bytes | None) -> bytes | None:
        if not data:
            return None
        encoding = _encoding(data[:4096])
        errors = "surrogateescape" if encoding == "utf-8" else "surrogatepass"
        whole = data.decode(encoding, errors)
        text = whole.removeprefix("\ufeff")
        mark = whole.removesuffix(text)
        return (mark + "\n".join(map(without, text.split("\n")))).encode(encoding, errors)

    rewrite(path, change)


def _encoding(head: bytes) -> str:
    return exact_name(json.detect_encoding(head), head)


def append(path: Path, record: dict[str, Any], unless: Callable[[], bool] | None = None) -> None:
    """Add one line in the log's own encoding and line end, after any half-written one."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with Lock(path), path.open("a+b", buffering=0) as file:
            if unless and unless():
                return
            file.seek(0)
            head = file.read(4096)
            encoding = _encoding(head)
            newline = "\r\n" if "\r\n".encode(encoding) in head else "\n"
            size = file.seek(0, os.SEEK_END)
            file.seek(max(0, size - 4))
            whole = head in (b"", "\ufeff".encode(encoding)) or file.read().endswith("\n".encode(encoding))
            line = ("" if whole else newline) + json.dumps(record, separators=(",", ":")) + newline
            _add_whole(file, line.encode(encoding))
    except OSError as error:
        raise FileError(path, error) from error


def _add_whole(file: BinaryIO, data: bytes) -> None:
    """A disk that fills up takes part of the line; that part is taken back, unless others wrote after it."""
    written = 0
    try:
        while written < len(data):
            written += file.write(data[written:])
    except OSError:
        end = file.seek(0, os.SEEK_END)
        file.seek(max(0, end - written))
        if written and file.read() == data[:written]:
            file.truncate(end - written)
        raise


class Log(Generic[T]):
    """A JSONL file's records, kept current by reading only what was added."""

    def __init__(self, path: Path, parse: Callable[[dict[str, Any]], T]) -> None:
        """`parse` gets keys in lower case without `_` or `-`, and raises ValueError to reject a line."""
        self.path = path
        self._parse = parse
        self._reset()

    def _reset(self) -> None:
        self.records: list[T] = []
        self.problems: list[Problem] = []
        self._offset = self._line = self._bad = 0
        self._fingerprint = b""

    @property
    def line(self) -> int:
        """The number of the line that `parse` is reading."""
        return self._line + 1

    def refresh(self) -> None:
        try:
            with self.path.open("rb") as file:
                if not self._offset or fingerprint(file, self._offset) != self._fingerprint:
                    self._reset()
                self._read(file)
                self._fingerprint = fingerprint(file, self._offset)
        except OSError as error:
            self._reset()
            if not isinstance(error, FileNotFoundError | NotADirectoryError):
                self.problems = [Problem(self.path, None, FileError(self.path, error).cause)]

    def _read(self, file: BinaryIO) -> None:
        file.seek(0)
        # Latin-1 only carries a narrow file's bytes, since its lines may each have their own encoding.
        carrier = _encoding(file.read(4)).replace("utf-8", "latin-1")
        file.seek(self._offset)
        lines = io.TextIOWrapper(file, carrier, "ignore", newline="")
        # Many small reads would keep taking the interpreter back from the thread that draws.
        lines._CHUNK_SIZE = 1 << 20  # type: ignore[attr-defined]
        narrow = carrier == "latin-1"
        measure: Callable[[str], int] = len if narrow else lambda line: len(line.encode(carrier))
        try:
            while line := lines.readline(MAX_BYTES + 1):
                size, too_long = measure(line), len(line) > MAX_BYTES
                while too_long and line[-1] not in "\r\n" and (line := lines.readline(1 << 20)):
                    size += measure(line)
                ended = line.endswith(("\n", "\r"))
                try:
                    if too_long:
                        raise ValueError(too_large(MAX_BYTES))
                    if narrow and not line.isascii():
                        line = decode(line.encode(carrier))[0]
                    if line := line.lstrip("\ufeff").strip():
                        self.records.append(self._record(line))
                except ValueError as error:
                    if not (ended or too_long):
                        return
                    self._reject("it is not JSON" if isinstance(error, json.JSONDecodeError) else str(error))
                self._line += ended
                self._offset += size
        finally:
            lines.detach()

    def _record(self, line: str) -> T:
        record = parse_json(line)
        if not isinstance(record, dict):
            raise ValueError("it is not a JSON object")
        return self._parse(plain_keys(record))

    def _reject(self, cause: str) -> None:
        self._bad += 1
        if self._bad == 1:
            self._first = Problem(self.path, self._line + 1, f"skipped this line: {cause}")
        more = f" (and {self._bad - 1} more)" if self._bad > 1 else ""
        self.problems = [Problem(self.path, self._first.line, self._first.message + more)]
