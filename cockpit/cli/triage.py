"""Commands that list pending items and decide on them."""

import functools
import time
from collections.abc import Callable
from typing import Any

import click

from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.workspace import Workspace
from cockpit.cli.common import (
    Group,
    confirm,
    json_option,
    report,
    session_argument,
    table,
    warn,
    workspace,
    yes_option,
)
from cockpit.cli.parameters import in_its_workspace
from cockpit.cli.workspaces import Report, all_workspaces_option, for_each
from cockpit.core.board.wording import FLAG_WORDS
from cockpit.core.sessions.folder import pick, read_sessions
from cockpit.core.triage import decisions
from cockpit.core.triage.adding import add_item, move_loops
from cockpit.core.triage.backlog import Backlog
from cockpit.core.triage.inbox import Inbox, with_items
from cockpit.core.triage.packet import build_packet
from cockpit.core.triage.records import OPEN_LOOP, AgedItem
from cockpit.core.triage.report import item_json, packet_json, trend_json
from cockpit.core.triage.trend import FLAGS, read_trend


def _pending(found: Workspace) -> tuple[AgedItem, ...]:
    backlog = Backlog(found)
    pending = backlog.pending(read_sessions(found), time.time())
    for problem in backlog.problems:
        warn(found.describe(problem))
    return pending


@click.group("triage", cls=Group, invoke_without_command=True)
@click.option("--all", "closed", is_flag=True, help="Add closed items.")
@click.option(
    "--flag",
    type=click.Choice(FLAGS),
    help="Only these items. `gated` means waiting on you, and `escalate` overdue.",
)
@all_workspaces_option
@json_option
@click.pass_context
def triage(context: click.Context, closed: bool, flag: str | None, as_json: bool) -> None:
    """List pending items: those waiting on you first, then the oldest."""
    if not context.invoked_subcommand:
        report(as_json, *for_each(lambda found: _listing(found, closed, flag)))


def _listing(found: Workspace, closed: bool, flag: str | None) -> Report:
    pending = _pending(found)
    listed = [p for p in pending if (closed or p.item.open) and (not flag or flag in p.flags)]
    rows: list[list[object]] = [["Id", "Age", "#", "Item", "State"]]
    for entry in listed:
        flags = ", ".join(FLAG_WORDS[flag] for flag in entry.flags)
        state = "deferred" if entry.asleep else flags
        if not entry.item.open:
            state = "closed"
        age = "" if entry.age_days is None else f"{entry.age_days}d"
        rows.append(
            [entry.item.id, age, entry.item.session or "", phrases.shorten(entry.item.title, 56), state]
        )
    data = {
        "items": [item_json(p, found.root) for p in listed],
        "trend": trend_json(read_trend(found, pending, time.time())),
    }
    return data, table(rows, right=(1, 2)) if listed else "Nothing is pending."


def _decide(verb: str, ids: tuple[str, ...], as_json: bool, until: str = "", to: str = "") -> None:
    ids = tuple(in_its_workspace(one, click.get_current_context()) if "/" in one else one for one in ids)
    found, now = workspace(), time.time()
    items = {entry.item.id: entry.item for entry in _pending(found)}
    if unknown := [key for key in ids if key not in items]:
        raise CockpitError(
            f"No item has the id {', '.join(unknown)}. Its title may have changed; list them again."
        )
    value = ""
    if verb == "defer":
        value = decisions.future_day(until, now)
    elif to:
        value = pick(read_sessions(found), to).id
    decisions.decide(found, [decisions.Decision(items[key], verb, value) for key in ids], now)
    text = f"{decisions.VERBS[verb]} {phrases.count(len(set(ids)), 'item')}. Undo: cockpit triage undo"
    report(as_json, {"items": [item_json(p, found.root) for p in _pending(found) if p.item.id in ids]}, text)


def _verb(verb: str, summary: str, *options: Callable[[Any], Any]) -> None:
    def run(**arguments: Any) -> None:
        _decide(verb, **arguments)

    ids = click.argument("ids", metavar="ID...", nargs=-1, required=True)
    triage.command(verb, help=summary)(
        functools.reduce(lambda f, add: add(f), (json_option, *options, ids), run)
    )


