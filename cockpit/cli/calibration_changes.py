"""With these commands the user, or a skill on their word, changes the preferences."""

import sys

import click

from cockpit.base.files.errors import CockpitError
from cockpit.cli.common import command, confirm, json_option, report, say, warn, workspace, yes_option
from cockpit.features.calibration import overview, rows, verbs
from cockpit.features.calibration.records import SOURCES, Preference
from cockpit.features.calibration.store import reading

_row = click.argument("number", metavar="ID", type=int)
_session_only = click.option("--session-only", is_flag=True, help="Only in the thread that runs this.")


def _check_scope(scope: str) -> None:
    if len(scope.split()) > 2 and not {",", ";"} & set(scope):
        warn(f"“{scope}” counts as one keyword. Put commas between several.")


def _where(only_this_thread: bool) -> str:
    return " in this thread" if only_this_thread else ""


def _done(row: Preference, what: str, as_json: bool) -> None:
    report(as_json, overview.row_json(row), f"{what} preference {row.id}: {row.content}")


def _expanded(row: Preference) -> Preference:
    from cockpit.agents.llm.caller import Caller
    from cockpit.features.calibration import expansion

    return expansion.expand(Caller(workspace(quiet=True), "calibration"), row)


@command("expand")
@_row
@json_option
def expand(number: int, as_json: bool) -> None:
    """Have a model write a preference's keywords and example prompts. Spends tokens."""
    with reading() as store:
        row = rows.named(store, number)
    _done(_expanded(row), "Expanded", as_json)


@command("add")
@click.option("--content", required=True, metavar="TEXT", help="What to do, in one sentence.")
@click.option("--source", type=click.Choice(list(SOURCES)), default="explicit", show_default=True)
@click.option(
    "--scope", default="", metavar="KEYWORDS", help="Deliver it only on these subjects; use commas."
)
@click.option(
    "--when", multiple=True, metavar="PROMPT", help="Deliver it only on prompts like this; repeatable."
)
@click.option("--pin", is_flag=True, help="Deliver it first, whatever the prompt.")
@click.option("--here", is_flag=True, help="Only in this workspace.")
@click.option("--expand", "expands", is_flag=True, help="Have a model write more keywords. Spends tokens.")
@_session_only
@json_option
def add(
    content: str,
    source: str,
    scope: str,
    when: tuple[str, ...],
    pin: bool,
    here: bool,
    expands: bool,
    session_only: bool,
    as_json: bool,
) -> None:
    """Add a preference. With neither --scope nor --when, every thread gets it."""
    _check_scope(scope)
    row = verbs.add(
        workspace(),
        content,
        source=source,
        scope=scope,
        when=when,
        pin=pin,
        here=here,
        only_this_thread=session_only,
    )
    offer = (
        "Have a model write keywords and example prompts, so that it is found more often? That spends tokens."
    )
    if expands or (
        not (row.is_standing or as_json) and sys.stdin.isatty() and click.confirm(offer, err=True)
    ):
        try:
            row = _expanded(row)
        except CockpitError as error:
            warn(f"It is stored without them. {error}")
    elif not (row.is_standing or as_json):
        warn(f"To have it found more often, run `cockpit calibration expand {row.id}`.")
    _done(row, "Stored", as_json)
    if not (row.root or row.thread or as_json):
        say("Threads in every project will be told this. --here would keep it to this one.")


@command("edit")
@_row
@click.option("--content", metavar="TEXT", help="The new wording.")
@click.option(
    "--scope",
    metavar="KEYWORDS",
    help="The new keywords, which make it an unpinned preference for those subjects.",
)
@click.option("--global", "everywhere", is_flag=True, help="Tell it to the threads of every workspace.")
@json_option
def edit(number: int, content: str | None, scope: str | None, everywhere: bool, as_json: bool) -> None:
    """Reword a preference, or make it global. The rules then judge it afresh."""
    if content is None and scope is None and not everywhere:
        raise click.UsageError("Give --content, --scope or --global.")
    _check_scope(scope or "")
    _done(verbs.reword(workspace(), number, content, scope, everywhere=everywhere), "Edited", as_json)


@command("mute")
@_row
@_session_only
@json_option
def mute(number: int, session_only: bool, as_json: bool) -> None:
    """Stop delivering a preference."""
    _done(verbs.mute(number, only_this_thread=session_only), f"Muted{_where(session_only)}", as_json)


@command("unmute")
@_row
@_session_only
@json_option
def unmute(number: int, session_only: bool, as_json: bool) -> None:
    """Deliver a muted or archived preference again."""
    _done(verbs.unmute(number, only_this_thread=session_only), f"Unmuted{_where(session_only)}", as_json)


@command("pin")
@_row
@json_option
def pin(number: int, as_json: bool) -> None:
    """Deliver a preference first, whatever the prompt."""
    _done(verbs.pin(number), "Pinned", as_json)


@command("unpin")
@_row
@json_option
def unpin(number: int, as_json: bool) -> None:
    """Make a pinned preference an ordinary one."""
    _done(verbs.unpin(number), "Unpinned", as_json)


@command("delete")
@_row
@click.option("--forever", is_flag=True, help="Also erase its history and deliveries. This cannot be undone.")
@yes_option
@json_option
def delete(number: int, forever: bool, yes: bool, as_json: bool) -> None:
    """Delete a preference that is wrong. It is not learned again."""
    if forever:
        confirm(f"Erase preference {number} for good?", yes)
    _done(verbs.delete(number, forever=forever), "Erased" if forever else "Deleted", as_json)


def _switched(switches: verbs.Switches, as_json: bool) -> None:
    text = f"Calibration is {'on' if switches.is_enabled else 'off'}{_where(bool(switches.thread))}"
    if switches.mode:
        text += f", in {switches.mode} mode"
    data = {"enabled": switches.is_enabled, "mode": switches.mode, "thread": switches.thread or None}
    report(as_json, data, f"{text}.")


@command("disable")
@_session_only
@json_option
def disable(session_only: bool, as_json: bool) -> None:
    """Deliver nothing. The profile is kept."""
    _switched(verbs.disable(only_this_thread=session_only), as_json)


@command("enable")
@_session_only
@json_option
def enable(session_only: bool, as_json: bool) -> None:
    """Deliver again."""
    _switched(verbs.enable(only_this_thread=session_only), as_json)


@command("mode")
@click.option("--level", required=True, metavar="novice|expert|none", help="How much to explain.")
@_session_only
@json_option
def mode(level: str, session_only: bool, as_json: bool) -> None:
    """Say how much every thread should explain."""
    _switched(verbs.set_mode(level, only_this_thread=session_only), as_json)


@command("resolve")
@click.argument("case", type=int)
@click.argument("answer", type=click.Choice(["accept", "dismiss"]))
@json_option
def resolve(case: int, answer: str, as_json: bool) -> None:
    """Answer a case of --review."""
    _done(verbs.resolve(case, accept=answer == "accept"), f"{answer.capitalize()}ed the case of", as_json)


@command("undo")
@click.argument("change", type=click.IntRange(1), required=False)
@json_option
def undo(change: int | None, as_json: bool) -> None:
    """Reverse a change of --history; by default your latest command."""
    undone = verbs.undo(change)
    lines = [f"Undid change {e.id}: {e.action}{f', preference {e.row}' if e.row else ''}." for e in undone]
    report(
        as_json, {"history": [overview.change_json(e) | {"undone": True} for e in undone]}, "\n".join(lines)
    )


VERBS = (add, expand, edit, mute, unmute, pin, unpin, delete, disable, enable, mode, resolve, undo)
