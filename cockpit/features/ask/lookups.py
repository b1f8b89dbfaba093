"""What a model may look at. None of these changes a file of the user's or reaches the network."""

from collections.abc import Callable, Mapping
from functools import cached_property

from cockpit.agents.llm.records import ModelTool
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import shorten
from cockpit.base.files.secrets import mask
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.board.records import Board, BoardRow
from cockpit.core.board.wording import percent_words, state_words, unbanked_words
from cockpit.core.sessions.records import session_id
from cockpit.features.ask.sources import Sources
from cockpit.features.memory.recall.engine import Recall
from cockpit.features.memory.recall.tiers import tiered

Arguments = Mapping[str, str]
_ITEMS, _ENTRIES, _HITS = 40, 5, 6
_SESSION = "A session's number, such as 32."
TOOLS = (
    ModelTool("board", "The active sessions: state, context use, unbanked work, next action and requests."),
    ModelTool(
        "pending",
        "Open pending items, those that wait on the user first.",
        {"session": f"{_SESSION} Leave it out for all.", "words": "Only titles with these words."},
    ),
    ModelTool(
        "bank_log",
        f"A session's objective and its latest {_ENTRIES} bank entries.",
        {"session": _SESSION, "skip": "How many of the latest to pass over."},
    ),
    ModelTool("recall", "Search facts, rules, notes, bank entries and digests.", {"query": "A few words."}),
)


class Lookups:
    """One reading of the workspace, for one question."""

    def __init__(self, workspace: Workspace, sources: Sources) -> None:
        self._workspace, self._sources = workspace, sources
        self.tools: dict[str, Callable[[Arguments], str]] = {
            "board": self._sessions,
            "pending": self._pending,
            "bank_log": self._bank_log,
            "recall": lambda given: self.recall(given.get("query", "")),
        }

    @cached_property
    def board(self) -> Board:
        return BoardBuilder(self._workspace).build()

    @cached_property
    def _engine(self) -> Recall:
        engine = Recall(self._workspace)
        engine.refresh()
        return engine

    def row(self, number: str) -> BoardRow:
        row = self.board.row(session_id(number))
        if row is None:
            raise CockpitError(f"There is no session {number[:20]!r}.")
        return row

    def _sessions(self, _: Arguments) -> str:
        found = []
        for row in self.board.sessions:
            if row.session and not row.ended:
                facts = (
                    f"State: {state_words(row)[1]}. "
                    f"Context: {percent_words(row) or 'unknown'} ({row.level}). "
                    f"Unbanked: {unbanked_words(row) if row.unbanked else 'nothing'}.\n"
                    f"Last: {row.session.last_touch[:200]}\nNext: {row.session.pointer[:300]}"
                    + "".join(f"\nIt {shorten(mask(request.headline), 500)}" for request in row.requests)
                    + (f"\nIt seems to ask: {mask(row.question)}" if row.question else "")
                )
                found.append(
                    self._sources.quote(f"Session {row.label}", facts, row.session.path, None, row.id)
                )
        return "\n\n".join(found) or "There are no active sessions."

    def _pending(self, given: Arguments) -> str:
        wanted = self.row(given["session"]).id if given.get("session") else None
        words = given.get("words", "").casefold().split()
        items = [
            one
            for one in self.board.open_items
            if wanted in (None, one.item.session) and all(word in one.item.title.casefold() for word in words)
        ]
        found = []
        for one in sorted(items, key=lambda one: not one.item.waits_on_user)[:_ITEMS]:
            item, age = one.item, "unknown" if one.age_days is None else one.age_days
            flags = ", ".join(one.flags) or "none"
            facts = f"Session: {item.session or 'none'}. Days open: {age}. Flags: {flags}."
            found.append(self._sources.quote(item.title, facts, item.path, item.line, item.session))
        return "\n\n".join(
            [f"{len(found)} of {len(items)} open items. Gated means: waits on the user.", *found]
        )

    def _bank_log(self, given: Arguments) -> str:
        session = self.row(given.get("session", "")).session
        assert session
        skip = int(given["skip"][:6]) if given.get("skip", "").isdecimal() else 0
        quote, path = self._sources.quote, session.path
        found = [quote(f"Session {session.label}", session.objective, path, None, session.id)]
        for entry in session.banks[::-1][skip : skip + _ENTRIES]:
            found.append(quote(f"{session.label}: {entry.heading}", entry.body, path, entry.line, session.id))
        return "\n\n".join([f"It has {len(session.banks)} entries. The newest come first.", *found])

    def recall(self, query: str, limit: int = _HITS) -> str:
        results = tiered(self._engine.memory, self._engine.search(query, limit), 300 * limit)
        found = [
            self._sources.quote(one.hit.passage.title, one.text, one.hit.path, one.hit.passage.line)
            for one in results
        ]
        return "\n\n".join(found) or "Nothing found."
