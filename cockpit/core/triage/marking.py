"""Writing a decision into an item's own line, in the style that the item is written in."""

import re
from dataclasses import dataclass, replace
from datetime import date

from cockpit.base.files.dates import DATE
from cockpit.core.triage.boxes import BULLET, CHECKBOX, ticked
from cockpit.core.triage.layout import cell_spans
from cockpit.core.triage.records import Item
from cockpit.core.triage.remarks import Fields, field_span, split_title
from cockpit.core.triage.vocabulary import STATUS, status_word

_LEADING_STATUS = re.compile(
    rf"^[\W_]*?({STATUS})(?=[*`\]]*(?:\s*$|\s[—–(-]|[,;.:]| (?:until|to) {DATE}))", re.IGNORECASE
)
_STATUS_REMARKS = (
    re.compile(rf"(?:[(\[]|[,;] |\s[—–|·-] |status: )[*`]*({STATUS})[*`]*(?=[)\],;.]|\s[—–|·(-]|\s*$)", re.I),
    re.compile(rf"^[\W\d]*?({STATUS})[*`]*(?::| [—–-]) "),
)
_REMARKS = {
    "kept": re.compile(rf"(?<=\()kept {DATE}(?=\))", re.IGNORECASE),
    "until": re.compile(rf"\bdeferred (?:until|to) {DATE}", re.IGNORECASE),
    "session": re.compile(r"(?:(?<=[(\[])|(?<=[,;—–-] ))session:? \d+[a-z]?(?=[)\],;]|\s*$)", re.IGNORECASE),
}


@dataclass
class _Slot:
    """The stretch of one line that a decision may change."""

    index: int
    before: str
    text: str
    after: str
    is_field: bool
    status: str = ""
    """The item's status. Any other status word in a title is just a word."""

    def add(self, remark: str) -> None:
        self.text += f"{' ' if self.text else ''}({remark})"

    def set_remark(self, kind: str, remark: str) -> None:
        self.text, found = _REMARKS[kind].subn(remark, self.text, 1)
        if not found:
            self.add(remark)

    def replace_status(self, word: str) -> bool:
        forms = (_LEADING_STATUS,) if self.is_field else _STATUS_REMARKS
        found = (match for form in forms for match in form.finditer(self.text))
        match = next((m for m in found if self.is_field or status_word(m[1]) == self.status), None)
        if match:
            old, rest = match[1], self.text[match.end(1) :]
            if old.isupper() or "_" in word:
                new = word
            elif old.islower():
                new = word.lower()
            else:
                new = word.capitalize()
            until = re.match(rf" (?:until|to) {DATE}", rest, re.IGNORECASE)
            self.text = self.text[: match.start(1)] + new + rest[until.end() if until else 0 :]
        return match is not None

    def set_status(self, word: str, remark: str) -> None:
        if self.replace_status(word):
            return
        if self.is_field:
            self.text = f"{word} - {self.text}" if self.text.strip("-—– ") else word
        else:
            self.add(remark)


def _without_trailers(text: str) -> str:
    """The line without what must stay last on it: comments, closing hashes and a line break's backslash."""
    while True:
        text = text.rstrip()
        if text.endswith("-->") and (start := text.rfind("<!--", 0, -3)) >= 0:
            text = text[:start]
        elif text.endswith("#") and text.rstrip("#")[-1:].isspace():
            text = text.rstrip("#")
        elif text.endswith("\\"):
            text = text.rstrip("\\")
        else:
            return text


def _slot(line: str, index: int, start: int, end: int, *, is_field: bool) -> _Slot:
    text = line[start:end]
    body = _without_trailers(text).lstrip()
    lead = len(text) - len(text.lstrip()) if body else min(1, len(text))
    before = line[: start + lead] + (" " if not body and not lead else "")
    return _Slot(index, before, body, line[start + lead + len(body) :], is_field)


def _field_slot(item: Item, name: str) -> _Slot | None:
    if item.style == "table":
        spans = dict(reversed(list(zip(item.columns, cell_spans(item.lines[0]), strict=False))))
        return _slot(item.lines[0], 0, *spans[name], is_field=name != "title") if name in spans else None
    for index in item.field_lines:
        if span := field_span(item.lines[index], name):
            return _slot(item.lines[index], index, *span, is_field=True)
    return None


def _title_slot(item: Item) -> _Slot:
    cell = _field_slot(item, "title") if item.style == "table" else None
    return cell or _slot(item.lines[0], 0, 0, len(item.lines[0]), is_field=False)


def _last_slot(item: Item) -> _Slot | None:
    """The end of a list item's sentence, when that runs on over several lines."""
    line = item.lines[item.wraps]
    return (
        replace(_slot(line, item.wraps, 0, len(line), is_field=False), status=item.status)
        if item.wraps
        else None
    )


def _title_fields(item: Item) -> Fields:
    line = item.lines[0]
    lead = BULLET.match(line) or re.match(r"\s*#+\s+", line)
    return {} if item.style == "table" else split_title(line[lead.end() if lead else 0 :])[1]


def marked(item: Item, verb: str, value: str, today: date) -> tuple[int, str]:
    """Which of the item's lines changes, and its new text."""
    bullet = BULLET.match(item.lines[0]) if item.style == "list" else re.match(r"\s*#+\s+", item.lines[0])
    if verb == "close" and bullet and (box := CHECKBOX.match(item.lines[0], bullet.end())):
        return 0, ticked(item.lines[0], box)
    title = _title_slot(item)
    title.status = item.status
    # What stands on the title's line overrides a field, so it is the one to change.
    kind = {"keep": "kept", "defer": "until", "assign": "session"}.get(verb)
    in_title = bool(_REMARKS[kind].search(title.text)) if kind else "status" in _title_fields(item)
    field = (_field_slot(item, "session") if verb == "assign" else None) or _field_slot(item, "status")
    slot = title if in_title else field or _last_slot(item) or title
    if verb == "assign" and slot is field and _field_slot(item, "session"):
        if _names_one(slot.text):
            slot.text = re.sub(r"\d+[A-Za-z]?", value, slot.text)
        elif item.session != value:
            slot.text = f"{value} - was {slot.text}" if slot.text.strip("-—– ") else value
    elif verb == "assign":
        slot.set_remark("session", f"session {value}")
    elif verb == "close":
        slot.set_status("DONE", f"DONE {today}")
    elif verb == "escalate":
        word = "BLOCKED_ESCALATED" if item.waits_on_user else "ESCALATED"
        slot.set_status(word, word)
    elif verb == "defer":
        if not _REMARKS["until"].search(slot.text) and slot.replace_status("DEFERRED"):
            slot.text = re.sub(r"(?i)\b(deferred)(?=[)\],;]|\s|$)", rf"\1 until {value}", slot.text, count=1)
        slot.set_remark("until", f"{_spelling(slot.text)} until {value}")
    else:
        if "ESCALATED" in item.status:
            slot.replace_status("BLOCKED" if "BLOCKED" in item.status else "READY")
        slot.set_remark("kept", f"kept {today}")
    return slot.index, slot.before + slot.text + slot.after


def _names_one(text: str) -> bool:
    return bool(re.fullmatch(r"\D*\d+[A-Za-z]?\W*", text))


def _spelling(text: str) -> str:
    found = _REMARKS["until"].search(text)
    return found[0].split()[0] if found else "deferred"
