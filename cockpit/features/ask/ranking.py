"""The brief with a model's pass over it."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import Struct

from cockpit.agents.llm.answers import JsonAnswer
from cockpit.agents.llm.caller import Caller
from cockpit.agents.llm.records import QUOTATION, Request
from cockpit.base.files import markdown, phrases
from cockpit.base.files.dates import local_day
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.text import Document, edit_document
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.board.records import Board
from cockpit.core.sessions.bank_log import insert_block
from cockpit.features.ask.lookups import Lookups
from cockpit.features.ask.sources import Cited, Sources
from cockpit.features.brief.daily import SHOWN, BriefPart, brief_markdown

_MOST, _RECALLED, _PENDING = 10, 4, 100
_SYSTEM = f"""\
Rank the day of someone who runs many workstreams. Put first what loses most by waiting. \
Reply with JSON alone, with at most {_MOST} items: \
{{"items": [{{"source": "S1", "title": "what to do", "why": "one sentence"}}]}}. \
`source` is the id that stands above the quotation on which the item rests. {QUOTATION}"""


class _Item(Struct):
    title: str
    source: str | None = None
    why: str = ""


class _Ranking(Struct):
    items: list[_Item]


@dataclass
class Ranked:
    text: str
    """The ranking as markdown, or else the plain brief."""
    items: list[tuple[str, str, Cited]] = field(default_factory=list)
    dropped: int = 0
    model: str | None = None
    saved: Path | None = None
    warning: str | None = None

    def as_json(self, workspace: Workspace) -> dict[str, Any]:
        items = [
            {
                "title": title,
                "why": why,
                "session": s.session,
                "path": workspace.relative(s.path),
                "line": s.line,
            }
            for title, why, s in self.items
        ]
        saved = self.saved and workspace.relative(self.saved)
        rest = {"dropped": self.dropped, "model": self.model, "saved": saved, "warning": self.warning}
        return {"ranked": items or None, **rest}


def _material(workspace: Workspace, board: Board, parts: list[BriefPart], sources: Sources) -> str:
    text = [f"Today is {datetime.fromtimestamp(board.now):%A, %Y-%m-%d}."]
    for part in parts:
        text.append(f"## {part.title}")
        for line in part.lines[: SHOWN * 2]:
            title = f"{line.session} {line.text}".strip()
            text.append(sources.quote(title, line.note, line.path, line.line, line.session))
    quoted = {line.pending.key for part in parts for line in part.lines[: SHOWN * 2] if line.pending}
    others = [pending for pending in board.open_items if pending.key not in quoted]
    text.append(f"## Other pending items, {min(len(others), _PENDING)} of {len(others)}")
    for item in (pending.item for pending in others[:_PENDING]):
        text.append(
            sources.quote(f"{item.session or ''} {item.title}", "", item.path, item.line, item.session)
        )
    lookups, first = Lookups(workspace, sources), [line for part in parts for line in part.lines[:2]]
    return "\n\n".join(
        [*text, "## From memory", *(lookups.recall(line.text, 2) for line in first[:_RECALLED])]
    )


def _rank(caller: Caller, board: Board, parts: list[BriefPart], ranked: Ranked) -> None:
    if not (board.open_items or any(part.lines for part in parts)):
        raise CockpitError("There is nothing to rank.")
    caller.routes("judge")  # so that recall is not indexed for a call that cannot be made
    sources = Sources()
    material = _material(caller.workspace, board, parts, sources)
    reply = caller.call("judge", Request(_SYSTEM, (material,), shape=_Ranking))
    answer = JsonAnswer(reply, "items")
    for item in answer.items("items", _Item)[:_MOST]:
        if (source := sources.get(item.source or "")) and item.title.strip():
            title, why = (phrases.clean(phrases.shorten(text, 300)) for text in (item.title, item.why))
            ranked.items.append((title, why, source))
        else:
            ranked.dropped += 1
    if not ranked.items:
        raise CockpitError(f"{reply.model} ranked nothing that names a real source.")
    ranked.model, ranked.warning = reply.model, " ".join(answer.warnings()) or None


def ranked_brief(caller: Caller, board: Board, parts: list[BriefPart]) -> Ranked:
    workspace, day, ranked = caller.workspace, local_day(board.now), Ranked(brief_markdown(board, parts))
    try:
        _rank(caller, board, parts, ranked)
    except CockpitError as error:
        ranked.warning = f"This is the plain brief. {error}"
        return ranked
    block = ["## Ranked brief", ""]
    for number, (title, why, source) in enumerate(ranked.items, 1):
        block.append(f"{number}. **{title}** {why} (`{source.place(workspace)}`)")
    dropped = (
        f" Dropped {phrases.count(ranked.dropped, 'item')} with no real source." if ranked.dropped else ""
    )
    block += ["", f"Ranked by {ranked.model}.{dropped}"]
    ranked.text = "\n".join([f"# Brief for {day}", "", *block])

    def change(document: Document) -> None:
        """Replace only the brief's own section, since the user may keep notes in the same file."""
        lines = document.lines
        if not lines:
            document.splice(0, 0, [f"# Brief for {day}"])
        if found := markdown.sections(markdown.headings(lines), len(lines), "ranked brief"):
            body = range(found[0].heading, found[0].end)
            last = next((i for i in body if lines[i].startswith("Ranked by ")), found[0].heading)
            document.splice(found[0].heading, last + 1, block)
        else:
            insert_block(document, len(lines), block)

    path = workspace.path(workspace.config.daily_folder) / f"{day}-brief.md"
    try:
        edit_document(path, change, create=True)
        ranked.saved = path
    except CockpitError as error:
        ranked.warning = f"It was not saved: {error}"
    return ranked
