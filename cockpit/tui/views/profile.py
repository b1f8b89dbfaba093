"""The cards, lines and evidence of the Preferences page."""

from collections.abc import Iterator
from dataclasses import dataclass

from cockpit.base.files.dates import short
from cockpit.base.files.phrases import count
from cockpit.core.board.records import Board
from cockpit.core.board.records import BoardRow as Session
from cockpit.features.calibration import selfmod
from cockpit.features.calibration.overview import Profile, change_words, is_flagged
from cockpit.features.calibration.records import Delivery, DoubtfulCase, Preference, ProfileChange
from cockpit.widgets.charts import gauge
from cockpit.widgets.spans import Line, Span, cell, paragraphs, width_of, wrap

VIEWS = ("All", "Effectiveness", "Review", "Delivered", "History")
_SHORT = ("All", "Effect", "Review", "Sent", "Log")
_OUTCOME_ROLES = {"followed": "ok", "ignored": "warn", "corrected": "alarm", None: "dim"}
_CASES = {
    selfmod.REPHRASE: ("reword?", "It is followed only about half the time.", "reword it"),
    selfmod.PROMOTION: ("pin?", "It is mostly followed, in several threads.", "pin it"),
    selfmod.CONFLICT: (
        "conflict",
        "A proposed preference seems to say the opposite.",
        "let that one replace it",
    ),
}
_OTHER_CASE = ("review", "", "reword it")


@dataclass(frozen=True, slots=True)
class PreferenceLine:
    """A line of any view: a row, and what the view shows of it."""

    row: Preference | None
    of: DoubtfulCase | Delivery | ProfileChange | None = None

    @property
    def key(self) -> tuple[str, int]:
        shown = self.of or self.row
        return type(shown).__name__, shown.id if shown else 0


def entries(profile: Profile, view: str, session: Session | None) -> list[PreferenceLine]:
    if view == "All":
        return [PreferenceLine(row) for row in profile.rows.values() if row.state != "deleted"]
    if view == "Effectiveness":
        given = [row for row in profile.rows.values() if row.delivered and row.state == "live"]
        return [
            PreferenceLine(row)
            for row in sorted(given, key=lambda row: (not row.judged, row.follow_rate or 0))
        ]
    if view == "Review":
        return [PreferenceLine(profile.rows[review.row], review) for review in profile.reviews]
    if view == "History":
        return [
            PreferenceLine(profile.rows.get(change.row or 0), change) for change in reversed(profile.history)
        ]
    threads = {thread.id for thread in session.threads} if session else set()
    return [PreferenceLine(profile.rows[one.row], one) for one in profile.deliveries if one.thread in threads]


def origin(row: Preference, board: Board) -> str:
    if row.place:
        return f"From {row.place[0].name}:{row.place[1]}"
    session = next((one for one in board.rows if any(t.id == row.origin for t in one.threads)), None)
    where = ""
    if session:
        where = f" in {session.label}"
    elif row.origin:
        where = f" in thread {row.origin[:8]}"
    return f"You said this{where}" if row.quote else f"Added{where}"


def _percent(rate: float | None) -> str:
    return "–" if rate is None else f"{rate:.0%}"


