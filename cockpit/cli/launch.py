"""Commands that start and stop threads."""

import subprocess
import sys
from collections.abc import Callable
from typing import Any

import click

from cockpit.agents.registry import AGENTS
from cockpit.base.system.programs import runnable
from cockpit.base.workspace.workspace import Workspace
from cockpit.cli.common import (
    command,
    json_option,
    number_argument,
    report,
    session_argument,
    warn,
    workspace,
    yes_option,
)
from cockpit.cli.prompter import TerminalPrompter, listed
from cockpit.cli.workspaces import Report, all_workspaces_option, for_each, wants_all
from cockpit.core.actions import cycle as cycling
from cockpit.core.actions import restore as restoring
from cockpit.core.actions import steering
from cockpit.core.actions.end_of_day import NOTHING_TODAY, day_steps, end_of_day
from cockpit.core.actions.launch import Launcher, accept_place, doubt, planned
from cockpit.core.actions.prompter import Step, insist
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.board.records import BoardRow
from cockpit.core.launch.plan import Launch
from cockpit.core.launch.runner import run_ticket
from cockpit.core.launch.start import issue_ticket
from cockpit.core.sessions.bindings import FORKS
from cockpit.core.sessions.survey import Survey

_print_option = click.option("--print", "only_print", is_flag=True, help="Only show argv, env and cwd.")
_original_option = click.option("--original", is_flag=True, help="Reopen the last thread, not a fresh one.")
_force_option = click.option("--force", is_flag=True, help="Start it even if the session is live.")


_agent_option = click.option(
    "--agent",
    type=click.Choice(list(AGENTS)),
    help="Resume in this agent. By default, in its last thread's.",
)


def _shown(launch: Launch) -> Launch:
    if launch.gone:
        warn(launch.gone_words)
    return launch


def _json(as_json: bool, data: object) -> None:
    """The words have been printed as things happened."""
    if as_json:
        report(True, data, "")


@command("resume")
@number_argument
@_original_option
@_agent_option
@_force_option
@_print_option
@json_option
def resume(
    number: str, agent: str | None, original: bool, force: bool, only_print: bool, as_json: bool
) -> None:
    """Resume session N in this terminal, or go into its thread if that runs in the background."""
    survey = Survey(workspace())
    process = survey.threads.live.get(survey.current(survey.session(number)) or "")
    wants_thread = sys.stdin.isatty() and not (force or only_print or agent)
    if wants_thread and process and process.job and steering.abilities(process).attach:
        way_in = steering.attachment(survey, process)
        sys.exit(subprocess.call(runnable(way_in.argv), env=way_in.env))
    launch = planned(survey, "original" if original else "resume", number, force=force, agent=agent)
    if only_print:
        report(as_json, _shown(launch).as_json(), launch.as_shell_line())
        return
    prompter = TerminalPrompter(force, as_json)
    prompter.run(accept_place(prompter, survey, launch))
    if prompter.asks and (question := doubt(survey, launch, number)):
        prompter.run(insist(prompter, question))
    sys.exit(run_ticket(issue_ticket(survey, launch, force=force), hold=False))


def _steps_of_each(
    prompter: TerminalPrompter, steps_of: Callable[[BoardBuilder], list[Step[BoardRow]]]
) -> tuple[dict[str, Launcher], list[Step[BoardRow]], dict[str, Any]]:
    """This gathers the steps of this workspace, or with -A of all, and the problems met on the way."""
    launchers, steps = dict[str, Launcher](), list[Step[BoardRow]]()

    def gather(found: Workspace) -> Report:
        steps.extend(steps_of(BoardBuilder(found)))
        launchers[found.name] = Launcher(found, prompter)
        return {}, ""

    problems, _ = for_each(gather)
    for problem in problems.get("problems", ()):
        warn(f"{problem['workspace']}: {problem['message']}")
    return launchers, steps, problems


def _whose(step: Step[BoardRow]) -> dict[str, str]:
    return {"workspace": step.value.workspace} if step.value.workspace else {}


def _end_of_day(only_print: bool, yes: bool, as_json: bool) -> None:
    prompter = TerminalPrompter(yes, as_json, shows_progress=True)
    launchers, steps, problems = _steps_of_each(prompter, lambda builder: day_steps(builder.build()))
    failed = {} if only_print else prompter.run(end_of_day(prompter, launchers, steps)).failed
    sessions = [
        {
            **_whose(step),
            "session": step.value.id,
            "mode": step.mode,
            "done": not only_print and step not in failed,
            "error": failed.get(step),
        }
        for step in steps
    ]
    if only_print or as_json:
        report(as_json, {"sessions": sessions, **problems}, listed(steps) or NOTHING_TODAY)
    if failed or problems.get("problems"):
        raise click.exceptions.Exit(1)


