"""Each method here reads a search's hits, or the conversation or note in which one of them lies."""

import threading
from pathlib import Path

from msgspec.structs import replace

from cockpit.agents.blocks import ANSWER, TYPED
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.secrets import MASK, find_secrets
from cockpit.base.files.text import read_document
from cockpit.core.board.conversation import read_around, read_thread
from cockpit.core.board.records import ThreadLine
from cockpit.features.memory.recall.engine import Recall
from cockpit.features.memory.recall.hits import Hit, best_of_all, typed_filters
from cockpit.features.memory.recall.sources import SOURCES
from cockpit.web.boards import Boards
from cockpit.web.session_pages import Query, Values, bookmark_in, number_in
from cockpit.web.surveys import Surveys

_HITS = 12
_AROUND = 600
"""So many of a note's lines are shown on each side of a hit."""


def _typed(query: Query) -> str:
    return query.get("q", "")[:500].strip()


def _masked(hit: Hit) -> Hit:
    """A passage may begin or end inside a secret, which only the whole of what was said gives away."""
    text = hit.passage.text
    whole = next((said.text for said in hit.exchange if text in said.text), text)
    begins = whole.index(text)
    for start, end in reversed(list(find_secrets(whole))):
        if start < begins + len(hit.passage.text) and end > begins:
            text = text[: max(0, start - begins)] + MASK + text[end - begins :]
    return replace(hit, passage=hit.passage._replace(text=text))


class SearchPages:
    def __init__(self, boards: Boards, surveys: Surveys) -> None:
        self._boards, self._surveys, self._one_at_a_time = boards, surveys, threading.Lock()
        self._engines: dict[str, Recall] = {}

    def _engine(self, name: str) -> Recall:
        """The caller holds the lock."""
        if name not in self._engines:
            self._engines[name] = Recall(self._boards.workspace(name))
        self._engines[name].refresh()
        return self._engines[name]

    def search(self, query: Query) -> Values:
        values: Values = {"typed": _typed(query), "words": "", "hits": [], "why_not": ""}
        if not values["typed"]:
            return values
        try:
            words, only = typed_filters(values["typed"], self._boards.whole.now)
        except CockpitError as error:
            return values | {"why_not": str(error)}
        found = {}
        for name in self._boards.workspaces:
            with self._one_at_a_time:
                engine = self._engine(name)
                engine.refresh_conversations()
                try:
                    found[name] = engine.search(words, _HITS, talk=True, only=only)
                except CockpitError as error:
                    values["why_not"] = str(error)
        return values | {"words": words, "hits": [_masked(hit) for hit in best_of_all(words, found, _HITS)]}

    def conversation(self, query: Query) -> Values:
        name, key, at = query.get("in", ""), query.get("thread", ""), number_in(query, "at")
        with self._surveys.of(name) as survey:
            if key not in survey.own_threads():
                raise CockpitError("This workspace has no such thread.")
            thread = ThreadLine(key, survey.threads.path(key), 0, live=False)
            row = self._boards.boards[name].row(survey.payer_of(key, at) or key)
        if before := bookmark_in(query):
            page, has_later = read_thread(thread, before), False
        else:
            page, has_later = read_around(thread, at)
        said = [one.id for one in page.blocks if one.kind in (TYPED, ANSWER) and int(one.ts) == at]
        found = said[0] if said else next((one.id for one in page.blocks if one.ts >= at), "")
        values = {"name": name, "thread": key, "at": at, "row": row, "words": _typed(query)}
        return values | {"page": page, "found": "" if before else found, "has_later": has_later}

    def note(self, query: Query) -> Values:
        """Only a file that a search reads can be opened."""
        path, line = Path(query.get("path", "")), max(0, number_in(query, "line") - 1)
        with self._one_at_a_time:
            memory = self._engine(query.get("in", "")).memory
            if not any(path in source.find(memory) for source in SOURCES):
                raise CockpitError("There is no such note. It may have been moved.")
        lines, start = read_document(path).lines, max(0, line - _AROUND)
        shown = lines[start : line + _AROUND]
        if path.suffix == ".jsonl":
            shown, start = ["```", *lines[line : line + 1], "```"], line
        values = {"title": path.name, "where": memory.workspace.relative(path), "words": _typed(query)}
        return values | {"text": "\n".join(shown), "line": line - start, "is_part": len(shown) < len(lines)}
