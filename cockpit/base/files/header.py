"""The `---` header of a markdown file, read and edited line by line.

Real headers are often not YAML (a colon in a value), and YAML loses what they mean (`037`, `#12`,
comments that hold dates). So lines decide where a field is, and YAML only decodes quoted values.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import filterfalse, takewhile

from cockpit.base.files.errors import FileError
from cockpit.base.files.text import Document

_KEY = re.compile(r"""(["']?)([^\W\d][\w -]{0,200}?)\1[ \t]*+:[ \t]*(?!//)""")
# Any other key, such as `jira.ticket` or `2fa`. It needs the space after its colon, as 10:30 is no key.
_ODD_KEY = re.compile(r"()(?!- )([^\s#](?:(?!\s#)[^:]){0,200}+):(?:[ \t]+|$)")
_BLOCK = re.compile(r"[|>][-+\d]*\s*(#.*)?")
_ITEM = re.compile(r"(\s*-\s+)(.*)")
_QUOTED = re.compile(r"""("(?:[^"\\]|\\.)*"|'(?:[^']|'')*')(\s+#.*|\s*)$""")
_COMMENT = re.compile(r"(?:^|(?<!\s)\s++)#.*$")
# In prose "PR #12" is text. Only a hash set well apart, or one that stands alone, starts a comment.
_PROSE_COMMENT = re.compile(r"(?:^|(?<!\s)\s{2,}+)#\s.*$")
_NEEDS_QUOTES = re.compile(r"""^[\s\-?:,\[\]{}#&*!|>'"%@`]|:\s|\s#|[:\s]$|^$|^(?:null|~)$""")
_TITLE_LINES = 6


@lru_cache(maxsize=1024)
def _normal(key: str) -> str:
    return re.sub(r"[ _-]", "", key).casefold()


def _split_comment(raw: str, prose: bool) -> tuple[str, str]:
    if quoted := _QUOTED.match(raw):
        return quoted[1], quoted[2]
    comment = (_PROSE_COMMENT if prose else _COMMENT).search(raw)
    return (raw[: comment.start()], comment[0]) if comment else (raw.rstrip(), "")


def _scalar(raw: str, prose: bool = False) -> str:
    value = _split_comment(raw.strip(), prose)[0]
    if not _QUOTED.match(value):
        return "" if value in ("null", "~") else value
    if "\\" not in value and "''" not in value:
        return value[1:-1]
    import yaml

    try:
        return str(yaml.load(value, yaml.BaseLoader))
    except (yaml.YAMLError, ValueError):
        return value[1:-1]


def _key(line: str) -> re.Match[str] | None:
    return _KEY.match(line) or _ODD_KEY.match(line)


def _is_remark(line: str) -> bool:
    return line.strip()[:1] in ("", "#")


@dataclass(frozen=True, slots=True)
class Field:
    line: int
    prefix: str
    """The key as written, with its colon and the space after it."""
    inline: str
    below: tuple[str, ...]
    """Everything up to the next key, which may be more than the value."""

    def continuation(self) -> dict[int, str]:
        """The lines below that are surely part of the value, by their index in the file."""
        lines = dict(enumerate(self.below, self.line + 1))
        value = _split_comment(self.inline, False)[0]
        if value[:1] in ("'", '"') and not _QUOTED.match(self.inline):
            last = next((i for i, line in lines.items() if value[0] in line), 0)
            inside = {i: line for i, line in lines.items() if i <= last}
            if _QUOTED.match(" ".join([self.inline, *inside.values()])):
                return inside
        if _BLOCK.fullmatch(self.inline):
            block = takewhile(lambda pair: not pair[1][:1].strip(), lines.items())
            last = max((i for i, line in block if line.strip()), default=0)
            return {i: line for i, line in lines.items() if i <= last}
        lines = {i: line for i, line in lines.items() if not _is_remark(line)}
        opening = value or next(iter(lines.values()), "")
        if opening.lstrip().startswith("[") and "]" not in value:
            closing = (i for i, line in lines.items() if _split_comment(line, False)[0].endswith("]"))
            if last := next(closing, 0):
                return {i: line for i, line in lines.items() if i <= last}
        if _QUOTED.match(value) or (value.startswith("[") and value.endswith("]")):
            return {}

        def continues(line: str) -> bool:
            if not value and opening.startswith("- "):
                return line.startswith("- ")
            return line[0].isspace() and not _key(line.lstrip())

        return dict(takewhile(lambda pair: continues(pair[1]), lines.items()))


@dataclass(frozen=True, slots=True)
class Header:
    fields: dict[str, Field]
    close: int
    """The index of the closing `---`."""

    def field(self, key: str) -> Field | None:
        return self.fields.get(_normal(key))

    def text(self, key: str, *, prose: bool = False) -> str:
        field = self.field(key)
        if not field:
            return ""
        if not field.below:
            return _scalar(field.inline, prose)
        if _BLOCK.fullmatch(field.inline):
            return " ".join(" ".join(field.continuation().values()).split())
        below = field.continuation().values() if field.inline else filterfalse(_is_remark, field.below)
        return _scalar(" ".join(filter(None, [field.inline, *map(str.strip, below)])), prose)

    def items(self, key: str) -> list[str]:
        field = self.field(key)
        if not field:
            return []
        lines = [_COMMENT.sub("", line) for line in (field.inline, *field.below)]
        parts = ",".join(item[2] if (item := _ITEM.match(line)) else line for line in lines).split(",")
        return [value for part in parts if (value := _scalar(part.strip(" \t[]-")))]


def find_header(document: Document, marker: str) -> Header | None:
    """The header on line one, or below a short title if it has the key `marker`."""
    lines = document.lines
    start = next((i for i, line in enumerate(lines[:_TITLE_LINES]) if line.strip() == "---"), None)
    if start is None:
        return None
    on_top = not any(line.strip() for line in lines[:start])
    close = next((i for i in range(start + 1, len(lines)) if lines[i].rstrip() in ("---", "...")), None)
    keys = [(i, key) for i in range(start + 1, close or len(lines)) if (key := _key(lines[i]))]
    if not (on_top or any(_normal(key[2]) == _normal(marker) for _, key in keys)):
        return None
    # A rule further down can pass for the closing line; a section heading after a blank line gives it away.
    if close is None or any(
        lines[i].startswith("## ") and not lines[i - 1].strip() for i in range(start + 1, close)
    ):
        raise FileError(document.path, f"the header that opens on line {start + 1} has no closing ---")
    fields: dict[str, Field] = {}
    for (index, key), end in zip(keys, [i for i, _ in keys[1:]] + [close], strict=False):
        while end > index + 1 and _is_remark(lines[end - 1]):
            end -= 1
        field = Field(index, key[0], lines[index][key.end() :], tuple(lines[index + 1 : end]))
        fields[_normal(key[2])] = field
    return Header(fields, close)


def quoted(value: str) -> str:
    """`value` in a form that YAML readers take as the same text."""
    return json.dumps(value, ensure_ascii=False) if _NEEDS_QUOTES.search(value) else value


def header_lines(fields: Mapping[str, str | list[str] | dict[str, str]]) -> list[str]:
    """A new header, with its fences. A list or a table goes below its key; an empty value is left out."""
    lines = ["---"]
    for key, value in fields.items():
        if isinstance(value, str):
            if value:
                lines.append(f"{key}: {quoted(value)}")
        elif isinstance(value, list):
            if value:
                lines += [f"{key}:", *(f"  - {json.dumps(item, ensure_ascii=False)}" for item in value)]
        else:
            lines += [f"{key}:", *(f"  {name}: {quoted(text)}" for name, text in value.items())]
    return [*lines, "---"]


def _spaced(prefix: str) -> str:
    return prefix if prefix[-1] in " \t" else prefix + " "


def set_field(document: Document, header: Header, key: str, value: str, *, prose: bool = False) -> None:
    """Set one value, keeping the key's spelling and its comment. `header` is stale afterwards."""
    field = header.field(key)
    if not field:
        document.splice(header.close, header.close, [f"{key}: {quoted(value)}"])
        return
    comment = _split_comment(field.inline, prose)[1]
    gap = "  " if comment.startswith("#") else ""
    for index in reversed(field.continuation()):
        document.splice(index, index + 1, [])
    document.lines[field.line] = f"{_spaced(field.prefix)}{quoted(value)}{gap}{comment}"


def add_item(document: Document, header: Header, key: str, value: str, comment: str = "") -> None:
    """Add to a list in the style it is written in. `header` is stale afterwards."""
    remark = f"  # {comment}" if comment else ""
    field = header.field(key)
    if not field:
        document.splice(header.close, header.close, [f"{key}:", f"  - {value}{remark}"])
        return
    inline, old_comment = _split_comment(field.inline, False)
    own = field.continuation()
    items = [
        (i, item[1]) for i, line in enumerate(field.below, field.line + 1) if (item := _ITEM.match(line))
    ]
    empty = inline.replace(" ", "") in ("", "[]", "null", "~")
    bracketed = (inline or next(iter(own.values()), "")).lstrip().startswith("[")
    if (items or empty) and not (own and bracketed):
        last, marker = items[-1] if items else (field.line, "  - ")
        end = max([last, *own]) + 1
        document.splice(end, end, [f"{marker}{value}{remark}"])
        if inline and empty:
            document.lines[field.line] = field.prefix.rstrip() + old_comment
        return
    *earlier, last = field.line, *own
    text, old_comment = _split_comment(document.lines[last], False)
    if not text.endswith("]"):
        text = f"{_spaced(field.prefix)}[{inline.removeprefix('[')}]" if last == field.line else text + "]"
    before = text[:-1].rstrip()
    if not before.strip():
        # The bracket stands alone, so the item above may need the comma.
        above, above_comment = _split_comment(document.lines[earlier[-1]], False)
        if not above.endswith(("[", ",")):
            document.lines[earlier[-1]] = f"{above},{above_comment}"
        document.splice(last, last, [f"  {value}{remark}"])
        return
    if before.endswith("["):
        comma = ""
    elif before.endswith(","):
        comma = " "
    else:
        comma = ", "
    document.lines[last] = f"{before}{comma}{value}]{old_comment or remark}"
