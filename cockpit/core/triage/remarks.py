"""Telling an item's title from the remarks around it: its status, dates, session and blocker."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from cockpit.base.files.dates import DATE
from cockpit.base.files.markdown import unformatted
from cockpit.core.triage.boxes import CHECKBOX, is_ticked
from cockpit.core.triage.vocabulary import CLOSED, STATUS, field_name, status_word

Fields = dict[str, str]

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY_ALONE = rf"{_MONTH} \d\d?(?:st|nd|rd|th)?|\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH}"
_REMARKS = [
    (name, re.compile(pattern, re.IGNORECASE))
    for name, pattern in (
        ("until", rf"deferred (?:until|to) ({DATE})"),
        ("kept", rf"kept ({DATE}|{_DAY_ALONE})"),
        ("added", rf"(?:(?:added|created|opened|since|filed|raised)(?: on)? )?({DATE})"),
        ("added", rf"(?:added|created|opened|since|filed|raised)(?: on)? ({_DAY_ALONE})"),
        ("status", rf"((?:{STATUS})(?: (?:on |in )?(?:{DATE}|v?\d[\d.]*))?(?: \([^()]*\))?|[✅✔✓])"),
        ("session", r"session (\d+[a-z]?)"),
        ("waits", r"(?:wait(?:s|ing)? (?:on|for)|awaiting|gated on|blocked (?:on|by)) (.+)"),
        ("other", rf"(due {DATE})"),
    )
]
_BRACKETS = re.compile(r"(?:(?<!\s)\s++)?(?:[(（]([^()（）]*)[)）]|\[([^\[\]]*)\])")
_SEPARATOR = re.compile(r"((?<!\s)\s++(?:[—–|·]|--?)\s+)")
_COMMA = re.compile(r"[;；，]\s*|,\s*+(?!\d{3,4}\b(?![-/.]))")
_PREFIX = re.compile(rf"((?:{STATUS})(?: until (?i:{DATE}))?|(?i:{DATE}))\s*(?:\([^()]*\))?:\s+")
_FIELD_LINE = re.compile(
    r"\s*(?:[-*+]\s+)?[*_]{0,2}([^\W\d][^:：*|]{0,24}?)[*_]{0,2}\s*[:：][*_]{0,2}\s*(.*)"
)
_STATUS_SENTENCE = re.compile(rf"(?<=\.) status: ({STATUS})\b", re.IGNORECASE)
_FIELD_GAP = re.compile(r"(?<!\s)\s++[|·]\s+|(?<![-*+\s])\s++(?=\*\*[^*]{2,20}:\*\*)")
_VERBATIM = re.compile(r"(`++)(.+?)(?<!`)\1(?!`)(.*)")
# A decision changes one line of thousands, and the rest must not be taken apart again.
_REMEMBERED = 1 << 15


@lru_cache(maxsize=1024)
def _remark(text: str) -> tuple[str, str] | None:
    text = re.sub(r"^[^\w✅✔✓]+", "", " ".join(text.replace("：", ": ").split())).strip(" .\ufe0f")
    if text[:1] == "✅" and len(text) > 1:
        text = text[1:].strip(" \ufe0f")
    label, colon, value = map(str.strip, text.partition(":"))
    if colon and (name := field_name(label)) and name != "title":
        return name, value
    return next(((name, match[1]) for name, form in _REMARKS if (match := form.fullmatch(text))), None)


def _take(text: str, fields: Fields) -> bool:
    """Record `text` in `fields` if it is nothing but remarks."""
    remarks = [_remark(part) for part in _COMMA.split(text)]
    if not remarks[0]:
        # "(urgent, added 2026-01-05)" stays in the title, but its date counts.
        fields.update(remark for remark in remarks if remark and remark[0] in ("added", "waits"))
        return False
    fields.update(filter(None, remarks))
    return True


def verbatim(title: str) -> str:
    """The title as a code span. A title that is nothing but one is read exactly as it stands."""
    fence = "`" * (1 + max(map(len, re.findall("`+", title)), default=0))
    return f"{fence} {title} {fence}" if "`" in title else f"`{title}`"


@lru_cache(maxsize=_REMEMBERED)
def split_title(raw: str) -> tuple[str, Fields]:
    """The title, and what the remarks on the same line say. The result is shared: do not change it."""
    fields: Fields = {}
    box = CHECKBOX.match(raw)
    raw = raw[box.end() :] if box else raw
    if span := _VERBATIM.fullmatch(raw):
        title, remarks = split_title(f"{box[0] if box else ''}…{span[3]}")
        if title == "…":
            return span[2].strip(), remarks
    raw = re.sub(r"^\d{1,3}[.)]\s+", "", raw)
    text = unformatted(re.sub(r"<!--.*?-->", "", raw) if "-->" in raw else raw)
    if text.startswith(("✅", "✔")):
        fields["status"], text = "DONE", text[1:].lstrip(" \ufe0f")
    if prefix := _PREFIX.match(text):
        _take(prefix[1], fields)
        text = text[prefix.end() :]
    if sentence := _STATUS_SENTENCE.search(text):
        fields["status"], text = sentence[1], text[: sentence.start()] + text[sentence.end() :]
    text = _BRACKETS.sub(lambda match: "" if _take(match[1] or match[2] or "", fields) else match[0], text)
    first, *rest = _SEPARATOR.split(text.strip())
    kept = "" if rest and _take(first, fields) else first
    for separator, part in zip(rest[::2], rest[1::2], strict=True):
        if not _take(part, fields):
            kept += (separator if kept else "") + part
    bold = re.match(r"(?:~~)?\*\*(.{12,}?)\*\*", raw)
    if bold and kept.startswith(lead := unformatted(bold[1])):
        kept = lead.rstrip(".:")
    if re.match(r"[*_]*~~.+~~", raw) or (box and is_ticked(box)):
        fields["status"] = "DONE"
    elif box and status_word(fields.get("status", "")) in CLOSED:
        del fields["status"]
    return kept.strip(" .") or text, fields


@lru_cache(maxsize=_REMEMBERED)
def field_line(line: str) -> tuple[str, str] | None:
    """The name and value of a line such as "**Status:** Pending"."""
    match = _FIELD_LINE.match(line) if ":" in line or "：" in line else None
    # "DONE: Ship it" is a task with its status in front, not a field called Done.
    name = field_name(match[1]) if match and not (match[1].isupper() and status_word(match[1])) else None
    return (name, unformatted(match[2])) if match and name and name != "title" else None


def _parts(line: str) -> Iterator[tuple[int, str]]:
    """Split a line into its fields, since several often share one."""
    start = 0
    if line.count(":") > 1:
        for gap in _FIELD_GAP.finditer(line):
            yield start, line[start : gap.start()]
            start = gap.end()
    yield start, line[start:]


def field_span(line: str, name: str) -> tuple[int, int] | None:
    """Where on the line the value of that field stands."""
    for start, part in _parts(line):
        if (match := _FIELD_LINE.match(part)) and field_name(match[1]) == name:
            return start + len(part[: match.start(2)].rstrip()), start + len(part)
    return None


def with_status_remarks(fields: Fields) -> Fields:
    """A status may carry remarks of its own: "READY (kept 2026-01-05)"."""
    status = fields.get("status", "")
    if status.isalpha() or not status:
        return fields
    remarks: Fields = {}
    for match in _BRACKETS.finditer(status):
        _take(match[1] or match[2] or "", remarks)
    if until := re.search(rf"deferred (?:until|to) ({DATE})", status, re.IGNORECASE):
        remarks["until"] = until[1]
    return fields | {name: remarks[name] for name in ("kept", "until", "session") if name in remarks}


def field_lines(lines: Iterable[str]) -> Fields:
    fields: Fields = {}
    for line in lines:
        for _, part in _parts(line):
            if field := field_line(part):
                fields.setdefault(*field)
    return with_status_remarks(fields)
