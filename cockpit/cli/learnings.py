"""These commands list, search and add learnings."""

import time
from typing import Any

import click

from cockpit.base.files import phrases
from cockpit.base.files.dates import iso
from cockpit.cli.common import Group, json_option, report, table, warn, workspace
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.timeline.learnings import SOURCES, TYPES, Learning, Learnings

_type_option = click.option("--type", "kind", type=click.Choice(TYPES), help="Only this type.")
_limit_option = click.option("--limit", type=click.IntRange(0), default=0, metavar="N", help="At most N.")


def _as_json(folders: TimelineFolders, row: Learning, now: float) -> dict[str, Any]:
    return {
        "key": row.key,
        "type": row.type,
        "insight": row.insight,
        "confidence": row.confidence(now),
        "source": row.source or None,
        "files": list(row.files),
        "ts": iso(row.ts),
        "path": folders.workspace.relative(row.path),
        "line": row.line,
    }


def _show(query: str, kind: str | None, limit: int, as_json: bool) -> None:
    folders, now = TimelineFolders(workspace()), time.time()
    known = Learnings(folders)
    every = known.current(now)
    rows = [row for row in every if kind in (None, row.type) and (not query or row.matches(query))]
    rows = rows[: limit or None]
    for problem in known.problems:
        warn(folders.workspace.describe(problem))
    cells = [
        [f"{row.confidence(now)}/10", row.type, row.key, phrases.shorten(row.insight, 400)] for row in rows
    ]
    empty = "Nothing matches." if every else "No learnings. Add one with `cockpit learnings add KEY INSIGHT`."
    report(as_json, {"items": [_as_json(folders, row, now) for row in rows]}, table(cells, [0]) or empty)


@click.group("learnings", cls=Group, invoke_without_command=True)
@json_option
@click.pass_context
def learnings(context: click.Context, as_json: bool) -> None:
    """List, search and add what was learned about the project. With no verb, lists."""
    if context.invoked_subcommand is None:
        _show("", None, 0, as_json)


@learnings.command("list")
@_type_option
@_limit_option
@json_option
def list_learnings(kind: str | None, limit: int, as_json: bool) -> None:
    """List the learnings, the most confident first."""
    _show("", kind, limit, as_json)


@learnings.command("search")
@click.argument("words", nargs=-1, required=True)
@_type_option
@_limit_option
@json_option
def search(words: tuple[str, ...], kind: str | None, limit: int, as_json: bool) -> None:
    """Find those with any of the words in their key, insight or files."""
    _show(" ".join(words), kind, limit, as_json)


@learnings.command("add")
@click.argument("key")
@click.argument("insight")
@click.option("--type", "kind", type=click.Choice(TYPES), default="pattern", show_default=True)
@click.option("--confidence", type=click.IntRange(1, 10), default=8, show_default=True)
@click.option(
    "--source", type=click.Choice(SOURCES), help="By default observed in a thread, else user-stated."
)
@click.option("--file", "files", multiple=True, metavar="PATH", help="A file it is about; repeat for more.")
@json_option
def add(
    key: str,
    insight: str,
    kind: str,
    confidence: int,
    source: str | None,
    files: tuple[str, ...],
    as_json: bool,
) -> None:
    """Add a learning. It supersedes an earlier one with the same key and type."""
    from cockpit.features.remember.edits import NewNote
    from cockpit.features.remember.kinds import keep

    folders, now = TimelineFolders(workspace()), time.time()
    note = NewNote(
        "learning", key, insight, now, files, topic=kind, confidence=confidence, source=source or ""
    )
    keep(folders.workspace, note)
    same = [row for row in Learnings(folders).rows() if (row.key, row.type) == (key, kind)]
    added = [row for row in same if row.path.parent == folders.home][-1]
    report(as_json, _as_json(folders, added, now), f"{'Updated' if same[1:] else 'Added'} {kind} {key}.")