_verb("close", "Mark items as done.")
_verb("keep", "Note that items are still wanted, which starts their clock again.")
_verb("escalate", "Give items a decision card that asks: keep it or kill it?")
_verb(
    "defer",
    "Hide items until a day.",
    click.option("--until", required=True, metavar="DATE", help="Or 3d, 2w, 1m."),
)
_verb(
    "assign",
    "Give items to a session.",
    click.option("--to", required=True, metavar="N", help="The session."),
)


def _added(found: Workspace, ids: list[str], as_json: bool) -> None:
    added = [pending for pending in _pending(found) if pending.item.id in ids]
    lines = [f"Added {p.item.id} to {found.relative(p.item.path)}: {p.item.title}" for p in added]
    report(as_json, {"items": [item_json(p, found.root) for p in added]}, "\n".join(lines))


@triage.command("add")
@click.argument("text")
@click.option("--to", metavar="N", help="Add it to this session's Pending section instead.")
@json_option
def add(text: str, to: str | None, as_json: bool) -> None:
    """Add an item to the registry, which is created if it is missing."""
    found = workspace()
    item = add_item(found, text, time.time(), pick(read_sessions(found), to) if to else None)
    _added(found, [item.id], as_json)


add.ignore_unknown_options = True


@triage.command("loops")
@session_argument
@click.option("--add", "adding", is_flag=True, help="Move each to its session's Pending section.")
@json_option
def loops(number: str | None, adding: bool, as_json: bool) -> None:
    """List the open loops that stand in the bank logs."""
    found = workspace()
    wanted = pick(read_sessions(found), number).id if number else None
    items = (one.item for one in _pending(found) if one.item.style == OPEN_LOOP)
    offered = [item for item in items if wanted in (None, item.session)]
    if adding:
        _added(found, [item.id for item in move_loops(found, offered, time.time()).values()], as_json)
        return
    data = {"loops": [{"session": item.session, "text": item.title} for item in offered]}
    report(as_json, data, table([[item.session, item.title] for item in offered], (0,)) or "No loop is open.")


@triage.command("undo")
@json_option
def undo(as_json: bool) -> None:
    """Take back the last decision."""
    restored, missed = decisions.undo(workspace(), time.time())
    report(
        as_json,
        {"restored": restored, "changed_since": missed},
        f"Restored {phrases.count(restored, 'line')}.",
    )
    if missed:
        raise CockpitError(
            "These have been edited since, and stay as they are. They read:\n" + "\n".join(missed)
        )


@triage.command("packet")
@json_option
def packet(as_json: bool) -> None:
    """List the decision cards: what is waiting on you, most pressing first."""
    found = workspace()
    cards, lines = build_packet(found, _pending(found)), []
    for card in cards:
        item, answer = card.pending.item, card.answer
        owner = f", session {item.session}" if item.session else ""
        lines.append(f"{item.id}  {item.title} ({card.pending.waited_days}d{owner})")
        if card.blocks:
            lines.append(f"          holds up: {'; '.join(card.blocks)}")
        lines.append(
            f"          {answer.state}: {answer.choice}"
            if answer.choice
            else f"          {' / '.join(card.choices)}"
        )
    report(as_json, packet_json(cards, found.root), "\n".join(lines) or "Nothing is waiting on you.")


@triage.command("inbox")
@click.option("--apply", "applying", is_flag=True, help="Apply those that name an open item.")
@yes_option
@json_option
def proposals(applying: bool, yes: bool, as_json: bool) -> None:
    """List the decisions that dashboards left in the inbox folder."""
    found = workspace()
    box, items = Inbox(found), [entry.item for entry in _pending(found)]
    pairs = with_items(box.proposals(), items)
    for problem in box.problems:
        warn(found.describe(problem))
    data = [
        {
            "path": found.relative(p.path),
            "item": item and item.id,
            "subject": p.subject,
            "choice": p.choice,
            "note": p.note,
        }
        for p, item in pairs
    ]
    lines = [f"{item.title if item else f'{p.subject} (no such item)'}: {p.words}" for p, item in pairs]
    report(as_json, {"decisions": data}, "\n".join(lines) or "The inbox holds no new decision.")
    if applying and (usable := [proposal for proposal, item in pairs if item]):
        confirm(f"Apply {phrases.count(len(usable), 'decision')}?", yes)
        if refused := box.apply(usable, items, time.time()):
            raise CockpitError("\n".join(refused))
