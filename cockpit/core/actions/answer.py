"""Answering a thread's request. Only a person may, and only once."""

import re
import time
from collections.abc import Sequence

from cockpit.agents.claude.calls import alike, recent_calls
from cockpit.agents.claude.markers import agent_variable
from cockpit.agents.claude.permissions import decision_for, describe, took_effect
from cockpit.agents.claude.user_setup import hooks
from cockpit.agents.records import Process
from cockpit.agents.registry import AGENTS
from cockpit.agents.requests import Answer, Asked, RequestGone, TerminalWasFirst
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.lock import Lock
from cockpit.base.files.phrases import shorten
from cockpit.base.files.secrets import mask
from cockpit.base.system.doorbell import ring
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.requests.held import Held, HeldFile
from cockpit.core.requests.listing import session_of, waiting_requests
from cockpit.core.sessions.survey import Survey
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.timeline.record import Recorder

IN_ITS_TERMINAL = (
    "This request can only be answered in its terminal. `cockpit install` adds the hook for others."
)
_DONE = {"allow": "allowed", "always": "allowed", "deny": "denied", "choose": "answered"}
_PLAN = {"allow": "approved", "auto": "approved for auto mode", "deny": "sent back"}
_HOOK_ANSWERS, _THREAD_ACTS = 3, 3


def insist_on_a_person(workspace: Workspace) -> None:
    if variable := agent_variable():
        raise CockpitError(
            f"Only a person may answer a thread, and {variable} says that an agent is calling."
        )
    if not workspace.config.answering:
        raise CockpitError("Answering is turned off by the setting requests.answering.")


def install_offer(workspace: Workspace) -> str:
    """This is what to offer beside a request that cannot be answered, or "" if `install` would not help."""
    is_installed = any(hook.is_ours and hook.event == "PermissionRequest" for hook in hooks(workspace))
    if is_installed or not workspace.config.answering:
        return ""
    return "Run `cockpit install` to answer such requests here from now on."


def shared_out(asked: Asked, texts: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    """Each question takes one text, in order. One that allows several takes the new labels that follow."""
    rest, shares = [text.strip() for text in texts if text.strip()], []
    for index, question in enumerate(asked.questions):
        labels, later = (
            {label.casefold(): label for label in question.choices},
            len(asked.questions) - index - 1,
        )
        if len(rest) <= later:
            raise CockpitError(f"There are {len(asked.questions)} questions, and each needs a choice.")
        share = [rest.pop(0)]
        while question.several and len(rest) > later:
            if later and rest[0].casefold() not in labels.keys() - map(str.casefold, share):
                break
            share.append(rest.pop(0))
        shares.append(tuple(labels.get(text.casefold(), text) for text in share))
    if rest and shares:
        raise CockpitError(f"“{rest[0]}” is one choice too many.")
    return tuple(shares)


def _check(asked: Asked, given: Answer) -> None:
    if asked.kind == "question" and given.verb not in ("choose", "deny"):
        raise CockpitError("This is a question. Answer it with a choice.")
    if given.verb == "choose" and (not asked.questions or len(given.choices) != len(asked.questions)):
        raise CockpitError("This request has no such choices. Allow it or deny it.")
    if given.verb == "auto" and asked.kind != "plan":
        raise CockpitError("Only a plan can go on in auto mode. Allow this call or deny it.")
    if given.verb == "always" and not asked.rules:
        raise CockpitError("No narrow rule would hold for such calls. Allow this one alone.")


def _held(workspace: Workspace, request: str) -> Held | None:
    return HeldFile(workspace.state, request).read() if re.fullmatch(r"[0-9a-f]{8}", request) else None


def _held_by_agent(workspace: Workspace, request: str) -> tuple[Asked, Process]:
    survey = Survey(workspace)
    listed = next((one for one in waiting_requests(survey) if one.id == request), None)
    process = survey.threads.live.get(listed.thread) if listed else None
    if listed is None or process is None:
        raise RequestGone
    if not process.askers:
        raise CockpitError(IN_ITS_TERMINAL)
    if not listed.answerable:
        raise CockpitError("A request of this kind can only be answered in the thread itself.")
    return listed.asked, process


def waiting_for(workspace: Workspace, request: str) -> Asked:
    if held := _held(workspace, request):
        return describe(held["tool"], held["given"], held["suggestions"])
    return _held_by_agent(workspace, request)[0]


def _hand_over(file: HeldFile, given: Answer) -> tuple[Held, float]:
    """This returns the request with its decision, and when the hook took that."""
    with file.edit() as held:
        if not len(held) or "decision" in held or not file.hook.is_held():
            raise RequestGone
        held["decision"] = decision_for(given, held["tool"], held["given"], held["suggestions"])
    ring(file.bell)
    deadline = time.monotonic() + _HOOK_ANSWERS
    while file.hook.is_held() and time.monotonic() < deadline:
        time.sleep(0.005)
    with file.edit() as left:
        # A hook that is stuck must not find this answer later.
        left.pop("decision", None)
    if not (receipt := file.receipt()):
        raise RequestGone
    return held, receipt["taken"]


def _is_seen(held: Held, taken: float) -> bool:
    """The terminal can still win in the last instant, so what counts is what the transcript then shows."""
    deadline, settled = time.monotonic() + _THREAD_ACTS, []
    while time.monotonic() < deadline:
        calls = alike(recent_calls(held["transcript"]), held["tool"], held["given"])
        settled = [call for call in calls if call.settled >= held["since"]]
        ours = [call for call in settled if call.settled >= taken - 0.001]
        if any(took_effect(held["decision"], call.refusal, call.answers) for call in ours):
            return True
        if settled and all(call.settled for call in calls):
            raise TerminalWasFirst
        time.sleep(0.02)
    return False


def _deliver(workspace: Workspace, request: str, given: Answer) -> tuple[str, float, bool]:
    """Return the request's thread, when it took the answer, and whether it was seen to act on it."""
    if _held(workspace, request):
        held, taken = _hand_over(HeldFile(workspace.state, request), given)
        return held["thread"], taken, _is_seen(held, taken)
    # Of two answers at once, the second must find the request gone.
    with Lock(workspace.state / "answer"):
        process, taken = _held_by_agent(workspace, request)[1], time.time()
        return process.thread, taken, AGENTS[process.agent].answer(process, request, given)


def answer(workspace: Workspace, request: str, given: Answer, origin: str) -> tuple[str, bool]:
    """Answer a request. Return what to tell the user, and whether the thread was seen to act on it."""
    insist_on_a_person(workspace)
    asked = waiting_for(workspace, request)
    _check(asked, given)
    thread, taken, seen = _deliver(workspace, request, given)
    done = (_PLAN if asked.kind == "plan" else _DONE)[given.verb]
    rules = (
        f"For the rest of that thread it may also use {', '.join(asked.rules)}."
        if given.verb == "always"
        else ""
    )
    chosen = (" → " if given.choices else "") + "; ".join(", ".join(share) for share in given.choices)
    subject = f"{shorten(mask(asked.line), 100)}{chosen}"
    opening = done.capitalize() if seen else "The thread has your answer, but was not yet seen to act on it"
    told = f"{opening}: {subject} {rules}".strip()
    try:
        session = session_of(Survey(workspace), thread)
        recorder = Recorder(TimelineFolders(workspace), session, thread)
        recorder.answer(done, f"{subject} {rules}".strip(), origin, taken)
    except CockpitError as error:
        told += f" The timeline could not be written: {error}"
    return told, seen
