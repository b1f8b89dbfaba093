"""Recording a launch, and learning what came of it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from cockpit.agents.agent import Agent
from cockpit.agents.claude.markers import FOLDER_VARIABLE, carried_variables
from cockpit.agents.records import Activity, Process
from cockpit.base.files.atomic import remove
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.lock import Lock
from cockpit.base.files.paths import stamp
from cockpit.base.files.phrases import shorten
from cockpit.base.files.secrets import mask
from cockpit.base.system.programs import cockpit_argv, find_program
from cockpit.core.launch.plan import Launch
from cockpit.core.launch.terminals import open_terminal
from cockpit.core.launch.tickets import Ticket, save_ticket
from cockpit.core.sessions.binding_file import binding_path
from cockpit.core.sessions.bindings import FORKS, bind, set_binding
from cockpit.core.sessions.digest import digest_path
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey


class AlreadyOpen(CockpitError):
    def __init__(self, what: str, process: Process) -> None:
        self.process = process
        super().__init__(f"{what} is already open in {process.place}.")


@dataclass(frozen=True, slots=True)
class Outcome:
    ok: bool
    message: str


def refuse_if_open(survey: Survey, kind: str, session: Session) -> None:
    if kind in FORKS:
        if fork := survey.fork_of(session):
            raise AlreadyOpen(
                f"A {survey.filing.binding(fork).role} of session {session.label}", survey.threads.live[fork]
            )
    elif process := survey.threads.live.get(survey.current(session) or ""):
        raise AlreadyOpen(f"Session {session.label}", process)


def refuse_if_missing(agent: Agent, program: str) -> None:
    if not find_program(program):
        raise CockpitError(f"{program} was not found. Install {agent.title}, or set launch.{agent.name}.")


def record_thread(survey: Survey, launch: Launch, thread: str) -> None:
    """File a thread as the one that comes of this launch."""
    workspace = survey.workspace
    if launch.session and launch.kind in FORKS:
        banks = len(survey.session(launch.number).banks)
        set_binding(
            workspace,
            thread,
            role=launch.kind,
            parent=launch.parent,
            covers=launch.covers,
            banks_before=banks,
        )
    if launch.session:
        bind(workspace, thread, launch.number, "launch", survey.now)
    set_binding(
        workspace, thread, launched=survey.now, pid=None, failure="", has_plugin=True, in_background=False
    )


def record_launch(survey: Survey, launch: Launch, *, force: bool = False) -> None:
    """Record the thread before it exists, so that it is never unfiled and never opened twice."""
    refuse_if_missing(launch.agent, launch.argv[0])
    with Lock(survey.workspace.state / "launch"):
        survey.refresh()
        session = launch.session and survey.session(launch.number)
        if session and not force:
            refuse_if_open(survey, launch.kind, session)
        elif not session and (process := survey.threads.live.get(launch.thread)):
            raise AlreadyOpen(f"“{launch.label}”", process)
        record_thread(survey, launch, launch.thread)


def issue_ticket(survey: Survey, launch: Launch, *, force: bool = False) -> str:
    """Record the launch, and write down what its runner is to do."""
    workspace = survey.workspace
    record_launch(survey, launch, force=force)
    carried = carried_variables()
    ticket: Ticket = {
        "argv": list(launch.argv),
        "env": carried | launch.agent.terminal_variables(list(launch.argv)) | launch.env,
        "carried": [*carried, *(name for name in launch.env if name == FOLDER_VARIABLE)],
        "cwd": str(launch.cwd),
        "root": str(workspace.root),
        "card": binding_path(workspace.state, launch.thread),
        "fork": launch.thread if launch.kind in FORKS else None,
        "own_prompt": launch.own_prompt,
        "agent": launch.agent.name,
    }
    if launch.then:
        ticket["then"] = list(launch.then)
    if launch.agent.chooses_ids and launch.kind != "original":
        ticket["find"] = launch.thread
    return save_ticket(workspace.state, launch.thread, ticket)


def runner_command(ticket: str) -> list[str]:
    return [*cockpit_argv("cockpit.core.launch.runner"), ticket]


def start_in_terminal(survey: Survey, launch: Launch, terminal: str, *, force: bool = False) -> None:
    ticket = issue_ticket(survey, launch, force=force)
    try:
        open_terminal(
            terminal,
            survey.workspace.config,
            launch.title,
            launch.cwd,
            runner_command(ticket),
            behind=not launch.in_front,
        )
    except CockpitError as error:
        remove(ticket)
        set_binding(survey.workspace, launch.thread, launched=None, failure=str(error))
        raise


def _job_outcome(survey: Survey, launch: Launch, name: str, process: Process) -> Outcome | None:
    """A job that runs may still wait at a dialog, or lack a login. Only its transcript says that it began."""
    tail = survey.threads.tail(process.thread)
    launched = survey.filing.binding(process.thread).launched or 0
    has_begun = bool(tail.turn) and tail.last_active >= launched - 0.01
    if has_begun and tail.error:
        return Outcome(False, f"{name} could not begin in {process.place}: {tail.error}")
    if has_begun:
        return Outcome(True, f"{name} has started in {process.place}.")
    # A request for permission can show a moment before the transcript does.
    if process.needs_user and survey.now - (process.since or 0) > 2:
        return Outcome(True, f"{name} cannot begin until you answer a dialog in {process.place}.")
    if launch.prompt or process.needs_user:
        return None
    return Outcome(True, f"{name} is open in {process.place}.")


def _stopped_short(survey: Survey, launch: Launch, what: str) -> Outcome:
    process, tail = survey.threads.live.get(launch.thread), survey.threads.tail(launch.thread)
    missing = "storing an entry" if launch.kind == "bank" else "writing the digest"
    if survey.filing.binding(launch.thread).in_background:
        hint = f"Its last words were “{shorten(mask(tail.error or tail.words), 300)}”"
    else:
        hint = f"See {process.place if process else 'its terminal'}."
    return Outcome(False, f"{what} stopped without {missing}. {hint}")


def _outcome(survey: Survey, launch: Launch) -> Outcome | None:
    binding, session = survey.filing.binding(launch.thread), launch.session
    process = survey.threads.live.get(binding.became or launch.thread)
    name = f"Session {launch.label}" if session else f"“{launch.label}”"
    what = f"The {launch.kind} of session {launch.label}" if session else name
    if session and binding.banked and launch.kind == "bank":
        return Outcome(True, f"Banked to session {session.id} ({session.name}).")
    over = launch.kind in FORKS and survey.turn_is_over(launch.thread)
    if launch.kind == "wrap-up":
        digest = digest_path(survey.workspace, survey.now)
        written = (stamp(digest) or (0,))[0] / 1e9 > binding.at
        if binding.wrapped or (launch.own_prompt and over and written):
            return Outcome(
                True, f"Wrapped up session {launch.label} into {survey.workspace.relative(digest)}."
            )
    if binding.failure:
        return Outcome(False, f"{what} did not start: {binding.failure}")
    if launch.kind not in FORKS:
        if process and process.activity is not Activity.STARTING:
            if binding.in_background:
                return _job_outcome(survey, launch, name, process)
            return Outcome(True, f"{name} is open in {process.place}.")
        if not process and survey.threads.modified(binding.became or launch.thread) > (
            binding.launched or binding.at
        ):
            return Outcome(True, f"{name} was started.")
    # The fork's own runner needs a moment to see what the user's command wrote.
    settled = survey.now - survey.threads.tail(launch.thread).last_active > 3
    if over and settled and (process or binding.in_background):
        return _stopped_short(survey, launch, what)
    if process is None and (binding.launched is None or settled):
        return Outcome(
            False, f"{what} closed before it had done anything." if binding.pid else f"{what} never started."
        )
    return None


def await_outcome(
    survey: Survey,
    launch: Launch,
    stop: threading.Event | None = None,
    asking: Callable[[Process], object] | None = None,
) -> Outcome:
    """Wait for evidence on disk. A terminal that opened, or an exit status of 0, proves nothing.

    `asking` is called the first time that the thread needs the user.
    """
    stop = stop or threading.Event()
    patience = 30 * 60 if launch.kind in FORKS else 120
    deadline = time.time() + patience
    while time.time() < deadline:
        survey.refresh()
        if outcome := _outcome(survey, launch):
            if survey.filing.binding(launch.thread).in_background and launch.kind not in FORKS:
                set_binding(survey.workspace, launch.thread, launched=None)
            return outcome
        if asking and (process := survey.threads.live.get(launch.thread)) and process.needs_user:
            asking(process)
            asking = None
        if stop.wait(0.3 if launch.kind in FORKS else 0.1):
            break
    return Outcome(False, f"No word yet from {launch.title}. It may be asking something in its terminal.")
