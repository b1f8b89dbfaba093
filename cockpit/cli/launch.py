"""Commands that start Claude Code."""

import sys

import click

from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.cli.common import (
    command,
    confirm,
    json_option,
    number_argument,
    report,
    warn,
    workspace,
    yes_option,
)
from cockpit.core.actions import cycle as cycling
from cockpit.core.actions.cycle_savings import record_cycle
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.board.wording import restore_words
from cockpit.core.launch.plan import FORKS, Launch, plan
from cockpit.core.launch.runner import run_ticket
from cockpit.core.launch.start import Outcome, await_outcome, issue_ticket, refuse_if_open, start_in_terminal
from cockpit.core.launch.terminals import IN_PLACE, choose_terminal
from cockpit.core.sessions.survey import Survey

_print_option = click.option("--print", "only_print", is_flag=True, help="Only show argv, env and cwd.")
_original_option = click.option("--original", is_flag=True, help="Reopen the last thread, not a fresh one.")
_force_option = click.option("--force", is_flag=True, help="Start it even if the session is live.")


def _planned(survey: Survey, kind: str, number: str, *, force: bool) -> Launch:
    session = survey.session(number)
    if not force:
        refuse_if_open(survey, kind, session)
    return plan(survey, kind, session)


def _terminal(survey: Survey) -> str:
    terminal = choose_terminal(survey.workspace.config)
    if terminal == IN_PLACE:
        raise CockpitError(
            "No terminal was found to open. Use tmux or set launch.terminal; --print shows the command."
        )
    return terminal


def _run(survey: Survey, launch: Launch, yes: bool, *, force: bool = False, wait: bool = True) -> Outcome:
    terminal = _terminal(survey)
    if launch.kind in FORKS and launch.tokens >= survey.workspace.config.large_fork:
        confirm(f"The fork loads {phrases.tokens(launch.tokens)} tokens. Go on?", yes)
    start_in_terminal(survey, launch, terminal, force=force)
    return await_outcome(survey, launch) if wait else Outcome(True, f"Opened {launch.title} in {terminal}.")


def _succeeded(outcome: Outcome) -> str:
    if not outcome.ok:
        raise CockpitError(outcome.message)
    return outcome.message


@command("resume")
@number_argument
@_original_option
@_force_option
@_print_option
@json_option
def resume(number: str, original: bool, force: bool, only_print: bool, as_json: bool) -> None:
    """Resume session N in this terminal."""
    survey = Survey(workspace())
    launch = _planned(survey, "original" if original else "resume", number, force=force)
    if only_print:
        report(as_json, launch.as_json(), launch.as_shell_line())
    else:
        sys.exit(run_ticket(issue_ticket(survey, launch, force=force), hold=False))


@command("launch")
@click.argument("kind", type=click.Choice(("resume", *FORKS)))
@number_argument
@_original_option
@_force_option
@click.option("--wait", is_flag=True, help="Wait until it has opened, or stored its entry or digest.")
@_print_option
@yes_option
@json_option
def launch(
    kind: str,
    number: str,
    original: bool,
    force: bool,
    wait: bool,
    only_print: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Resume, bank or wrap up session N in a new terminal."""
    if original and kind != "resume":
        raise click.UsageError("--original goes with resume.")
    survey = Survey(workspace())
    planned = _planned(survey, "original" if original else kind, number, force=force)
    if only_print:
        report(as_json, planned.as_json(), planned.as_shell_line())
        return
    message = _succeeded(_run(survey, planned, yes, force=force, wait=wait))
    report(as_json, {"session": planned.session.id, "thread": planned.thread, "message": message}, message)


@command("cycle")
@number_argument
@click.option("--keep-thread", is_flag=True, help="Bank, then hand you /compact instead of a new thread.")
@click.option("--close", is_flag=True, help="Close the old thread, if it is idle with nothing newer.")
@_print_option
@yes_option
@json_option
def cycle(number: str, keep_thread: bool, close: bool, only_print: bool, yes: bool, as_json: bool) -> None:
    """Bank session N, see the entry on disk, then open a fresh thread."""
    survey = Survey(workspace())
    bank = _planned(survey, "bank", number, force=False)
    fresh = (
        None if keep_thread or survey.workspace.config.keep_thread else plan(survey, "resume", bank.session)
    )
    if only_print:
        steps = [bank, fresh] if fresh else [bank]
        lines = "\n".join(step.as_shell_line() for step in steps)
        report(as_json, {**bank.as_json(), "launches": [step.as_json() for step in steps]}, lines)
        return
    messages = [_succeeded(_run(survey, bank, yes))]
    closed = False
    if fresh is None:
        record_cycle(survey, bank.session.id, bank.parent, None)
        messages.append("Now type /compact in the thread.")
    else:
        messages.append(_succeeded(_run(survey, fresh, yes, force=True)))
        record_cycle(survey, bank.session.id, bank.parent, fresh.thread)
        if old := cycling.closable(survey, bank):
            question = f"Close the old thread in {old.place}? {cycling.CLOSE_WARNING}"
            closed = close or (
                not yes and sys.stdin.isatty() and click.confirm(phrases.clean(question), err=True)
            )
            if closed:
                cycling.close_banked(survey, bank)
            messages.append(
                "Closed the old thread." if closed else f"The old thread is still open in {old.place}."
            )
    data = {"session": bank.session.id, "thread": fresh.thread if fresh else bank.parent, "closed": closed}
    report(as_json, data, "\n".join(messages))


@command("restore")
@click.argument("numbers", metavar="[N]...", nargs=-1)
@_original_option
@click.option("--dismiss", is_flag=True, help="Forget that they were open.")
@_print_option
@yes_option
@json_option
def restore(
    numbers: tuple[str, ...], original: bool, dismiss: bool, only_print: bool, yes: bool, as_json: bool
) -> None:
    """Bring back, one at a time, the sessions that were open before a crash or restart."""
    builder = BoardBuilder(workspace())
    survey, board = builder.survey, builder.build()
    wanted = [survey.session(number) for number in numbers]
    rows = [row for row in cycling.to_restore(board) if not wanted or row.session in wanted]
    if dismiss:
        cycling.dismiss(survey, rows)
    if dismiss or not rows:
        report(as_json, {"launches": []}, "Nothing is left to restore.")
        return
    kinds = {row.id: "original" if original and not row.expired else "resume" for row in rows}
    launches = [plan(survey, kind, survey.session(number)) for number, kind in kinds.items()]
    preview = "\n".join(f"{row.label}: {restore_words(board, row)}" for row in rows)
    listed = [{"session": item.session.id, **item.as_json()} for item in launches]
    if only_print:
        report(
            as_json, {"launches": listed}, "\n".join([preview, *(item.as_shell_line() for item in launches)])
        )
        return
    click.echo(phrases.clean(preview), err=True)
    confirm(
        f"Bring back {phrases.count(len(rows), 'session')}, {'as they were' if original else 'each fresh'}?",
        yes,
    )
    messages: list[str] = []
    for item in launches:
        # Several starting at once have corrupted Claude Code's own config, so each waits for the last.
        outcome = _run(survey, item, yes)
        if not outcome.ok:
            for message in messages:
                warn(message)
        messages.append(_succeeded(outcome))
    report(as_json, {"launches": listed}, "\n".join(messages))
