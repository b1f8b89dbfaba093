"""The start of a thread and the end of each turn: the two moments at which a hook may take its time."""

import contextlib
import os
import time
from typing import Any

from cockpit.agents.claude.context import Context
from cockpit.base.files.atomic import remove
from cockpit.base.files.dates import DAY
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import utf16_length
from cockpit.base.workspace.workspace import open_workspace
from cockpit.core.sessions import outbox
from cockpit.core.sessions.bindings import FORKS, bind
from cockpit.core.sessions.caller import launched_for, sessions_of, sole_session
from cockpit.core.sessions.expiry import expire_threads
from cockpit.core.sessions.records import Session, session_id
from cockpit.core.sessions.standing_cache import prepared_standing
from cockpit.core.sessions.status_file import (
    edit_status,
    read_status,
    update_status,
)
from cockpit.core.sessions.status_line import prepare_line
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.variables import launch_variable
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.timeline.record import Recorder
from cockpit.features.handoff.heartbeat import LIMIT, capped, opening_text, told_at_start
from cockpit.features.handoff.instructions import new_orders, publish_figures
from cockpit.features.memory.reminders import reminders_path
from cockpit.hooks.ending import take_cleared
from cockpit.hooks.event import HookEvent

_LEVELS = {"ok": 0, "warn": 1, "critical": 2}
_REASONS = {"launch": "resume"}


def _bind_at_start(event: HookEvent, survey: Survey) -> None:
    """File the thread where it belongs, and bring the survey up to date with that."""
    source, thread = event.fields.get("source"), event.thread
    number, how = session_id(launched_for(survey)), "launch"
    role = launch_variable("COCKPIT_ROLE", event.root)
    if source == "fork" and role in FORKS and not survey.filing.binding(thread).role:
        # Started from a printed command, so no launcher recorded it.
        parent = launch_variable("COCKPIT_PARENT", event.root)
        event.set_binding(role=role, parent=parent, covers=survey.threads.tail(parent).last_active)
    elif source == "clear":
        before = take_cleared(event)
        owners = survey.filing.owners(before)
        number, how = (
            owners[0].id if len(owners) == 1 else survey.filing.binding(before).session or number,
            "clear",
        )
        event.set_binding(has_plugin=survey.filing.binding(before).has_plugin)
        # The counts are the session's, so the status line has them before this thread's first turn ends.
        known = read_status(event.state, before)
        if "prompts" in known and "files" in known:
            update_status(event.state, thread, {"prompts": known["prompts"], "files": known["files"]})
    is_unfiled = not survey.filing.binding(thread).session and not survey.filing.owners(thread)
    if number and is_unfiled:
        bind(survey.workspace, thread, number, how, survey.now, billed=survey.already_billed(thread))
    if is_unfiled or source in ("fork", "clear"):
        survey.refresh()


def _prepare_reminders(survey: Survey) -> None:
    if not survey.workspace.config.before_answer:
        remove(reminders_path(survey.workspace.state))
        return
    from cockpit.features.memory.reminder_index import prepare_reminders

    with contextlib.suppress(CockpitError):
        prepare_reminders(survey.workspace)


def on_start(event: HookEvent) -> dict[str, Any] | None:
    survey = Survey(open_workspace(event.root))
    _bind_at_start(event, survey)
    if survey.filing.binding(event.thread).role:
        return None
    _prepare_reminders(survey)
    session = sole_session(survey, None, event.thread)
    if not event.scripted:
        event.set_binding(seen_open="hook", vanished=None, dismissed=False)
    source = event.fields.get("source")
    if source == "compact":
        update_status(event.state, event.thread, {"warned": "ok", "warning": "", "reminded": []})
    if not _first_to_speak(event, survey, str(source)):
        return None
    folders = TimelineFolders(survey.workspace, event.fields.get("cwd"))
    if source == "compact":
        with contextlib.suppress(CockpitError):
            Recorder(folders, session.id if session else None, event.thread).compaction(survey.now)
    elif event.scripted and not session:
        return None
    had = told_at_start(event.state, event.thread, session).lines if session and source == "resume" else []
    text, lines = opening_text(survey, session, folders, compacted=source == "compact", had=had)
    if session:
        publish_figures(survey, session)
        text = "\n".join([text, *new_orders(survey, session, event.thread, again=True)]).strip()
    if session and not event.scripted:
        room = LIMIT - utf16_length(text)
        text = "\n".join([text, *outbox.take(event.state, session.id, room)]).strip()
    if session:
        update_status(event.state, event.thread, {"opening": (session.id, len(text), [*had, *lines])})
    return event.inject(capped(text)) if text else None


