"""A token budget is spent on hits in tiers: headlines, Current Views, then depth and linked pages."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cockpit.agents.transcript import USER
from cockpit.base.files import markdown, phrases
from cockpit.base.files.dates import iso, local_day
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.memory.notes import Note, estimate_tokens
from cockpit.features.memory.recall.hits import Hit
from cockpit.features.memory.recall.sources import SOURCES

DEFAULT_BUDGET = 1500
DEFAULT_LIMIT = 8
_DEEP = 3
"""Only the best few hits earn their linked pages."""
_WORTH_CUTTING = 60
_LINKS = 3
_AROUND = 300


@dataclass
class RecallResult:
    hit: Hit
    place: str
    headline: str
    replaced_by: str | None = None
    view: str = ""
    depth: str = ""
    before: str = ""
    after: str = ""
    """This is the rest of an exchange."""
    linked: list[tuple[str, str, str]] = field(default_factory=list)
    """This holds each linked page's path, title and Current View or headline."""

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, (self.headline, self.view, self.depth)))

    def markdown(self, rank: int) -> str:
        """Everything that comes from a file is on one line of a heading, or marked as quotation."""
        passage = self.hit.passage
        title = phrases.shorten(passage.title, 140)
        if self.hit.thread and title.partition(",")[0] == USER:
            title = title.replace(USER, "User", 1)
        own = f"{title.partition(',')[0]}: {self.text}" if self.before or self.after else self.text
        parts = [self.before, own, self.after]
        parts += [f"Links to {name} ({path}): {text}" for path, name, text in self.linked]
        text = "\n\n".join(filter(None, parts))
        place = phrases.shorten(f"{self.place}:{passage.line}", 500)
        where = ", ".join(filter(None, (passage.kind, place, self.hit.standing)))
        if hit_thread := self.hit.thread:
            where = f"thread {hit_thread}"
            if self.hit.session:
                where = f"session {self.hit.session}, {where}"
        return "\n".join([f"{rank}. {title} ({where})", phrases.quotation(text, len(text))])

    def as_json(self) -> dict[str, Any]:
        passage = self.hit.passage
        return {
            "path": self.place,
            "line": passage.line,
            "title": passage.title,
            "score": round(self.hit.score, 4),
            "text": self.text,
            "kind": passage.kind,
            "date": str(local_day(passage.ts)) if passage.ts else None,
            "retired": self.hit.is_retired,
            "replaced_by": self.replaced_by,
            "linked": [{"path": path, "title": title, "text": text} for path, title, text in self.linked],
            "session": self.hit.session,
            "thread": self.hit.thread,
            "exchange": [
                {"who": said.who, "ts": iso(said.ts or None), "text": phrases.shorten(said.text, _AROUND)}
                for said in self.hit.exchange
            ],
        }


def results_markdown(results: list[RecallResult]) -> str:
    return "\n\n".join(result.markdown(rank) for rank, result in enumerate(results, 1))


def _view(note: Note) -> str:
    section = note.current_view
    return markdown.body_text(note.lines, section.heading + 1, section.end) if section else ""


class _Spender:
    def __init__(self, budget: int) -> None:
        self.results: list[RecallResult] = []
        self._budget = budget

    @property
    def left(self) -> int:
        return self._budget - estimate_tokens(results_markdown(self.results))

    def give(self, result: RecallResult, part: str, text: str) -> None:
        """Set a part to as much of `text` as fits."""
        room = self.left
        setattr(result, part, text)
        while text and self.left < 0:
            text = text[: min(len(text) * 9 // 10, room * 4)] if room >= _WORTH_CUTTING else ""
            setattr(result, part, text and text.rstrip() + "…")


def tiered(memory: MemoryFiles, hits: list[Hit], budget: int) -> list[RecallResult]:
    """Return the hits whose headlines fit, with whatever more the budget allows. The first always stays."""
    whole = {source.kind for source in SOURCES if source.is_note}
    notes = [memory.note(hit.path) if hit.passage.kind in whole else None for hit in hits]
    spender = _Spender(budget)
    results = spender.results
    for hit, note in zip(hits, notes, strict=True):
        headline = (note.headline if note else "") or markdown.first_line(hit.passage.text)
        place = memory.workspace.relative(hit.path)
        successor = memory.workspace.relative(hit.replaced_by) if hit.replaced_by else None
        results.append(RecallResult(hit, place, phrases.shorten(headline, 200), successor))
        if spender.left < 0 and len(results) > 1:
            results.pop()
            break
    pairs = list(zip(results, notes, strict=False))
    for result, note in pairs:
        if note and (view := _view(note)):
            _deepen(spender, result, "view", view)
    for result, note in pairs:
        passage = result.hit.passage.text
        # A description that matched is shown already; what the reader lacks is the note itself.
        text = (
            note.body[:1500] if note and passage == note.field("description") and not result.view else passage
        )
        if text not in result.text:
            _deepen(spender, result, "depth", text)
    for result in results:
        exchange = result.hit.exchange
        own = next((place for place, said in enumerate(exchange) if result.hit.passage.text in said.text), 0)
        for part, others in (("before", exchange[:own]), ("after", exchange[own + 1 :])):
            spender.give(
                result, part, "\n\n".join(f"{s.speaker}: {phrases.shorten(s.text, _AROUND)}" for s in others)
            )
    shown = {hit.path for hit in hits[: len(results)]}
    for result, note in pairs[:_DEEP]:
        if note is None:
            continue
        for path in _linked(memory, note, shown):
            page = memory.note(path)
            summary = phrases.shorten(_view(page) or page.headline, 400)
            result.linked.append((memory.workspace.relative(path), page.title, summary))
            if spender.left < 0:
                result.linked.pop()
            shown.add(path)
    return results


def _deepen(spender: _Spender, result: RecallResult, part: str, text: str) -> None:
    """Add more of a hit's text. Text that opens with the headline takes the headline's place."""
    headline = result.headline
    if phrases.shorten(markdown.first_line(text), 200) == headline:
        result.headline = ""
    spender.give(result, part, text)
    if not getattr(result, part):
        result.headline = headline


def _linked(memory: MemoryFiles, note: Note, shown: set[Path]) -> list[Path]:
    targets = dict.fromkeys(path for _, path in memory.outgoing(note.path) if path)
    return [path for path in targets if path in memory.entries and path not in shown][:_LINKS]