def cards(profile: Profile, width: int, height: int) -> list[Line]:
    summary = profile.summary
    state = "off" if not summary.enabled else summary.mode or "on"
    figures = [
        (str(summary.rows), "in all", "bold"),
        (str(summary.deliveries), "delivered", "bold"),
        (_percent(summary.follow_rate), "followed", "ok" if summary.follow_rate else "dim"),
        (str(summary.to_review), "to review", "warn" if summary.to_review else "dim"),
        (str(summary.flagged), "flagged", "alarm" if summary.flagged else "dim"),
        (state, "by meaning" if profile.by_meaning else "by words", "info" if summary.enabled else "warn"),
    ][: max(1, width // 10)]
    each = width // len(figures)
    if height < 4 or each < 13:
        return [
            [Span(" "), *(cell(value, each, role) for value, _, role in figures)],
            [Span(" "), *(cell(name, each, "dim") for _, name, _ in figures)],
        ]

    def boxed(texts: list[tuple[str, str]]) -> Line:
        return [
            s
            for text, role in texts
            for s in (Span("│ ", "faint"), cell(text, each - 3, role), Span("│", "faint"))
        ]

    return [
        [Span(f"╭{'─' * (each - 2)}╮" * len(figures), "faint")],
        boxed([(value, role) for value, _, role in figures]),
        boxed([(name, "dim") for _, name, _ in figures]),
        [Span(f"╰{'─' * (each - 2)}╯" * len(figures), "faint")],
    ]


def view_bar(view: int, to_review: int, width: int) -> Line:
    line: list[Span] = []
    for index, name in enumerate(VIEWS if width >= 60 else _SHORT):
        text = f"{name} {to_review}" if name == "Review" and to_review else name
        line += [Span("  " if index else " "), Span(text, "tab" if index == view else "dim", f"view:{index}")]
    return [*line, Span("   ← →", "dim")] if width_of(line) + 6 <= width else line


def _says(row: Preference, width: int) -> Span:
    return cell(row.content, width, "" if row.state == "live" else "dim")


def _when(row: Preference) -> tuple[str, str]:
    if row.state != "live":
        return row.state.replace("superseded", "replaced"), "dim"
    if row.pinned:
        return "pinned", "accent"
    return ("always", "info") if row.is_standing else ("on topic", "dim")


def profile_line(row: Preference, width: int) -> Line:
    lead = [cell(row.id, 3, "dim", right=True), Span(" "), cell(_when(row)[0], 9, _when(row)[1])]
    return [*lead, _says(row, width - width_of(lead))]


def effect_line(row: Preference, width: int) -> Line:
    role = "ok" if (row.follow_rate or 0) > 0.6 else "warn"
    if is_flagged(row):
        role = "alarm"
    bar = [*gauge(row.follow_rate or 0, 8, role), Span(" ")] if width >= 60 else []
    counts = f"{row.delivered:>3} sent {row.ignored:>2} ignored {row.corrected:>2} corrected  "
    lead = [
        Span("▲" if is_flagged(row) else " ", "alarm"),
        cell(_percent(row.follow_rate), 4, role, right=True),
    ]
    lead += [
        Span(" "),
        *bar,
        cell(f"{row.followed}/{row.judged}", 6, "dim") if width < 90 else Span(counts, "dim"),
    ]
    return [*lead, _says(row, width - width_of(lead))]


def entry_line(entry: PreferenceLine, now: float, width: int) -> Line:
    of, lead = entry.of, []
    if isinstance(of, DoubtfulCase):
        lead = [
            cell(_CASES.get(of.kind, _OTHER_CASE)[0], 9, "warn"),
            cell(short(of.surfaced, timed=False), 7, "dim"),
        ]
    elif isinstance(of, Delivery):
        lead = [cell(short(of.at, now), 13, "dim")] if width >= 50 else []
        lead += [cell(of.outcome or "unjudged", 10, _OUTCOME_ROLES[of.outcome])]
    elif isinstance(of, ProfileChange):
        lead = [cell(short(of.at, now), 13, "dim"), cell(of.actor, 9, "dim")] if width >= 60 else []
        lead += [cell(of.action, 10, "dim" if of.undone else "info")]
    text = ""
    if entry.row:
        text = entry.row.content
    elif isinstance(of, ProfileChange):
        text = change_words(of)
    return [*lead, cell(text, width - width_of(lead))]


def _section(title: str, lines: list[str], width: int) -> Iterator[Line]:
    yield from ([], [Span(title, "key")]) if lines else ()
    for line in lines:
        yield from wrap([Span("• ", "dim"), Span(line)], width, 2)


def _about(entry: PreferenceLine, keys: dict[str, str], width: int) -> Iterator[Line]:
    of = entry.of
    if isinstance(of, DoubtfulCase):
        _, why, accept = _CASES.get(of.kind, _OTHER_CASE)
        yield from paragraphs(
            f"{why} {of.detail[:1].upper()}{of.detail[1:].rstrip('.')}.".strip(), width, "warn"
        )
        for name, text in (("profile-accept", accept), ("profile-keep", "keep it as it is")):
            yield [Span(keys[name], "key", name), Span(f" {text}", "dim", name)]
    elif isinstance(of, Delivery):
        score = "" if of.similarity is None else f" (score {of.similarity:.2f})"
        yield from wrap([Span(f"With the prompt{score}: ", "dim"), Span(of.prompt)], width)
        if of.outcome:
            verdict = Span(f"{of.outcome.capitalize()}. ", _OUTCOME_ROLES[of.outcome])
            yield from wrap([verdict, Span(of.evidence)], width)
    elif isinstance(of, ProfileChange):
        yield from paragraphs(
            f"Change {of.id}, by the {of.actor}: {of.action}. {change_words(of)}", width, "info"
        )
    yield from [[]] if of else []


def evidence(
    profile: Profile, entry: PreferenceLine, source: str, keys: dict[str, str], width: int
) -> Iterator[Line]:
    yield from _about(entry, keys, width)
    if (row := entry.row) is None:
        return
    yield from wrap([Span(row.content, "bold")], width)
    facts = [row.source, f"confidence {row.confidence:.2f}", _when(row)[0]]
    if row.root:
        facts.append(f"only in {row.root}")
    if row.thread:
        facts.append(f"only in thread {row.thread[:8]}")
    yield from paragraphs(" · ".join(facts), width, "dim")
    yield from ([], [Span("Evidence", "key")])
    yield from paragraphs(f"“{row.quote}”", width, "info") if row.quote else ()
    yield from paragraphs(f"{source}, {short(row.created, timed=False)}", width, "dim")
    record = f"Delivered {count(row.delivered, 'time')}: {row.followed} followed, {row.ignored} ignored, "
    yield from _section("Record", [f"{record}{row.corrected} corrected"] if row.delivered else [], width)
    if not row.is_standing:
        keywords = [f"Keywords: {row.keywords}"] if row.keywords else []
        yield from _section("Brought up by", [*keywords, *profile.phrasings.get(row.id, ())], width)
    changes = [c for c in profile.history if c.row == row.id and c.action != "add"]
    told = [f"{short(c.at, timed=False)}, {c.actor}: {c.action}. {change_words(c)}" for c in changes]
    yield from _section("History", told, width)
