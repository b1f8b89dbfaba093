"""What recurs across notes and banks. Code finds it, a model writes it up, and code checks each citation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from msgspec import Struct

from cockpit.agents.llm.answers import JsonAnswer
from cockpit.agents.llm.caller import Caller
from cockpit.agents.llm.records import QUOTATION, Request
from cockpit.base.files import markdown, phrases
from cockpit.base.search.words import STOP_WORDS
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.folder import read_sessions
from cockpit.features.memory.facts import Facts
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.memory.statements import statements_of

_THEMES, _QUOTED, _FILES = 12, 5, 3
_OF_THE_FORM = {"next action", "open loops", "files touched", "current view"}
_SYSTEM = f"""\
Each theme below recurs in someone's notes. Say what is worth their knowing: a pattern, a tension, or \
something learned in one place that would help in another. Leave out a theme that shows nothing. Reply with \
JSON alone: {{"claims": [{{"claim": "one or two sentences", "citations": [{{"source": "S1", "quote": "exact \
words from that source"}}]}}]}}. {QUOTATION}"""


class Mention(NamedTuple):
    workspace: str
    path: str
    line: int
    text: str

    @property
    def place(self) -> str:
        return f"{self.workspace}: {self.path}:{self.line}"


class _Citation(Struct):
    source: str = ""
    quote: str = ""


class _Claim(Struct):
    claim: str
    citations: list[_Citation] = []


class _Claims(Struct):
    claims: list[_Claim]


def _mentions(workspace: Workspace) -> Iterator[Mention]:
    memory, name = MemoryFiles(workspace), workspace.name or workspace.root.name
    pitfalls = (memory.note(path) for path, entry in memory.entries.items() if entry.layer == "pitfall")
    for one in (*Facts(memory).live(), *(one for note in pitfalls for one in statements_of(note))):
        yield Mention(name, workspace.relative(one.path), one.line, one.text)
    for session in read_sessions(workspace):
        for entry in session.banks:
            for line in entry.body.partition("**Files touched**")[0].split("\n"):
                yield Mention(
                    name, workspace.relative(session.path), entry.line, markdown.unformatted(line[:1000])
                )


def recurring(workspaces: Sequence[Workspace]) -> dict[str, list[Mention]]:
    """Pairs of words that three files or two workspaces share, each with a few of its mentions."""
    files: defaultdict[str, dict[tuple[str, str], Mention]] = defaultdict(dict)
    for mention in (mention for workspace in workspaces for mention in _mentions(workspace)):
        for pair in pairwise(markdown.words(mention.text).split()):
            if STOP_WORDS.isdisjoint(pair) and all(word.isalpha() and word[2:] for word in pair):
                files[" ".join(pair)].setdefault((mention.workspace, mention.path), mention)
    reach = {term: (len({workspace for workspace, _ in found}), len(found)) for term, found in files.items()}
    themes, used = dict[str, list[Mention]](), set[Mention]()
    for term in sorted(reach.keys() - _OF_THE_FORM, key=lambda term: (reach[term], term), reverse=True):
        fresh = [mention for mention in files[term].values() if mention not in used]
        # One from each workspace comes before a second from any.
        mentions = list(dict.fromkeys([*{one.workspace: one for one in fresh}.values(), *fresh]))[:_QUOTED]
        if len(themes) < _THEMES and (
            len(mentions) >= _FILES or len({one.workspace for one in mentions}) > 1
        ):
            themes[term] = mentions
            used.update(mentions)
    return themes


def synthesis(themes: dict[str, list[Mention]], caller: Caller | None) -> tuple[dict[str, Any], str]:
    """The synthesis as JSON and as text. A claim stays only if every quotation that it cites is in its
    source.
    """
    listed = [{"theme": term, "sources": [one._asdict() for one in found]} for term, found in themes.items()]
    data: dict[str, Any] = {"themes": listed, "claims": [], "dropped": 0, "model": None}
    ids = {one: f"S{number}" for number, one in enumerate((m for found in themes.values() for m in found), 1)}
    material = "\n\n".join(
        "\n".join([f"## {term}", *(f"[{ids[m]}] {m.place}\n{phrases.quotation(m.text)}" for m in found)])
        for term, found in themes.items()
    )
    if not (caller and themes):
        return data, material or "Nothing recurs in three files, or in two workspaces."
    reply = caller.call("judge", Request(_SYSTEM, (material,), shape=_Claims))
    answer, sources, texts = JsonAnswer(reply, "claims"), {ids[m]: m for m in ids}, []
    for claim in answer.items("claims", _Claim):
        cited = [(sources.get(one.source.strip("[] ").upper()), one.quote) for one in claim.citations]
        sound = [
            m._replace(text=quote)
            for m, quote in cited
            if m and " " in markdown.words(quote) and markdown.words(quote) in markdown.words(m.text)
        ]
        if not sound or len(sound) < len(cited):
            data["dropped"] += 1
            continue
        data["claims"].append({"claim": claim.claim, "sources": [one._asdict() for one in sound]})
        texts.append("\n".join([claim.claim, *(f"  “{one.text}” ({one.place})" for one in sound)]))
    closing = f"Written by {reply.model}."
    if data["dropped"]:
        closing += f" Dropped {phrases.count(data['dropped'], 'claim')} whose citations did not check out."
    data["dropped"] += len(answer.slips)
    return data | {"model": reply.model}, "\n\n".join([*texts, closing, *answer.warnings()])
