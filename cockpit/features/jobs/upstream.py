"""Watching a git remote. It fetches into a ref of its own, and never merges or touches the work tree."""

import re
from pathlib import Path
from typing import Any

from cockpit.base.files import jsonl, phrases
from cockpit.base.files.dates import iso
from cockpit.base.files.errors import CockpitError
from cockpit.base.system.process import Deadline
from cockpit.base.workspace import git
from cockpit.base.workspace.job_settings import JobSettings
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.record import JobRun

_REF = "refs/cockpit/upstream"
_LISTED = 200


def decisions_path(workspace: Workspace) -> Path:
    return workspace.notes / ".claude/upstream-decisions.jsonl"


def _undecided(workspace: Workspace, limit: Deadline) -> list[list[str]]:
    log = jsonl.Log(decisions_path(workspace), lambda line: str(line.get("commit")))
    log.refresh()
    decided = set(log.records)
    return [commit for commit in git.commits_to_take(workspace.root, _REF, limit) if commit[0] not in decided]


def report(workspace: Workspace, settings: JobSettings, limit: Deadline) -> str:
    git.fetch_into(workspace.root, settings.remote, settings.branch, _REF, limit)
    commits = _undecided(workspace, limit)
    if not commits:
        return ""
    lines = [f"- `{name[:10]}` {day} {phrases.clean(subject)}" for name, day, subject in commits]
    lines = phrases.at_most(lines, _LISTED, "- ")
    ending = "Nothing was merged. Log each with `cockpit jobs decide COMMIT take|skip --why TEXT`."
    return "\n".join(
        [f"# {phrases.count(len(commits), 'upstream commit')} to decide on", "", *lines, "", ending]
    )


def decide(
    workspace: Workspace, commit: str, decision: str, why: str, now: float, limit: Deadline
) -> dict[str, Any]:
    if not re.fullmatch("[0-9a-f]{4,64}", commit):
        raise CockpitError(f"{commit} is not a commit's hash.")
    if not git.has_ref(workspace.root, _REF, limit):
        raise CockpitError("Nothing has been fetched yet. Run `cockpit jobs run upstream` first.")
    found = [one for one in _undecided(workspace, limit) if one[0].startswith(commit)]
    if len(found) != 1:
        raise CockpitError(
            f"{commit} names {phrases.count(len(found), 'upstream commit')} awaiting a decision."
        )
    record = {"ts": iso(now), "commit": found[0][0], "subject": found[0][2], "decision": decision, "why": why}
    jsonl.append(decisions_path(workspace), record)
    return record


def as_job(job: JobRun) -> None:
    workspace = job.caller.workspace
    job.save(
        report(workspace, job.settings, Deadline(workspace.config.llm_command_timeout, job.caller.cancel))
    )
