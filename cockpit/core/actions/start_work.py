"""This module starts work on a task at once, in a new session or in a fresh thread of an old one."""

import re
from dataclasses import dataclass

from cockpit.agents.registry import AGENTS, USUAL_AGENT
from cockpit.base.files.errors import CockpitError, Declined
from cockpit.base.files.limits import MAX_LINE
from cockpit.base.files.phrases import as_typed
from cockpit.base.files.secrets import mask
from cockpit.core.actions.launch import Launcher
from cockpit.core.actions.new_session import new_session
from cockpit.core.actions.standing import add_line, checked_line
from cockpit.core.launch.plan import Launch, Task, plan_fresh
from cockpit.core.launch.start import refuse_if_missing, refuse_if_open
from cockpit.core.requests.queue import checked_words
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.standing import what_stands
from cockpit.core.sessions.standing_section import TASK
from cockpit.core.sessions.survey import Survey
from cockpit.core.triage.records import Item

_NAME_LENGTH = 40
_COURTESY = re.compile(
    r"^(?:(?:please|(?:can|could|would) you|i want you to|let['’]?s)\b,? )+", re.IGNORECASE
)
_LINE_MARKS = re.compile(r"^(?:[#>*• -]|\d{1,2}[.)] |\[[ x]\] )+")
_FIRST_SENTENCE = re.compile(r"\S++ .+?(?=[.!?;:] )|.{4,}?(?=[。！？])")
"""One word is no sentence, as in "Bug: it hangs" or "Dr. Lee asks"."""
_LOOSE_END = re.compile(r"(?: (?:a|an|and|at|by|for|from|in|is|of|on|or|so|that|the|to|with))+$")


@dataclass(frozen=True, slots=True)
class Work:
    task: str
    name: str = ""
    """The new session's name. Without one, it is named after the task."""
    worktree: bool = False
    agent: str | None = None
    model: str = ""
    session: str | None = None
    """The session that is to do the work, if no new one is to be made."""
    objective: str = ""
    parent: str | None = None
    """The session whose pointer and objective the new one inherits."""


def name_for(task: str) -> str:
    """This names a session by the first words of its task. The name goes into a file's, and a branch's."""
    lines = (_LINE_MARKS.sub("", " ".join(as_typed(line).split())) for line in mask(task).splitlines())
    first = next((line for line in lines if re.search(r"\w", line) and not line.startswith("```")), "Task")
    name = _COURTESY.sub("", first)
    if sentence := _FIRST_SENTENCE.match(name[: 2 * _NAME_LENGTH]):
        name = sentence[0]
    if len(name) > _NAME_LENGTH:
        name = _LOOSE_END.sub("", name[: _NAME_LENGTH + 1].rsplit(" ", 1)[0][:_NAME_LENGTH])
    name = name.rstrip(".!?;:, ") or "Task"
    return name[0].title() + name[1:] if name.split()[0].isalpha() else name


def _has_record(survey: Survey, session: Session) -> bool:
    written = session.banks or session.pointer or session.objective or session.threads
    has_sections = any(any(map(str.strip, part.lines)) for _, part in session.sections)
    return bool(written or has_sections or survey.current(session) or what_stands(session, survey.sessions))


def _session_for(survey: Survey, work: Work) -> Session:
    if work.session:
        session = survey.session(work.session)
        refuse_if_open(survey, "resume", session)
        return session
    agent = AGENTS[work.agent] if work.agent else USUAL_AGENT
    refuse_if_missing(agent, next(iter(getattr(survey.workspace.config, agent.name, ())), ""))
    parent = survey.session(work.parent) if work.parent else None
    name = work.name.strip() or name_for(work.task)
    made, _ = new_session(survey, name, objective=work.objective, parent=parent, worktree=work.worktree)
    survey.refresh()
    return survey.session(made.id)


def _planned(survey: Survey, work: Work, task: str) -> Launch:
    """A session with a record gives the task with its catch-up. Any other gives it as the first prompt."""
    session = _session_for(survey, work)
    is_new = not _has_record(survey, session)
    if not is_new:
        add_line(session, TASK, task, survey.now)
        survey.refresh()
    return plan_fresh(survey, survey.session(session.id), work.agent, Task(task, work.model.strip(), is_new))


async def start_work(launcher: Launcher, work: Work, *, keep_task: bool = True) -> Launch:
    """This returns once the thread has the task. With `keep_task`, a failure leaves it in the session."""
    task = checked_words(work.task, "task")
    if work.objective or work.parent:
        checked_line(task)
    if not re.fullmatch(r"(?:\w[\w.:/@\[\]-]*)?", work.model.strip()):
        raise CockpitError(f"“{work.model}” is not the name of a model.")
    survey, run = await launcher.survey(), launcher.prompter.work
    launch = await run(lambda: _planned(survey, work, task))
    try:
        return await launcher.carry_out(survey, launch)
    except CockpitError as error:
        if isinstance(error, Declined) or not keep_task or len(task) > MAX_LINE // 2:
            raise
        session = survey.session(launch.number)
        if not any(line.kind == TASK for line in what_stands(session, survey.sessions)):
            await run(lambda: add_line(session, TASK, mask(task), survey.now))
        raise CockpitError(f"{error}\nThe task waits for the next resume of {launch.label}.") from error


async def start_item(
    launcher: Launcher, item: Item, *, agent: str | None = None, model: str = "", worktree: bool = False
) -> Launch:
    """An item goes to its own session, unless that is running or has ended, or a worktree is wanted."""
    survey = await launcher.survey()
    owner = next((one for one in survey.sessions if one.id == item.session and not one.ended), None)
    is_free = owner is not None and survey.current(owner) not in survey.threads.live and not worktree
    place = f"{survey.workspace.relative(item.path)}:{item.line}"
    task = "\n".join([f"Work on this pending item, from {place}:", "", *item.lines])
    session = item.session if is_free else None
    return await start_work(launcher, Work(task, name_for(item.title), worktree, agent, model, session))
