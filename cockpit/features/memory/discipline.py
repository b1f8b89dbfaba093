"""These checks find facts with more than one home: values that disagree, copies, and listed connections."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from cockpit.base.files import markdown
from cockpit.base.files.paths import listing
from cockpit.base.files.phrases import shorten
from cockpit.base.search.words import STOP_WORDS
from cockpit.core.actions.findings import Finding
from cockpit.features.memory.facts import Facts
from cockpit.features.memory.faults import fault_at
from cockpit.features.memory.files import MemoryFiles, link_key
from cockpit.features.memory.statements import Statement, json_fault, statements_of
from cockpit.features.memory.tool_listing import listed_tools, mentions
from cockpit.features.memory.tools import Setup

_SECONDS = {"s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600}
_UNITS = {name: ("time", size) for name, size in (_SECONDS | {"day": 86_400, "week": 604_800}).items()}
_UNITS |= {f"{prefix}b": ("bytes", 1000**power) for power, prefix in enumerate("kmgt", 1)}
_VALUE = re.compile(
    rf"(?<![\w.#-])([£$€]?)(\d[\d,]*(?:[.:]\d+)*)(?: ?({'|'.join(_UNITS)})s?\b|(%|[a-z]{{1,3}}\b))?(?![\w-])"
)
_LABELLED = re.compile(r"[^.:]{1,40}: ")
_OF_THE_PAST = re.compile(r"\d{4}-\d\d|\b(?:was|were|had|until|before|previously|used to|e\.g)\b")
_EMPTY = STOP_WORDS - {"not", "no"} | {"now", "currently", "set", "stay", "stays", "always", "per"}
_COPIED = 160
"""This many characters of whole lines are a copy, and no longer a quotation."""


def _claim(statement: Statement) -> tuple[object, str] | None:
    """Return what a sentence with one value is about, and that value."""
    text = statement.text.lower()
    values = _VALUE.findall(text)
    subject = {
        word.removesuffix("s") for word in re.findall(r"[^\W_]+", _VALUE.sub(" ", text)) if word not in _EMPTY
    }
    if len(values) != 1 or len(subject) < 2 or _OF_THE_PAST.search(text):
        return None
    sign, number, unit, ending = values[0]
    kind, size = _UNITS.get(unit, (ending, 1))
    number = re.sub(r"\.0+$|,|^0(?=\d)", "", number)
    is_amount = unit and re.fullmatch(r"\d+(?:\.\d+)?", number)
    return (frozenset(subject), sign, kind), f"{float(number) * size:g}" if is_amount else number


def _have_own_subjects(one: Statement, other: Statement, canonical: set[Path]) -> bool:
    """ "Day rate: 800" is about whatever its note is about. Only a canonical file speaks for all."""
    are_labelled = _LABELLED.match(one.text) and _LABELLED.match(other.text)
    are_peers = (one.path in canonical) == (other.path in canonical)
    return bool(are_labelled) and are_peers and one.about != other.about


def _disagreements(statements: list[Statement], canonical: set[Path]) -> Iterator[Finding]:
    first: dict[object, tuple[Statement, str]] = {}
    for whole in sorted(statements, key=lambda one: one.path not in canonical):
        for one in (whole._replace(text=text) for text in re.split(r"(?<=[.;!]) +", whole.text)):
            if claim := _claim(one):
                other, value = first.setdefault(claim[0], (one, claim[1]))
                if (
                    value != claim[1]
                    and other.path != one.path
                    and not _have_own_subjects(one, other, canonical)
                ):
                    place = f"{other.path.name}:{other.line}"
                    if other.path in canonical:
                        place = f"the canonical {place}"
                    message = f"“{shorten(one.text, 80)}” disagrees with {place}, “{shorten(other.text, 80)}”"
                    yield fault_at("disagreement", one.path, one.line, message)


def _copies(memory: MemoryFiles, facts: Facts) -> Iterator[Finding]:
    """Find notes that repeat a long statement, or three, of a file that is their one official home."""
    live = [path for path in memory.canonical if path not in facts.lineage.successors]
    homes = {markdown.words(one.text): path for path in live for one in statements_of(memory.note(path))}
    if not homes:
        return
    for path in memory.entries.keys() - {*memory.canonical, *facts.lineage.successors}:
        sizes, lines = Counter[Path](), dict[Path, list[int]]()
        for one in statements_of(memory.note(path)):
            if len(one.text) >= 15 and (home := homes.get(markdown.words(one.text))):
                sizes[home] += len(one.text)
                lines.setdefault(home, []).append(one.line)
        for home in (home for home in sizes if sizes[home] >= _COPIED or len(lines[home]) >= 3):
            yield fault_at(
                "copied-canonical", path, lines[home][0], f"this copies {home.name}; point to it instead"
            )


def _connections(memory: MemoryFiles) -> Iterator[Finding]:
    root = memory.workspace.root
    folders = {root, root / "reference", root / "context", *memory.folders}
    folders.add(memory.workspace.path(memory.workspace.config.tool_map).parent)
    for path in (
        f / name for f in folders for name in listing(f) if link_key(name) == "connections-registry"
    ):
        note = memory.note(path)
        servers = {tool.name for tool in Setup(memory.workspace).tools if tool.kind == "server"}
        for name in (name for name in servers if name != "cockpit" and not mentions(note, [name])):
            yield fault_at("connection-unlisted", path, 1, f"server {name} is set up but not listed")
        for kind, line, name in listed_tools(note):
            # An account's connectors are in no file.
            is_connector = re.search(r"connector|claude\.ai", note.lines[line - 1], re.IGNORECASE)
            if kind == "server" and not is_connector and name.casefold() not in map(str.casefold, servers):
                yield fault_at("connection-gone", path, line, f"server {name} is listed but not set up")


def check_discipline(memory: MemoryFiles) -> Iterator[Finding]:
    facts = Facts(memory)
    for path in memory.canonical:
        if fault := memory.note(path).unreadable or json_fault(memory.note(path)):
            yield fault_at("unreadable", path, 1, fault)
    yield from _disagreements(list(facts.live()), set(memory.canonical))
    yield from _copies(memory, facts)
    yield from _connections(memory)
