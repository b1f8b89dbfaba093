"""Text files as people save them: any common encoding and line end, kept when written back."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cockpit.base.files.atomic import read_bytes, rewrite
from cockpit.base.files.decoding import decode
from cockpit.base.files.errors import FileError
from cockpit.base.files.limits import MAX_BYTES, too_large
from cockpit.base.files.markdown import conflict_markers
from cockpit.base.files.problems import Problem

# str.splitlines would also split at form feeds and U+2028, which editors do not.
_LINE_END = re.compile(r"(\r\n|\n|\r)")


def split_lines(text: str) -> list[str]:
    return _LINE_END.split(text)[::2]


def _stray_line(data: bytes, encoding: str) -> int:
    try:
        data.decode(encoding)
    except UnicodeDecodeError as error:
        return len(split_lines(data[: error.start].decode(encoding)))
    return 0


@dataclass
class Document:
    """A file's lines, each with its own line end, so that untouched lines keep their bytes."""

    path: Path
    lines: list[str]
    ends: list[str]
    encoding: str = "utf-8"
    mark: str = ""
    stray_line: int = 0
    """This is the first line with bytes that are not in the file's encoding, or 0 if there is none."""

    @classmethod
    def from_bytes(cls, path: Path, data: bytes) -> "Document":
        if len(data) > MAX_BYTES:
            raise FileError(path, too_large(MAX_BYTES))
        text, encoding = decode(data)
        if "\0" in text:
            raise FileError(path, "it holds NUL bytes, so it is binary or mixes two encodings")
        stray_line = _stray_line(data, encoding) if "\ufffd" in text else 0
        mark = "\ufeff" if text.startswith("\ufeff") else ""
        text = text.removeprefix(mark)
        if "\r" in text:
            parts = _LINE_END.split(text)
            lines, ends = parts[::2], [*parts[1::2], ""]
        else:
            lines = text.split("\n")
            ends = ["\n"] * (len(lines) - 1) + [""]
        if not lines[-1]:
            del lines[-1], ends[-1]
        return cls(path, lines, ends, encoding, mark, stray_line)

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def newline(self) -> str:
        return max(("\n", "\r\n", "\r"), key=self.ends.count)

    def conflicts(self) -> list[Problem]:
        """These keep Cockpit from changing the file: its first git conflict, and a mix of encodings."""
        message = "a git conflict is not resolved here; Cockpit will not change the file until it is"
        found = [Problem(self.path, index + 1, message) for index in conflict_markers(self.lines)[:1]]
        if self.stray_line:
            found.append(Problem(self.path, self.stray_line, self._mixed))
        return found

    @property
    def _mixed(self) -> str:
        cause = f"the file mixes encodings, and a byte here is not {self.encoding}"
        return f"{cause}; Cockpit will not change it until you retype that character and save it as UTF-8"

    def refuse_conflict(self) -> None:
        """An edit could cut through the markers, or land on the side that the user then drops."""
        for problem in self.conflicts():
            raise FileError(self.path, f"line {problem.line}: {problem.message}")

    def splice(self, start: int, end: int, lines: list[str]) -> None:
        """Replace lines[start:end]; the new lines take the file's usual line end."""
        newline = self.newline
        if lines and start == len(self.lines) > 0 and not self.ends[-1]:
            self.ends[-1] = newline
        ends = [newline] * len(lines)
        if lines and end > start:
            ends[-1] = self.ends[end - 1]
        self.lines[start:end] = lines
        self.ends[start:end] = ends

    @property
    def raw(self) -> str:
        """The text with its own line ends."""
        return "".join(map(str.__add__, self.lines, self.ends))

    def to_bytes(self, text: str | None = None) -> bytes:
        """The document, or other `text`, in the document's encoding."""
        if self.stray_line:
            raise FileError(self.path, f"line {self.stray_line}: {self._mixed}")
        text = self.mark + (self.raw if text is None else text)
        try:
            return text.encode(self.encoding)
        except UnicodeEncodeError as error:
            cause = f"its encoding, {self.encoding}, cannot hold {text[error.start]!r}; save it as UTF-8"
            raise FileError(self.path, cause) from None


def read_document(path: Path, limit: int = MAX_BYTES) -> Document:
    try:
        size = path.stat().st_size
    except OSError as error:
        raise FileError(path, error) from error
    if size > limit:
        raise FileError(path, too_large(limit))
    if not path.is_file():
        raise FileError(path, "it is not a regular file")
    return Document.from_bytes(path, read_bytes(path) or b"")


def edit_document(path: Path, change: Callable[[Document], object], *, create: bool = False) -> bool:
    """Let `change` edit the document in place, under the file's lock. True if the file changed."""

    def apply(data: bytes | None) -> bytes:
        if data is None and not create:
            raise FileError(path, "it no longer exists")
        document = Document.from_bytes(path, data or b"")
        document.refuse_conflict()
        change(document)
        # Cockpit must be able to read what it wrote, and to write again.
        if document.conflicts():
            raise FileError(path, "the new text holds a git conflict marker; put it in a code fence")
        if len(new := document.to_bytes()) > MAX_BYTES:
            raise FileError(path, f"with this change, {too_large(MAX_BYTES)}")
        return new

    return rewrite(path, apply)