@command("launch")
@click.argument("kind", type=click.Choice(("resume", *FORKS, "end-of-day")))
@session_argument
@_original_option
@_agent_option
@_force_option
@click.option("--wait", is_flag=True, help="Wait until it has opened, or stored its entry or digest.")
@all_workspaces_option
@_print_option
@yes_option
@json_option
def launch(
    kind: str,
    number: str | None,
    original: bool,
    agent: str | None,
    force: bool,
    wait: bool,
    only_print: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Resume, bank or wrap up session N in a new terminal, or in the background.

    end-of-day takes no N. It wraps up, in turn, every session that was touched today, and leaves no window.
    """
    if (original or agent) and kind != "resume":
        raise click.UsageError("--original and --agent go with resume.")
    if (kind == "end-of-day") != (number is None):
        raise click.UsageError("Missing argument 'N'." if number is None else "end-of-day takes no N.")
    if number is not None and wants_all():
        raise click.UsageError("-A goes with end-of-day.")
    kind = "original" if original else kind
    if number is None:
        _end_of_day(only_print, yes, as_json)
    elif only_print:
        made = _shown(planned(Survey(workspace()), kind, number, force=force, agent=agent))
        report(as_json, made.as_json(), made.as_shell_line())
    else:
        prompter = TerminalPrompter(yes, as_json)
        made = prompter.run(
            Launcher(workspace(), prompter).launch(kind, number, force=force, wait=wait, agent=agent)
        )
        _json(as_json, {"session": made.number, "thread": made.thread, "message": prompter.said[-1]})


@command("cycle")
@number_argument
@click.option("--keep-thread", is_flag=True, help="Bank, then hand you /compact instead of a new thread.")
@click.option("--close", is_flag=True, help="Close the old thread, if it is idle with nothing newer.")
@click.option("--task", metavar="TEXT", help="What the fresh thread is to do. You see all it gets first.")
@click.option("--preview", is_flag=True, help="Only show what a fresh thread would be given now.")
@_print_option
@yes_option
@json_option
def cycle(
    number: str,
    keep_thread: bool,
    close: bool,
    task: str | None,
    preview: bool,
    only_print: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Bank session N, see the entry on disk, then open a fresh thread."""
    from cockpit.features.handoff import preview as previewing

    survey, prompter = Survey(workspace()), TerminalPrompter(yes, as_json)
    if preview:
        session = survey.session(number)
        given = previewing.preview(survey, previewing.with_task(survey, session, task) if task else session)
        report(as_json, {"session": session.id, **given._asdict(), "tokens": given.tokens}, given.text)
        return
    if only_print:
        steps = cycling.cycle_plan(survey, number, keep_thread=keep_thread)
        _shown(steps[-1])
        lines = "\n".join(step.as_shell_line() for step in steps)
        report(as_json, {**steps[0].as_json(), "launches": [step.as_json() for step in steps]}, lines)
        return
    launcher = Launcher(survey.workspace, prompter)
    purpose = None if task is None else previewing.purpose(task)
    done = prompter.run(
        cycling.cycle(launcher, number, keep_thread=keep_thread, close=close, purpose=purpose)
    )
    _json(as_json, {"session": survey.session(number).id, "thread": done.thread, "closed": done.closed})


@command("stop")
@number_argument
@click.option("--close", is_flag=True, help="End the thread. A reply or a resume carries on from it.")
@json_option
def stop(number: str, close: bool, as_json: bool) -> None:
    """Interrupt the turn of session N."""
    prompter = TerminalPrompter(True, as_json)
    message = prompter.run(steering.stop(Launcher(workspace(), prompter), number, close=close))
    _json(as_json, {"session": number, "message": message})


def _restored(launches: dict[Step[BoardRow], Launch]) -> dict[str, object]:
    sessions, unfiled = [], []
    for step, one in launches.items():
        if one.session:
            sessions.append({**_whose(step), "session": one.number, **one.as_json()})
        else:
            unfiled.append({**_whose(step), "thread": one.thread, **one.as_json()})
    return {"launches": sessions, **({"unfiled": unfiled} if unfiled else {})}


@command("restore")
@click.argument("numbers", metavar="[N]...", nargs=-1)
@_original_option
@click.option("--dismiss", is_flag=True, help="Forget that they were open.")
@all_workspaces_option
@_print_option
@yes_option
@json_option
def restore(
    numbers: tuple[str, ...], original: bool, dismiss: bool, only_print: bool, yes: bool, as_json: bool
) -> None:
    """Bring back the sessions and unfiled threads that a crash or restart cut off."""
    if numbers and wants_all():
        raise click.UsageError("Name sessions as shop/32, or give -A, but not both.")
    prompter = TerminalPrompter(yes, as_json)

    planned_launches: dict[Step[BoardRow], Launch] = {}

    def steps_of(builder: BoardBuilder) -> list[Step[BoardRow]]:
        steps = restoring.restore_steps(builder.build(), original=original)
        wanted = [builder.survey.session(number) for number in numbers]
        steps = [step for step in steps if not wanted or step.value.session in wanted]
        if dismiss:
            restoring.dismiss(builder.workspace, steps)
            return []
        if only_print:
            planned_launches.update(
                {step: _shown(restoring.restore_plan(builder.survey, step)) for step in steps}
            )
        return steps

    launchers, steps, problems = _steps_of_each(prompter, steps_of)
    if only_print:
        text = "\n".join([listed(steps), *map(Launch.as_shell_line, planned_launches.values())])
        report(as_json, _restored(planned_launches) | problems, text or "Nothing is left to restore.")
    else:
        _json(as_json, _restored(prompter.run(restoring.restore(prompter, launchers, steps))) | problems)
