"""The verbs by which the user, or a skill on their word, changes the profile."""

import sys

import click

from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.boundary import own_root
from cockpit.cli.common import command, confirm, json_option, report, say, warn, workspace, yes_option
from cockpit.core.sessions.caller import calling_thread
from cockpit.features.calibration import deliveries, edits, embedder, overview, rows, selfmod
from cockpit.features.calibration.records import EVERYWHERE, PINNED_CONFIDENCE, SOURCES, Preference
from cockpit.features.calibration.store import reading, writing

_row = click.argument("number", metavar="ID", type=int)
_session_only = click.option("--session-only", is_flag=True, help="Only in the thread that runs this.")


def _check_scope(scope: str) -> None:
    if len(scope.split()) > 2 and not {",", ";"} & set(scope):
        warn(f"“{scope}” counts as one keyword. Put commas between several.")


def _thread(session_only: bool) -> str:
    if session_only and not calling_thread():
        raise CockpitError("--session-only needs a thread to scope it to: run this from inside Claude Code.")
    return (calling_thread() or EVERYWHERE) if session_only else EVERYWHERE


def _where(thread: str) -> str:
    return " in this thread" if thread else ""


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
    row = _expanded(row)
    embedder.backfill(workspace(), 3)
    _done(row, "Expanded", as_json)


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
    found, thread = workspace(), _thread(session_only)
    # What a thread has only inferred stays in its workspace, like all that a model learns.
    here = here or bool(own_root() and source != "explicit")
    draft = Preference(
        rows.checked(content),
        source,
        PINNED_CONFIDENCE if pin else SOURCES[source].confidence,
        keywords=scope.strip(),
        pinned=pin,
        layer="subject" if scope.strip() or when else "general",
        root=str(found.root) if here else "",
        thread=thread,
        origin=calling_thread() or "",
    )
    _check_scope(scope)
    with writing() as store:
        row = edits.add(store, draft, when)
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
    embedder.backfill(found, 3)
    _done(row, "Stored", as_json)
    if not (here or thread or as_json):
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
    with writing() as store:
        row = rows.reword(store, rows.named(store, number), content, scope)
        if everywhere:
            row = rows.make_global(store, row)
    embedder.backfill(workspace(), 3)
    _done(row, "Edited", as_json)


@command("mute")
@_row
@_session_only
@json_option
def mute(number: int, session_only: bool, as_json: bool) -> None:
    """Stop delivering a preference."""
    thread = _thread(session_only)
    with writing() as store:
        row = edits.mute(store, rows.named(store, number), thread)
    _done(row, f"Muted{_where(thread)}", as_json)


@command("unmute")
@_row
@_session_only
@json_option
def unmute(number: int, session_only: bool, as_json: bool) -> None:
    """Deliver a muted or archived preference again."""
    thread = _thread(session_only)
    with writing() as store:
        row = edits.unmute(store, rows.named(store, number), calling_thread(), only_there=session_only)
    _done(row, f"Unmuted{_where(thread)}", as_json)


@command("pin")
@_row
@json_option
def pin(number: int, as_json: bool) -> None:
    """Deliver a preference first, whatever the prompt."""
    with writing() as store:
        row = rows.pin(store, rows.named(store, number))
    _done(row, "Pinned", as_json)


@command("unpin")
@_row
@json_option
def unpin(number: int, as_json: bool) -> None:
    """Make a pinned preference an ordinary one."""
    with writing() as store:
        row = rows.unpin(store, rows.named(store, number))
    _done(row, "Unpinned", as_json)


@command("delete")
@_row
@click.option("--forever", is_flag=True, help="Also erase its history and deliveries. This cannot be undone.")
@yes_option
@json_option
def delete(number: int, forever: bool, yes: bool, as_json: bool) -> None:
    """Delete a preference that is wrong. It is not learned again."""
    if forever:
        confirm(f"Erase preference {number} for good?", yes)
        deliveries.drain()
    with writing() as store:
        row = rows.delete(store, rows.named(store, number))
        if forever:
            rows.purge(store, row)
    _done(row, "Erased" if forever else "Deleted", as_json)


def _switch(key: str, value: str | None, threads: list[str], action: str, as_json: bool) -> None:
    """The first of `threads` is the one that was meant; in any other, the switch is cleared."""
    with writing() as store:
        for thread in threads:
            edits.set_switch(store, key, value if thread == threads[0] else None, thread, action)
        now = store.switches(threads[0])
    enabled, mode = "disabled" not in now, now.get("mode")
    text = f"Calibration is {'on' if enabled else 'off'}{_where(threads[0])}" + f", in {mode} mode" * bool(
        mode
    )
    report(as_json, {"enabled": enabled, "mode": mode, "thread": threads[0] or None}, f"{text}.")


def _and_caller(session_only: bool) -> list[str]:
    """Said inside a thread, a global wish must hold there too, whatever was set for it before."""
    return list(dict.fromkeys([_thread(session_only), calling_thread() or _thread(session_only)]))


@command("disable")
@_session_only
@json_option
def disable(session_only: bool, as_json: bool) -> None:
    """Deliver nothing. The profile is kept."""
    _switch("disabled", "1", [_thread(session_only)], "disable", as_json)


@command("enable")
@_session_only
@json_option
def enable(session_only: bool, as_json: bool) -> None:
    """Deliver again."""
    with deliveries.current() as store:
        if _thread(session_only) and "disabled" in store.switches():
            raise CockpitError("Calibration is off everywhere; leave out --session-only.")
    _switch("disabled", None, _and_caller(session_only), "enable", as_json)


@command("mode")
@click.option("--level", required=True, metavar="novice|expert|none", help="How much to explain.")
@_session_only
@json_option
def mode(level: str, session_only: bool, as_json: bool) -> None:
    """Say how much every thread should explain."""
    if level.lower() not in (*edits.MODES, "none"):
        raise CockpitError(f"The level is novice, expert or none, not {level}.")
    _switch(
        "mode", None if level.lower() == "none" else level.lower(), _and_caller(session_only), "mode", as_json
    )


@command("resolve")
@click.argument("case", type=int)
@click.argument("answer", type=click.Choice(["accept", "dismiss"]))
@json_option
def resolve(case: int, answer: str, as_json: bool) -> None:
    """Answer a case of --review."""
    with writing() as store:
        row = rows.named(store, selfmod.resolve(store, case, accept=answer == "accept").row)
    _done(row, f"{answer.capitalize()}ed the case of", as_json)


@command("undo")
@click.argument("change", type=click.IntRange(1), required=False)
@json_option
def undo(change: int | None, as_json: bool) -> None:
    """Reverse a change of --history; by default your latest command."""
    with writing() as store:
        undone = edits.undo(store, change)
    lines = [f"Undid change {e.id}: {e.action}{f', preference {e.row}' if e.row else ''}." for e in undone]
    report(
        as_json, {"history": [overview.change_json(e) | {"undone": True} for e in undone]}, "\n".join(lines)
    )


VERBS = (add, expand, edit, mute, unmute, pin, unpin, delete, disable, enable, mode, resolve, undo)