def _first_to_speak(event: HookEvent, survey: Survey, source: str) -> bool:
    """Whether this hook is the first to answer. After `cockpit install`, a running thread has each hook
    twice.
    """
    if not survey.filing.binding(event.thread).has_plugin:
        return True
    route = "CLAUDE_PLUGIN_ROOT" in os.environ
    with edit_status(event.state, event.thread) as status:
        last_source, last_route, at = status.get("spoke", ("", route, 0))
        status["spoke"] = source, route, survey.now
    return last_source != source or last_route == route or survey.now - at > 5


def on_own_resume(event: HookEvent, number: str) -> None:
    """The user's own /resume N knows nothing of Cockpit, but it does say where the thread belongs."""
    from cockpit.features.handoff.catch_up import join_session

    survey = Survey(open_workspace(event.root))
    for session in survey.sessions:
        if session.id == session_id(number):
            join_session(survey, session, event.thread)


def on_stop(event: HookEvent) -> dict[str, Any] | None:
    event.record_window()
    survey = Survey(open_workspace(event.root))
    _prepare_reminders(survey)
    binding, owners = survey.filing.binding(event.thread), sessions_of(survey, event.thread)
    if binding.role or len(owners) > 1 or event.thread in survey.threads.transcripts.leads:
        return None
    session = owners[0] if owners else None
    has_work = session is None or bool(prepare_line(survey, event.thread, session))
    if has_work and not event.scripted:
        _prepare_warning(event, survey, session)
    if session:
        publish_figures(survey, session)
        prepared_standing(session, survey.sessions)
        if orders := new_orders(survey, session, event.thread):
            update_status(event.state, event.thread, {"notices": orders})
    if session and event.thread not in session.threads and not session.conflicted:
        from cockpit.core.sessions.header_edits import register_thread

        register_thread(session, event.thread, _REASONS.get(binding.how, binding.how) or "resume", survey.now)
    return None


def keep_threads(event: HookEvent) -> None:
    """Other threads are kept too once they are a day old, since no hook follows a turn that was cut off."""
    survey = Survey(open_workspace(event.root))
    expire_threads(survey)
    if not survey.workspace.config.keep:
        return
    threads = survey.threads
    threads.read([event.thread])
    closed = [one for one in survey.candidates() if 0 < threads.modified(one) < survey.now - DAY]
    threads.read(one for one in closed if not threads.is_kept(one))


def send_queued_reply(event: HookEvent) -> None:
    """The registry and the transcript learn of the turn's end a moment after this hook does."""
    from cockpit.core.requests.queue import read_queue
    from cockpit.core.requests.sending import send_next

    workspace, deadline = open_workspace(event.root), time.monotonic() + 5
    if any(reply.thread == event.thread and reply.is_queued for reply in read_queue(workspace)):
        survey = Survey(workspace)
        while not send_next(survey, event.thread) and time.monotonic() < deadline:
            time.sleep(0.3)


def _warning(event: HookEvent, survey: Survey, session: Session | None, context: Context) -> str:
    from cockpit.core.board.wording import context_words
    from cockpit.core.launch.plan import typed_command

    opening = f"Cockpit: context is at {context.percent}% ({context_words(context)})."
    if session is None:
        return f"{opening} This thread is in no session. Type /bank N to save it to one, then /compact."
    bank = typed_command(survey, "bank", session.id, event.thread)
    return f"{opening} Type {bank} and then /compact to stay here, or /clear to start fresh."


def _prepare_warning(event: HookEvent, survey: Survey, session: Session | None) -> None:
    context = survey.context(event.thread, paced=True)
    if context is None:
        return
    with edit_status(event.state, event.thread) as status:
        if _LEVELS[context.level] > _LEVELS.get(status.get("warned", "ok"), 0):
            status["warning"] = _warning(event, survey, session, context)
        status["warned"] = context.level
