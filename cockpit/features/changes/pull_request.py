"""This action pushes a session's branch and opens a pull request for it, through the user's own `gh`."""

import contextlib
import os
from pathlib import Path

import msgspec

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.secrets import mask
from cockpit.base.system.process import Deadline, run
from cockpit.base.system.programs import find_program
from cockpit.base.workspace import git
from cockpit.base.workspace.branches import Branch
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.actions.launch import Launcher
from cockpit.core.actions.prompter import Confirmation, insist
from cockpit.core.review.landings import Landing, note_landing, read_landings
from cockpit.core.sessions.entry_parts import DECISION, DONE, read_entry
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey
from cockpit.features.changes import readiness
from cockpit.features.changes.gate import gate_checks, gate_words, pass_the_gate
from cockpit.features.changes.readiness import Ready

_MOST_LINES = 30
_OVER = ("merged", "closed")


class _Viewed(msgspec.Struct, rename="camel"):
    url: str
    state: str
    head_ref_oid: str = ""
    is_draft: bool = False
    review_decision: str | None = None

    @property
    def words(self) -> str:
        if self.state != "OPEN":
            return self.state.lower()
        if self.is_draft:
            return "draft"
        reviewed = {"APPROVED": "approved", "CHANGES_REQUESTED": "changes requested"}
        return reviewed.get(self.review_decision or "", "open")


def can_open_one(workspace: Workspace) -> bool:
    return bool(find_program("gh") and git.origin(workspace.root))


def _gh(cwd: Path, *arguments: str, stdin: str = "") -> str:
    env = os.environ | {"GH_PROMPT_DISABLED": "1", "NO_COLOR": "1"}
    done = run(["gh", "pr", *arguments], Deadline(60), cwd=cwd, env=env, stdin=stdin.encode(errors="replace"))
    if done.code:
        raise CockpitError(f"gh pr {arguments[0]} failed: {done.last_words}")
    return done.text


def _view(cwd: Path, which: str) -> _Viewed:
    answer = _gh(cwd, "view", which, "--json", "url,state,headRefOid,isDraft,reviewDecision")
    try:
        return msgspec.json.decode(answer, type=_Viewed)
    except msgspec.MsgspecError as error:
        raise CockpitError(f"gh's answer could not be read: {error}") from error


def description(session: Session, branch: Branch) -> str:
    """It holds what the banks list as done and decided, and leaves out instructions and open loops."""
    done, decided = list[str](), list[str]()
    for bank in session.banks:
        items = read_entry(bank.body).items
        done += [text for kind, _, text in items if kind == DONE] or [bank.summary]
        decided += [text for kind, _, text in items if kind == DECISION]
    done = done or [commit.subject for commit in reversed(branch.commits)]
    parts = [session.objective] if session.objective else []
    for title, lines in (("What was done", done), ("Decisions", decided)):
        if latest := list(dict.fromkeys(filter(None, lines)))[-_MOST_LINES:]:
            parts.append("\n".join([f"## {title}", "", *(f"- {line}" for line in latest)]))
    return mask("\n\n".join(parts))


def _push_and_open(survey: Survey, session: Session, shown: Ready, body: str) -> Landing:
    branch, cwd = readiness.still_ready(survey, session.id, shown).branch, shown.cwd
    ref = f"refs/heads/{branch.name}"
    git.demand(cwd, Deadline(600), "push", "--set-upstream", "--no-follow-tags", "origin", f"{ref}:{ref}")
    viewed = None
    with contextlib.suppress(CockpitError):
        viewed = _view(cwd, branch.name)
    if viewed is None or viewed.words in _OVER:
        options = ("--head", branch.name, "--base", branch.into, "--title", mask(session.name))
        created = _gh(cwd, "create", *options, "--body-file", "-", stdin=body).split()
        viewed = _Viewed(created[-1], "OPEN") if created else _view(cwd, branch.name)
    landing = Landing(
        branch=branch.name, tip=branch.tip, into=branch.into, url=viewed.url, state=viewed.words
    )
    note_landing(survey.workspace, session.id, landing)
    return landing


async def open_pull_request(launcher: Launcher, number: str) -> Landing:
    """This asks, runs the gate, and pushes. A pull request that is open already just gets the new commits."""
    readiness.insist_on_a_person(launcher)
    prompter, workspace, survey = launcher.prompter, launcher.workspace, await launcher.survey()
    if not await prompter.work(lambda: can_open_one(workspace)):
        raise CockpitError("A pull request needs GitHub's `gh` program, and a remote named origin.")
    session = survey.session(number)
    ready = await prompter.work(lambda: readiness.read_ready(survey, session))
    branch = ready.branch
    if not ready.tree:
        raise CockpitError(f"{branch.name} is already merged into {branch.into}.")
    checks = await prompter.work(lambda: gate_checks(workspace))
    body = await prompter.work(lambda: description(session, branch))
    text = (
        f"{gate_words(workspace, checks)}{branch.name} is pushed to origin.\n{ready.commit_list}\n"
        f"Unless it has one, a pull request into {branch.into} is opened. It says:\n\n"
        f"{session.name}\n\n{body}\n"
    )
    await insist(prompter, Confirmation(f"Push {session.label}?", text, "push it", is_long=True))
    await pass_the_gate(launcher, checks, ready.cwd)
    landing = await prompter.work(lambda: _push_and_open(survey, session, ready, body))
    prompter.report(f"Pushed {branch.name}. Its pull request is {landing['state']}: {landing['url']}")
    return landing


def refresh_pull_requests(workspace: Workspace, number: str = "") -> None:
    """This asks `gh` about the open pull requests that Cockpit made. A failure leaves one as it was."""
    for session, landing in read_landings(workspace).items():
        if landing["url"] and landing["state"] not in _OVER and number in ("", session):
            with contextlib.suppress(CockpitError):
                viewed = _view(workspace.root, landing["url"])
                landing["state"], landing["tip"] = viewed.words, viewed.head_ref_oid or landing["tip"]
                if viewed.words == "merged":
                    # With the server's branch at hand, git can see that the worktree holds nothing more.
                    into = landing["into"]
                    with contextlib.suppress(CockpitError):
                        git.fetch_into(
                            workspace.root, "origin", into, f"refs/remotes/origin/{into}", Deadline(60)
                        )
                note_landing(workspace, session, landing)
