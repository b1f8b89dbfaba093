"""Before a subagent starts, this hook asks the supervisor whether it may."""

from __future__ import annotations

import time
from typing import Any

from cockpit.agents.claude.hook_words import denial
from cockpit.base.workspace.workspace import Workspace, open_workspace
from cockpit.features.supervisor.admission import SubagentStart, judge_start
from cockpit.hooks.event import HookEvent
from cockpit.hooks.failure_log import log_failure

_LONGEST_REVIEW = 50
"""Claude Code ends this hook after a minute."""


def before_subagent(event: HookEvent, session: str) -> dict[str, Any] | None:
    workspace = open_workspace(event.root)
    transcript, call = str(event.fields.get("transcript_path")), str(event.fields.get("tool_use_id") or "")
    start = SubagentStart(session, event.thread, transcript, call)
    admission = judge_start(workspace, start, lambda: _review(event, workspace))
    if not admission.is_allowed:
        return denial(admission.for_thread)
    if admission.for_user:
        return {"systemMessage": admission.for_user, **event.inject(admission.for_thread)}
    return event.inject(admission.for_thread) if admission.for_thread else None


def _review(event: HookEvent, workspace: Workspace) -> tuple[str | None, str]:
    """Return the reviewers' verdict on the subagent's prompt, if they gave one, and their words."""
    config = workspace.config
    if not config.fanout_review:
        return None, ""
    deadline = time.monotonic() + min(config.fanout_review_seconds, _LONGEST_REVIEW)
    try:
        from cockpit.agents.llm.caller import Caller
        from cockpit.base.files.secrets import mask
        from cockpit.features.reviews.jury import review

        caller = Caller(workspace, "review:subagent", deadline=deadline)
        prompt = mask(str(event.inner("tool_input").get("prompt")))
        done = review(caller, "prompt", prompt, config.fanout_review)
    except Exception as error:
        log_failure(event.name, error)
        return None, ""
    return done.verdict, done.for_thread("this subagent's prompt") if done.verdict else ""
