"""The words with which people mark their tasks."""

import re
from functools import lru_cache
from unicodedata import normalize

from cockpit.base.files.markdown import words

CLOSED = (
    *("DONE", "COMPLETED", "COMPLETE", "CLOSED", "SHIPPED", "RESOLVED", "FIXED", "CANCELLED", "CANCELED"),
    *("DROPPED", "KILLED", "WONTFIX", "OBSOLETE", "SUPERSEDED", "ARCHIVED"),
)
UNSTARTED = ("READY", "NOT STARTED", "TO BUILD", "DEFERRED", "TODO", "TO DO", "OPEN", "PENDING", "BACKLOG")
UNDER_WAY = (
    "BLOCKED ESCALATED",
    "ESCALATED",
    "IN PROGRESS",
    "BLOCKED",
    "WAITING",
    "ACTIVE",
    "WIP",
    "PARTIAL",
)
STATUS = "|".join(word.replace(" ", "[ _-]") for word in CLOSED + UNSTARTED + UNDER_WAY)

FIELDS = {
    "title": r"tasks?|items?|to ?do|action(?: item)?|title|work(?: item)?|deliverable|pending(?: task)?",
    "status": r"status|state|状态",
    "added": r"added|created|date(?: added)?|opened|since|filed|raised|logged",
    "waits": r"waiting(?: on| for)?|waits (?:on|for)|gated(?: on| by)?|blocked (?:on|by)|blockers?|awaiting",
    "owner": r"owner|who|assignee|assigned to",
    "session": r"session|workstream",
    "acceptance": r"acceptance(?: criteria)?|ac|done when|definition of done|success criteria|dod",
    "completed": r"completed|closed|done|shipped|resolved",
    "kept": r"kept",
    "until": r"deferred(?: until| to)?|until",
    "options": r"options|choices",
    "blocks": r"blocks|blocking|unblocks",
    "depends": r"depends on|dependencies",
    "other": r"what|why|priority|effort|due|location|context|impact|estimate",
}
_FIELD = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in FIELDS.items()))

BOXES_ARE_NOT_TASKS = re.compile(
    r"(?:\d+ )*(?:(?:status )?(?:legend|key)|format|template|conventions|(?:success|acceptance) criteria"
    r"|definition of done|out of scope|non goals|.*排除.*)"
)
"""Sections in which even a tick box is an example or a criterion."""
MAY_BE_A_TASK = re.compile(r"(?:how to|appendix) .*|.* for future consideration|.* schema")
"""Titles of reference sections that a task can have too."""
NOT_TASKS = re.compile(
    r"(?:\d+ )*(?:(?:executive )?summary(?: statistics)?|statistics|(?:current |completion )?(?:status|state)"
    r"|(?:change ?)?log|history|notes?|overview|at a glance|about|purpose|(?:table of )?contents|glossary"
    r"|references?|links|(?:locked|past) decisions|decision log|(?:technical )?dependencies|execution plan"
    rf"|{BOXES_ARE_NOT_TASKS.pattern}|{MAY_BE_A_TASK.pattern})"
)
OPEN_SECTION = re.compile(
    r"(?:open|pending|active|current|remaining|next|my)(?: (?:tasks|items|work|steps|actions))?"
    r"|tasks|to ?dos?|backlog|inbox|action items|in progress|blocked|waiting|today|this week|later|someday"
)
"""Titles under which a list holds tasks, and not the steps of one task."""
CLOSED_SECTION = re.compile(
    r"(?:recently )?(?:done|completed|closed|shipped|resolved|archived?|finished|cancell?ed|dropped)"
    r"(?: (?:tasks|items|work|this \w+|\d.*))?|.*已(?:全部)?完成"
)


@lru_cache(maxsize=1024)
def field_name(label: str) -> str | None:
    match = _FIELD.fullmatch(words(label))
    return match.lastgroup if match else None


@lru_cache(maxsize=1024)
def status_word(text: str) -> str:
    """The status that `text` opens with. "Documentation complete, tests missing" has none."""
    match = re.match(rf"({STATUS})\b", re.sub(r"^won ?t (?:do|fix)\b", "wontfix", words(text)), re.IGNORECASE)
    if (
        match
        and match[1].upper() in CLOSED
        and re.match(r"[^(—–-]*\b(?:(?:but|except|when|once)\b|\?)", text)
    ):
        return ""
    if match:
        return match[1].upper()
    if text.strip(" *\ufe0f") in ("✅", "✔", "✓"):
        return "DONE"
    return ""


_GATE_HINTS = ("wait", "gated", "blocked", "need", "require", "pending", " to ", "user")


class UserMatcher:
    """A matcher recognises text that says an item waits on the user."""

    def __init__(self, name: str) -> None:
        self.name = name = normalize("NFKC", name)
        names = [re.escape(part) for part in dict.fromkeys([name, *name.split()[:1]]) if part]
        asks = r"(?:approval|decision|input|sign-?off|review|answer|call|go-ahead|confirmation|ok|feedback)"
        # "user" also begins "user research", which is nobody's turn.
        generic = rf"(?:the )?(?:user|human)(?!\w|[ -](?!{asks}|to\b|since\b|for\b|on\b)[a-z])"
        who = "(?:" + "|".join([generic, "you", "your", "me", *names]) + r")\b"
        self._who = re.compile(rf"@?{who}", re.IGNORECASE)
        self._says = re.compile(
            r"(?<!longer )(?<!not )"
            rf"\b(?:wait(?:s|ing)? (?:on|for)|awaiting|gated(?: on| by)?|blocked (?:on|by)):? @?{who}"
            rf"|\b(?:needs?|requires?|pending) {who}(?:['’]s)?(?: {asks})?"
            r"(?=\s*(?:[,.;:()\]|—–]|$)| (?:on|to|for|of|before|about|since|first|-) )"
            rf"|\b(?:needs?|requires?|pending|awaiting) (?:an? )?{asks} (?:from|by) {who}"
            rf"|(?:^|[—–:(\[] ?){who} to (?:approve|decide|confirm|review|sign|choose|answer)"
            r"|\buser[-_ ](?:gated|only)\b",
            re.IGNORECASE | re.MULTILINE,
        )

    def is_user(self, who: str) -> bool:
        return bool(self._who.match(normalize("NFKC", who).strip()))

    def says(self, text: str) -> bool:
        text = re.sub(r"[ \t]{2,}|\t", " ", normalize("NFKC", text))
        lower = text.lower()
        return any(hint in lower for hint in _GATE_HINTS) and bool(self._says.search(text.replace("*", "")))
