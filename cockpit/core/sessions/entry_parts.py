"""The labelled parts of a bank entry, read as models and people really write them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from cockpit.base.files import markdown

GOAL, INSTRUCTION, DECISION, FAILED, LOOP = "goal", "instruction", "decision", "failed", "loop"
DONE, SETTLED, NEXT, FILES, DISPLACED, OTHER = "done", "settled", "next", "files", "displaced", "other"

_CARRIED = (GOAL, INSTRUCTION, DECISION, FAILED, LOOP)
_USERS = r"(?:(?:the )?users?(?: s)? |standing )"
_LABELS = {
    GOAL: r"(?:session |current )?(?:goals?|objectives?|aim|purpose)",
    INSTRUCTION: rf"(?:what )?{_USERS}(?:said|asked(?: for)?|told (?:me|us)|wants|feedback|requests"
    r"|wishes|orders)|from the user"
    rf"|{_USERS}?(?:instructions?|preferences|corrections|constraints|rules|directives|requirements)",
    DECISION: r"(?:key |design |locked )?decisions?(?: made| taken| locked| log)?|decided",
    FAILED: r"tried(?: and| but)? failed|(?:what )?failed(?: approaches| attempts)?|dead ends?|ruled out"
    r"|(?:what |things that )?(?:didn t|did not) work|rejected(?: alternatives| approaches)?"
    r"|gotchas|pitfalls",
    LOOP: r"open(?: loops?| questions?| items?| issues| threads| tasks)?|still open|loose ends|unresolved"
    r"|outstanding(?: items| work)?|to ?dos?|follow ?ups?|remaining(?: work)?|blockers?|unfinished(?: work)?"
    r"|pending(?: items| tasks)?|not (?:yet )?done|left to do|waiting (?:on|for)|decisions? needed",
    DONE: r"(?:work |what (?:was|got) )?(?:done|completed|shipped|accomplished)|progress|findings",
    SETTLED: r"settled|closed(?: loops?)?|loops closed|resolved|superseded|retired|withdrawn",
    NEXT: r"(?:immediate )?next(?: actions?| steps?| up| session| time)?|up next|resume (?:here|pointer)",
    FILES: r"files(?: touched| changed| modified)?",
    DISPLACED: r"earlier resume note",
}
_KIND = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _LABELS.items()))
_REMARK = re.compile(r"[(/&,](?! ?failed)| [—–-] | and (?!failed)| this (?:session|thread)", re.IGNORECASE)
_BULLET = re.compile(r"(\s*)(?:[-*+•]|\d{1,3}[.)])\s+")
_BOLD = re.compile(r"[^\w*`]{0,4}(\*\*|__|\*)(?!\s)(.{1,80}?)\1 ?(?:\([^)]{0,60}\))? ?(:|[—–-] )?\s*(.*)")
_PLAIN = re.compile(r"([^:：`]{2,40}?)(?::(?!\S)|：| [—–] )\s*(.*)")
_FENCE = re.compile(r"(`{3,}|~{3,}) ?(markdown|md|text|)", re.IGNORECASE)
_TABLE_RULE = re.compile(r"\|[-:| ]+")
_TITLE = re.compile(r"#+ .*|\*\*[^*]+\*\*:?|.{1,60}:")
_NOTHING = re.compile(r"(?:none|nothing)(?: yet| new| pending| open| so far| this \w+)?|n a|tbd|empty|")
_NO_NEWS = re.compile(
    r"(?:none|nothing) (?:outstanding|failed|all \w+)"
    r"|no (?:new |open )*(?:loops|items|questions|blockers|instructions|decisions)(?: this \w+)?"
    r"|(?:unchanged|no change|same)(?: as before| (?:as|from|since) (?:the )?last \w+)?"
)
"""Words that only fill a part of the template. "Goal: unchanged" must not replace the goal."""
_ANNOUNCES = re.compile(
    r"(?i)(?:(?:\d\d?|one|two|three|four|five|a few|several)(?: remains?| left| open| new)?|as follows)[.:]?"
)
"""Words after a label that only announce its list, as in "Open loops: two remain"."""
_LONGEST_NOTE = 500


class EntryPart(NamedTuple):
    kind: str
    start: int
    """The index of its label's line."""
    end: int
    inline: str
    """What follows the label on its line."""
    is_bullet: bool = False


class _Label(NamedTuple):
    kind: str
    inline: str
    rank: int
    """A heading's level, or `_IN_TEXT` for any other label."""


_IN_TEXT = 7


