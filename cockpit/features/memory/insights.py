"""Insights are what a model found worth remembering in past threads. Each workspace has one file of them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cockpit.base.files.dates import local_day
from cockpit.base.files.phrases import clean, shorten
from cockpit.base.files.text import Document, edit_document, read_document
from cockpit.base.workspace.root import state_of
from cockpit.base.workspace.workspace import Workspace

_TITLE = "# What a model noted in past threads"


class Insight(NamedTuple):
    kind: str
    text: str


def insights_path(root: str | Path) -> Path:
    """Insights lie in private state, since nobody has reviewed them and they must not be committed by
    accident.
    """
    return Path(state_of(root), "insights.md")


def insight_files(workspace: Workspace) -> list[Path]:
    return [path for path in [insights_path(workspace.root)] if path.exists()]


def known_insights(root: str | Path) -> list[str]:
    lines = read_document(insights_path(root)).lines if insights_path(root).exists() else []
    return [line[2:] for line in lines if line.startswith("> ")]


def add_insights(root: str | Path, insights: Sequence[Insight], thread: str, now: float) -> None:
    def append(document: Document) -> None:
        lines = [] if document.lines else [_TITLE]
        for kind, text in insights:
            text = clean(shorten(text, 2000))
            lines += ["", f"## {kind.capitalize()}: {shorten(text, 80)}", "", f"> {text}"]
            lines += ["", f"{local_day(now)}, thread {thread}"]
        document.splice(len(document.lines), len(document.lines), lines)

    if insights:
        edit_document(insights_path(root), append, create=True)


def remove_insights(root: str | Path, thread: str) -> bool:
    """Remove the insights that came from a thread, and return whether there were any."""

    def remove(document: Document) -> None:
        lines = document.lines
        starts = [index for index, line in enumerate(lines) if line.startswith("## ")]
        for start, end in reversed([*zip(starts, [*starts[1:], len(lines)], strict=False)]):
            if any(line.endswith(f", thread {thread}") for line in lines[start:end]):
                document.splice(start, end, [])

    path = insights_path(root)
    found = path.exists() and f", thread {thread}" in read_document(path).text
    if found:
        edit_document(path, remove)
    return found
