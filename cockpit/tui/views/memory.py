"""The memory as a tree of lines, and its budget."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cockpit.base.files import phrases
from cockpit.base.files.dates import local_day
from cockpit.features.memory.files import ALWAYS, LAYERS, ON_DEMAND, SCOPED, MemoryFile
from cockpit.features.memory.links import Link
from cockpit.features.memory.overview import INVARIANT, OPEN_ITEM, Overview
from cockpit.features.memory.places import shown
from cockpit.features.memory.recall.hits import Hit
from cockpit.widgets.spans import Line, Span, cell, paragraphs, width_of, wrap

_TIERS = {ALWAYS: ("●", "warn"), SCOPED: ("◐", "info"), ON_DEMAND: ("○", "dim")}
_LONG_LAYER = 30


@dataclass(frozen=True, slots=True)
class Node:
    key: str
    lead: Span
    text: str
    role: str = ""
    note: tuple[Span, ...] = ()
    brief_note: tuple[Span, ...] = ()
    """Stands in for `note` in a narrow pane."""
    path: Path | None = None
    line: int | None = None
    is_finding: bool = False
    said: Hit | None = None


def node_line(node: Node, width: int) -> Line:
    note = node.note if width - width_of(node.note) >= 26 else node.brief_note
    return [node.lead, cell(node.text, width - width_of([node.lead, *note]), node.role), *note]


def _cost(tiers: Collection[str], tokens: int) -> dict[str, tuple[Span, ...]]:
    size = cell(phrases.tokens(tokens) if tokens else "", 6, "dim", right=True)
    marks = [Span(*_TIERS[tier]) for tier in _TIERS if tier in tiers]
    name = Span(
        f" {next(iter(tiers)) if len(tiers) == 1 else 'mixed':<11}",
        marks[0].role if len(tiers) == 1 else "dim",
    )
    return {"note": (Span(" "), *marks, name, size), "brief_note": (Span(" "), *marks, size)}


def _file(overview: Overview, entry: MemoryFile) -> Node:
    path, workspace = entry.path, overview.memory.workspace
    name = path.relative_to(entry.folder).as_posix() if entry.folder else shown(workspace, path)
    cost = _cost([entry.tier], overview.tokens.get(path, 0))
    return Node(
        f"file:{path}",
        Span("  "),
        name.replace(".claude/rules/", ""),
        "",
        cost["note"],
        cost["brief_note"],
        path,
    )


def _where(path: Path, line: int) -> tuple[Span, ...]:
    return (Span(f" {phrases.shorten(path.name, 22)}:{line}", "dim"),)


def tree(overview: Overview, toggled: Collection[str]) -> list[Node]:
    """Groups start open unless they are long; those in `toggled` are the other way."""
    nodes: list[Node] = []

    def group(
        key: str, title: str, children: Iterable[Node], count: int, cost: dict[str, tuple[Span, ...]]
    ) -> None:
        is_open = (count <= _LONG_LAYER) != (key in toggled)
        if count:
            lead, text = Span("− " if is_open else "+ ", "dim"), f"{title} · {count}"
            nodes.append(Node(key, lead, text, "key", cost.get("note", ()), cost.get("brief_note", ())))
            nodes.extend(children if is_open else ())

    findings = []
    for found in overview.findings:
        lead = Span("  ✗ ", "alarm") if found.level == "fail" else Span("  ! ", "warn")
        place = found.path or Path(), found.line or 1
        findings.append(
            Node(
                f"finding:{found.id}:{found.line}", lead, found.message, "", _where(*place), (), *place, True
            )
        )
    group("findings", "Lint", findings, len(findings), {})
    for sign, title in ((INVARIANT, "Invariants"), (OPEN_ITEM, "Open items")):
        marks = [
            Node(f"{sign}{m.path}:{m.line}", Span(f"  {sign} ", "warn"), m.text, path=m.path, line=m.line)
            for m in overview.marks[sign]
        ]
        group(sign, title, marks, len(marks), {})
    for layer, title in LAYERS.items():
        entries = [entry for entry in overview.memory.entries.values() if entry.layer == layer]
        entries.sort(key=lambda entry: (entry.loaded is None, entry.tier))
        if entries:
            cost = _cost(
                {entry.tier for entry in entries},
                sum(overview.tokens.get(e.path, 0) for e in entries) if overview.tokens else 0,
            )
            group(layer, title, (_file(overview, entry) for entry in entries), len(entries), cost)
    return nodes


def place_of(hit: Hit) -> str:
    thread = (hit.thread or "")[:8]
    return f"Session {hit.session}, thread {thread}" if hit.session else f"Thread {thread}"


def hit_node(hit: Hit) -> Node:
    if hit.thread:
        who, _, when = hit.passage.title.partition(", ")
        note = (Span(f" {hit.session or ''} {when[5:10]}", "dim"),)
        key, text = f"said:{hit.thread}:{hit.passage.line}", phrases.shorten(hit.passage.text, 200)
        return Node(key, cell(who.lower(), 11, "info"), text, "", note, note, said=hit)
    passage = hit.passage
    line = passage.line if passage.line > 1 else None
    kind = (
        Span(" replaced" if hit.replaced_by else " retired", "warn")
        if hit.is_retired
        else Span(f" {passage.kind}", "dim")
    )
    day = Span(f" {local_day(passage.ts)}" if passage.ts else "", "dim")
    key, brief = f"hit:{hit.path}:{passage.anchor}", (kind if hit.is_retired else day,)
    return Node(key, Span(""), passage.title, "", (kind, day), brief, hit.path, line)


def link_nodes(overview: Overview, path: Path, links: Sequence[tuple[Link, Path | None]]) -> list[Node]:
    nodes = {}
    for link, target in links:
        key = f"to:{target or link.target}"
        lead, dead = Span("→ ", "accent") if target else Span("✗ ", "alarm"), (Span(" missing", "dim"),)
        note = () if target else dead
        nodes[key] = Node(key, lead, target.name if target else link.target, "", note, note, target)
    for source, line in overview.backlinks.get(path, {}).items():
        note = (Span(" links here", "dim"),)
        nodes[f"from:{source}"] = Node(
            f"from:{source}", Span("← ", "info"), source.name, "", note, (), source, line
        )
    return list(nodes.values())


def budget_words(overview: Overview) -> str:
    budget = overview.budget
    if not overview.is_whole:
        return "reading the notes…"
    return f"{phrases.tokens(budget.tokens)} always on" + (f", {budget.over:,} over" if budget.over else "")


def budget_text(overview: Overview, accept_key: str, width: int) -> Iterator[Line]:
    budget, startup, workspace = overview.budget, overview.startup, overview.memory.workspace
    yield from wrap([Span(f"About {budget.tokens:,} tokens", "bold"), Span(" load in every thread.")], width)
    if startup:
        measured = f"Threads start at {phrases.tokens(startup.tokens)} in all (median of {startup.threads})."
        yield from paragraphs(measured, width, "dim")
    if budget.baseline is None:
        yield from paragraphs(f"No baseline yet. Press {accept_key} to make this the limit.", width, "dim")
    elif not budget.over:
        yield from paragraphs(f"Within the baseline, with {budget.room():,} to spare.", width, "ok")
    else:
        yield from paragraphs(
            f"{budget.over:,} over the baseline. Cut, or press {accept_key} to accept it.", width, "warn"
        )
        for move in overview.moves:
            yield from wrap(
                [Span("• ", "dim"), Span(f"{move.path.name}: ", "bold"), Span(move.message)], width, 2
            )
    yield []
    for loaded in budget.files:
        growth, bar = budget.growth(loaded), max(1, round(8 * loaded.tokens / max(1, budget.files[0].tokens)))
        right = [
            cell(f"{growth:+}" if growth else "", 6, "warn", right=True),
            cell(f"{loaded.tokens:,}", 7, right=True),
        ]
        if width >= 50:
            right.append(cell(" " + "▇" * bar, 9, "accent"))
        name = shown(workspace, loaded.path)
        room = min(40, width - width_of(right))
        yield [cell(name if len(name) <= room else loaded.path.name, room), *right]
    yield []
    yield from wrap([Span(f"{mark}\u00a0{tier}  ", role) for tier, (mark, role) in _TIERS.items()], width)