def kind_of(title: str) -> str:
    found = _KIND.fullmatch(markdown.words(_REMARK.split(title[:100], 1)[0]))
    return found.lastgroup if found and found.lastgroup else OTHER


def says_nothing(text: str) -> bool:
    return len(text) < 40 and bool(_NOTHING.fullmatch(markdown.words(text) or text.strip("-—–.… ")))


def _label(line: str, following: str = "") -> _Label | None:
    if line.startswith("#") and (heading := markdown.heading_at(line)):
        title, _, inline = heading.title.partition(":")
        return _Label(kind_of(title), inline.strip("* "), heading.level)
    if bold := _BOLD.fullmatch(line):
        title, colon, inside = bold[2].partition(":")
        inline = f"{inside} {bold[4]}".strip()
        kind = kind_of(title) if colon or bold[3] or not inline else OTHER
        return _Label(kind, inline, _IN_TEXT) if bold[1] != "*" or kind != OTHER else None
    opens_list = len(line) < 40 and bool(_BULLET.match(following))
    if plain := _PLAIN.fullmatch(line):
        kind = kind_of(plain[1])
        is_label = kind != OTHER or (opens_list and not plain[2])
        return _Label(kind, plain[2], _IN_TEXT) if is_label else None
    if opens_list and kind_of(line) != OTHER:
        return _Label(kind_of(line), "", _IN_TEXT)
    return None


def _bullet_part(lines: Sequence[str], index: int, text: str) -> EntryPart | None:
    """A bullet such as "- Decision: pence" is a part that ends with the lines indented below it."""
    label = _label(text) if ":" in text[:45] or text.endswith("**") else None
    if label is None or label.kind == OTHER:
        return None
    end = index + 1
    while end < len(lines) and lines[end][:1].isspace():
        end += 1
    return EntryPart(label.kind, index, end, label.inline, is_bullet=True)


def _stays_inside(label: _Label, opened: _Label, before: Sequence[str]) -> bool:
    """Whether a label of no known kind only groups, or opens, an item of the part that is open."""
    if label.kind != OTHER or opened.kind == OTHER or opened.inline:
        return False
    if label.rank > opened.rank or not any(line.strip() for line in before):
        return label.rank >= opened.rank
    return bool(label.inline) and not any(map(_BULLET.match, before))


def parts_of(lines: Sequence[str]) -> list[EntryPart]:
    """The parts are in the order of their labels. What comes before the first label is in none."""
    hidden, _ = markdown.scan_blocks(lines)
    labels: list[tuple[int, _Label]] = []
    parts: list[EntryPart] = []
    for index, line in enumerate(lines):
        if not line.strip() or index in hidden or line.startswith(("  ", "\t", ">")):
            continue
        start, opened = labels[-1] if labels else (0, _Label(OTHER, "", 0))
        if bullet := _BULLET.match(line):
            if opened.kind in (OTHER, DONE) and (part := _bullet_part(lines, index, line[bullet.end() :])):
                parts.append(part)
            continue
        label = _label(line.strip(), "".join(lines[index + 1 : index + 3]))
        if label and label.kind in _CARRIED and _ANNOUNCES.fullmatch(label.inline):
            label = label._replace(inline="")
        if label and not _stays_inside(label, opened, lines[start + 1 : min(index, start + 9)]):
            labels.append((index, label))
    ends = [index for index, _ in labels[1:]] + [len(lines)]
    for (start, label), end in zip(labels, ends, strict=False):
        if label.inline and label.kind != NEXT:
            end = next((i for i in range(start, end) if not lines[i].strip()), end)
        parts.append(EntryPart(label.kind, start, markdown.body_span(lines, start, end)[1], label.inline))
    return sorted(parts, key=lambda part: part.start)


def _grouped(items: list[tuple[int, str]], titles: set[int]) -> list[tuple[int, str]]:
    """A line such as "Never:" goes in front of each item below it, which may be shown without the others."""
    found, title = [], ""
    for place, (index, text) in enumerate(items):
        if index not in titles:
            found.append((index, f"{title}: {text}" if title else text))
        elif place + 1 < len(items) and items[place + 1][0] not in titles:
            title = text.strip("#*: ")
        else:
            found.append((index, text.strip("# ")))
    return found


