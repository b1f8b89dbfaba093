"""The commands under `memory` that say what holds, retire a note, and look for what recurs."""

import math
import sys
import time
from pathlib import Path

import click

from cockpit.base.files import phrases
from cockpit.base.workspace.known import find_workspace
from cockpit.base.workspace.workspace import Workspace, open_workspace
from cockpit.cli.common import command, json_option, report, say, warn, workspace
from cockpit.features.memory import lineage
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.memory.notes import read_note


@command("facts")
@click.argument("query", nargs=-1, required=True)
@click.option("--as-of", metavar="DAY", help="What held at the end of this day, such as 2026-03-01.")
@json_option
def facts(query: tuple[str, ...], as_of: str | None, as_json: bool) -> None:
    """Give the statement that holds, with its source, its date and what it replaced."""
    from cockpit.features.memory.facts import Facts
    from cockpit.features.memory.recall.hits import day_named
    from cockpit.features.memory.statements import json_fault

    found, until = workspace(), day_named("--as-of", as_of, time.time())[1] if as_of else math.inf
    memory = MemoryFiles(found)
    for path in memory.canonical:
        if fault := memory.note(path).unreadable or json_fault(memory.note(path)):
            warn(f"{found.relative(path)}: {fault}")
    holding = Facts(memory, until).about(" ".join(query))
    text = (
        "\n\n".join(fact.words(found) for fact in holding)
        or "No statement on that holds. Try `cockpit recall`."
    )
    report(as_json, {"facts": [fact.as_json(found) for fact in holding]}, text)


@command("retire")
@click.argument("note")
@click.option("--by", "successor", metavar="NOTE", help="The note that replaces it.")
@json_option
def retire(note: str, successor: str | None, as_json: bool) -> None:
    """Mark a note as no longer true. It stays, and can still be found."""
    found = workspace()
    memory = MemoryFiles(found)
    old, new = lineage.find_note(memory, note), lineage.find_note(memory, successor) if successor else None
    lineage.retire(memory, old, new, time.time())
    data = {"path": found.relative(old), "by": new and found.relative(new)}
    report(as_json, data, f"{new.name} now replaces {old.name}." if new else f"Retired {old.name}.")


def offer_to_retire(found: Workspace, old: Path, new: Path) -> None:
    say(f"This is near {old.name}: {phrases.shorten(read_note(old).headline, 160)}")
    if not sys.stdin.isatty():
        say(f"If it replaces that, run: cockpit memory retire {old.name} --by {new.name}")
    elif click.confirm("Does it replace that?", err=True):
        lineage.retire(MemoryFiles(found), old, new, time.time())


@command("insights")
@click.option(
    "--with", "others", multiple=True, metavar="WORKSPACE", help="Read this workspace too; repeatable."
)
@click.option("--plain", is_flag=True, help="Only list what recurs, with no model.")
@json_option
def insights(others: tuple[str, ...], plain: bool, as_json: bool) -> None:
    """Have a model write up what recurs across your notes and banks. Spends tokens."""
    from cockpit.agents.llm.caller import Caller
    from cockpit.features.ask.synthesis import recurring, synthesis

    here = workspace()
    chosen = [open_workspace(root, name) for name, root in map(find_workspace, others)]
    themes = recurring([here, *(one for one in chosen if one.root != here.root)])
    report(as_json, *synthesis(themes, None if plain else Caller(here, "insights")))


COMMANDS = (facts, retire, insights)
