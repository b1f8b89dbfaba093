"""Following a skill from its start to the end of its turn, so that no skill has to log itself.

A start is only noted in private state, with `json` and `os`. The timeline is written when the turn ends.
"""

from __future__ import annotations

import os
import time
from typing import TYPE_CHECKING

from cockpit.core.sessions.status_file import (
    StartedSkill,
    edit_status,
    read_status,
)
from cockpit.hooks.event import HookEvent

if TYPE_CHECKING:
    from cockpit.core.timeline.record import Recorder


_OUTCOMES = {"Stop": "success", "StopFailure": "error", "Interrupt": "abort", "SessionEnd": "unknown"}
EVENTS = ("UserPromptExpansion", "PostToolUse", *_OUTCOMES)


def follow(event: HookEvent) -> None:
    fields = event.fields
    if event.name == "UserPromptExpansion":
        _note_start(event, fields.get("command_name"))
    elif event.name != "PostToolUse":
        _close(event)
    elif fields.get("tool_name") == "Skill":
        _note_start(event, event.inner("tool_input").get("skill"), str(fields.get("tool_use_id") or ""))
    elif fields.get("tool_name") == "ExitPlanMode":
        _keep_plan(event)


def _note_start(event: HookEvent, skill: object, call: str = "") -> None:
    if not (isinstance(skill, str) and skill.strip("/ ")):
        return
    prompt = event.fields.get("prompt_id")
    run: StartedSkill = {"skill": skill, "at": time.time(), "prompt": prompt}
    # Keyed by the call, because a thread can have each hook twice: from the plugin and from the settings.
    key = call or f"{prompt} {skill}"
    with edit_status(event.state, event.thread) as status:
        status.setdefault("runs", {}).setdefault(key, run)


def _recorder(event: HookEvent) -> Recorder:
    from cockpit.base.workspace.workspace import open_workspace
    from cockpit.core.timeline.folders import TimelineFolders
    from cockpit.core.timeline.record import Recorder
    from cockpit.hooks.tools import listing_session

    owner = listing_session(event)
    folders = TimelineFolders(open_workspace(event.root), str(event.fields.get("cwd") or os.getcwd()))
    return Recorder(folders, owner[0] if owner else None, event.thread)


def _keep(recorder: Recorder, folder: str, title: str, text: object) -> None:
    """Put a plan or a review on disk, where a compaction cannot reach it."""
    from cockpit.base.files.markdown import first_line
    from cockpit.core.timeline.artifacts import store_artifact

    if isinstance(text, str) and text.strip():
        title = title or first_line(text)[:120]
        fields = {"title": title, "cockpit_session": recorder.session or ""}
        store_artifact(recorder.folders, folder, title, fields, [], text, time.time())


def _keep_plan(event: HookEvent) -> None:
    plan = event.inner("tool_response").get("plan") or event.inner("tool_input").get("plan")
    call, recorder = event.fields.get("tool_use_id"), _recorder(event)
    with edit_status(event.state, event.thread) as status:
        if call is None or status.get("plan") != call:
            status["plan"] = call
            _keep(recorder, "plans", "", plan)


def _ended(event: HookEvent, runs: dict[str, StartedSkill]) -> dict[str, str]:
    """The outcome of each run that is over. Stop runs in the background, so a later turn may have begun."""
    prompt, keys = event.fields.get("prompt_id"), list(runs)
    if event.name == "SessionEnd":
        return dict.fromkeys(keys, _OUTCOMES[event.name])
    mine = [key for key in keys if prompt is None or runs[key]["prompt"] in (None, prompt)]
    earlier = keys[: keys.index(mine[0])] if mine else []
    return dict.fromkeys(earlier, "unknown") | dict.fromkeys(mine, _OUTCOMES[event.name])


def _close(event: HookEvent) -> None:
    answer = str(event.fields.get("last_assistant_message") or "") if event.name == "Stop" else ""
    cites = "learning applied:" in answer.lower()
    if not (cites or read_status(event.state, event.thread).get("runs")):
        return
    from cockpit.core.timeline.learnings import cited

    recorder, now = _recorder(event), time.time()
    turn = [event.fields.get("prompt_id"), answer[-200:]]
    # Written under the lock and forgotten afterwards, so a hook that is killed half-way loses no run.
    with edit_status(event.state, event.thread) as status:
        runs = status.get("runs", {})
        for key, outcome in _ended(event, runs).items():
            run = runs.pop(key)
            is_new = recorder.skill_run(run["skill"], run["at"], now, outcome)
            if is_new and outcome == "success" and "review" in run["skill"].replace(":", "-").split("-"):
                _keep(recorder, "reviews", f"/{run['skill']}", answer)
        if cites and status.get("cited") != turn:
            status["cited"] = turn
            for key in cited(recorder.folders, answer):
                recorder.applied(key, now)