def items_of(
    lines: Sequence[str], start: int, end: int, inline: str = "", *, grouped: bool = True
) -> list[tuple[int, str]]:
    """Each bullet, paragraph or table row with its line's index. Wrapped lines and sub-bullets join in."""
    hidden, _ = markdown.scan_blocks(lines[start:end])
    items = [(start - 1, [inline])] if inline else []
    titles: set[int] = set()
    depth: int | None = None
    runs_on, in_comment = bool(inline), False
    for index in range(start, end):
        line = lines[index].expandtabs(4).replace("\xa0", " ")
        text, bullet = line.strip(), _BULLET.match(line)
        if index - start in hidden:
            in_comment = in_comment or text.startswith("<!--")
            if not in_comment:
                items = items or [(index, [])]
                items[-1][1].append(f"\n{line}")
                titles.discard(items[-1][0])
            in_comment, runs_on = in_comment and "-->" not in text, False
        elif _TABLE_RULE.fullmatch(text):
            del items[-1:]
        elif not text or markdown.is_rule(line):
            runs_on = False
        elif bullet and depth is not None and len(bullet[1]) > depth + 1:
            said = items[-1][1]
            said += [" " if said[-1].endswith((":", ".", ";", "*")) else "; ", line[bullet.end() :].strip()]
        elif bullet:
            items.append((index, [line[bullet.end() :].strip()]))
            depth, runs_on = len(bullet[1]), True
        elif items and not text.startswith(("|", "**", "#")) and (runs_on or line.startswith("  ")):
            items[-1][1].append(f" {text}")
        else:
            is_title = bool(_TITLE.fullmatch(text))
            items.append((index, [text.strip("| ")]))
            depth, runs_on = None, not is_title
            if is_title and grouped:
                titles.add(index)
    joined = [(index, "".join(said).strip()) for index, said in items]
    return _grouped([(index, text) for index, text in joined if not says_nothing(text)], titles)


def unfenced(lines: Sequence[str]) -> list[str]:
    """The lines of an entry that came inside a code fence, with the fence's own lines left blank."""
    result = list(lines)
    written = [index for index, line in enumerate(lines) if line.strip()]
    first = next((index for index in written[:3] if markdown.opener_of(lines[index])), None)
    fence = None if first is None else _FENCE.fullmatch(lines[first].strip())
    if first is None or fence is None:
        return result
    last = next((i for i in reversed(written) if i > first and lines[i].strip() == fence[1]), len(lines))
    is_labelled = any(part.kind != OTHER for part in parts_of(lines[first + 1 : last]))
    is_introduced = first == written[0] or lines[written[0]].rstrip().endswith(":")
    is_all = first == written[0] and (bool(fence[2]) or last >= written[-1])
    if is_all or (is_labelled and is_introduced):
        result[: first + 1] = [""] * (first + 1)
        result[last : last + 1] = [""]
    return result


def next_part(lines: Sequence[str], parts: Sequence[EntryPart]) -> EntryPart | None:
    """The part that names the next action. "Next action" itself wins over "Next steps"."""
    return max(
        (part for part in parts if part.kind == NEXT),
        key=lambda part: (not part.is_bullet, "action" in lines[part.start][:24].lower(), part.start),
        default=None,
    )


def part_text(lines: Sequence[str], part: EntryPart) -> str:
    return "\n".join([part.inline, *lines[part.start + 1 : part.end]]).strip()


class ReadEntry(NamedTuple):
    items: tuple[tuple[str, int, str], ...]
    """The kind, the line's index and the text of everything that is listed under a known label."""
    next_action: str
    account: str
    """What it tells of the work: all but its next action and the parts that are carried forward."""
    is_note: bool
    """Whether the entry is a line or two, as `bank --note` writes, and so says little of the thread before
    it.
    """


@lru_cache(maxsize=1024)
def read_entry(body: str) -> ReadEntry:
    lines = unfenced(body.split("\n"))
    parts = parts_of(lines)
    action = next_part(lines, parts)
    carried = [part for part in parts if part.kind in _CARRIED]
    items = tuple(
        (part.kind, index, text)
        for part in parts
        if part.kind in (*_CARRIED, DONE, SETTLED)
        for index, text in items_of(lines, part.start + 1, part.end, part.inline)
        if not _NO_NEWS.fullmatch(markdown.words(text[:100]))
    )

    def without(left_out: list[EntryPart]) -> list[str]:
        taken = {index for part in left_out for index in range(part.start, part.end)}
        return [line for index, line in enumerate(lines) if index not in taken and line.strip()]

    own = without([part for part in parts if part.kind in (NEXT, FILES, DISPLACED)])
    is_listed = bool(carried) or any(map(_BULLET.match, own[1:]))
    return ReadEntry(
        items,
        part_text(lines, action) if action else "",
        "\n".join(without([*carried, action] if action else carried)),
        not is_listed and sum(map(len, own)) < _LONGEST_NOTE,
    )
