"""This action merges a session's branch, and then ends the session and puts its worktree away.

Every step looks first at whether it has been done, so running the action again finishes one that was cut off.
"""

from typing import NamedTuple

from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.lock import Lock
from cockpit.base.system.waiting import soon
from cockpit.base.workspace import git, merging
from cockpit.base.workspace.branches import commit_of, files_between
from cockpit.base.workspace.worktrees import BRANCH
from cockpit.core.actions.launch import Launcher
from cockpit.core.actions.prompter import Confirmation, insist
from cockpit.core.actions.retire import retire
from cockpit.core.actions.steering import close_thread
from cockpit.core.review.branch_state import landing_of
from cockpit.core.review.landings import Landing, note_landing, read_landings
from cockpit.core.sessions.places import Places, remember_place
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey
from cockpit.features.changes import readiness
from cockpit.features.changes.gate import gate_checks, gate_words, pass_the_gate
from cockpit.features.changes.pull_request import refresh_pull_requests
from cockpit.features.changes.readiness import Ready
from cockpit.features.health.check import HealthCheck

_FORK_LEAVES_IN = 60
ENDING_WORDS = "Then the session ends, its thread is closed and its worktree is put away."


class MergePlan(NamedTuple):
    session: Session
    ready: Ready | None
    """It is None once the branch is merged and the worktree is gone."""
    checks: list[HealthCheck]
    text: str
    """This says what the merge itself will do."""

    @property
    def is_merged(self) -> bool:
        return not (self.ready and self.ready.tree)


def plan_merge(survey: Survey, number: str) -> MergePlan:
    """This changes nothing. It raises what is in the way, as `Stopped` if the thread can mend that."""
    workspace, session = survey.workspace, survey.session(number)
    place, landing = Places(survey).of(session), read_landings(workspace).get(session.id)
    if landing and landing["state"] == "merged" and (place.is_gone or not place.is_worktree):
        if commit_of(workspace.root, f"refs/heads/{landing['branch']}") not in ("", landing["tip"]):
            raise CockpitError(f"{landing['branch']} has moved since its merge, and its worktree is gone.")
        return MergePlan(session, None, [], f"{landing['branch']} is already merged into {landing['into']}.")
    ready = readiness.read_ready(survey, session)
    branch = ready.branch
    if not ready.tree:
        return MergePlan(session, ready, [], f"{branch.name} is already merged into {branch.into}.")
    readiness.files_to_take_up(ready)
    checks = gate_checks(workspace)
    how = "a fast-forward" if merging.is_fast_forward(ready.home, branch) else "a merge commit"
    files = phrases.count(len(files_between(ready.home, branch.into_tip, ready.tree)), "file")
    text = f"{branch.name} goes into {branch.into} by {how}, which changes {files}. Nothing is pushed."
    return MergePlan(session, ready, checks, f"{gate_words(workspace, checks)}{text}\n{ready.commit_list}")


def _merge(survey: Survey, session: Session, shown: Ready) -> None:
    with Lock(survey.workspace.state / "merge"):
        ready = readiness.still_ready(survey, session.id, shown)
        branch, earlier = ready.branch, landing_of(survey, session, ready.branch)
        if ready.tree:
            alike = readiness.files_to_take_up(ready)
            merging.fast_forward(ready.home, merging.merge_commit(ready.home, branch, ready.tree), alike)
        url = earlier["url"] if earlier and earlier["state"] == "merged" and not ready.tree else ""
        landing = Landing(branch=branch.name, tip=branch.tip, into=branch.into, url=url, state="merged")
        note_landing(survey.workspace, session.id, landing)


def _close_threads(launcher: Launcher, survey: Survey, number: str) -> None:
    def has_no_fork() -> bool:
        survey.refresh()
        return survey.fork_of(survey.session(number)) is None

    # A bank's fork takes a moment to leave once its entry is stored.
    soon(has_no_fork, _FORK_LEAVES_IN)
    session = survey.session(number)
    if not readiness.is_at_rest(survey, session):
        raise CockpitError(f"It is merged, but {session.label} is working again, so it stays open.")
    for process in readiness.open_threads(survey, session):
        try:
            close_thread(survey, process)
            launcher.prompter.report(f"Closed the thread of {session.label}.")
        except CockpitError as error:
            launcher.prompter.report(str(error), "warning")
    survey.refresh()


def _tidy_after_removal(survey: Survey, session: Session) -> None:
    """A kill just after the worktree went leaves its branch, and the session's note of where it works."""
    workspace = survey.workspace
    if Places(survey).of(session).is_gone:
        branch = read_landings(workspace)[session.id]["branch"]
        if branch.startswith(BRANCH):
            git.delete_if_merged(workspace.root, branch)
        remember_place(workspace, session.id, workspace.root, survey.now)


async def carry_out_merge(launcher: Launcher, plan: MergePlan, *, end: bool, bank: bool = False) -> Session:
    """This does what the user has agreed to. With `bank`, the session is banked once it is merged."""
    readiness.insist_on_a_person(launcher)
    prompter, session, survey = launcher.prompter, plan.session, await launcher.survey()
    if ready := plan.ready:
        await pass_the_gate(launcher, plan.checks, ready.cwd)
        await prompter.work(lambda: _merge(survey, session, ready))
        prompter.report(
            plan.text if plan.is_merged else f"Merged {ready.branch.name} into {ready.branch.into}."
        )
    if bank:
        await launcher.launch("bank", session.id, ask=False)
    if not end:
        return session
    await prompter.work(lambda: _close_threads(launcher, survey, session.id))
    await prompter.work(lambda: _tidy_after_removal(survey, survey.session(session.id)))
    return await retire(prompter, survey, survey.session(session.id), "end", None, remove=True)


async def merge_and_end(launcher: Launcher, number: str, warning: str = "") -> Session:
    """This shows what it will do, asks, and does it. `warning` says what ending leaves behind."""
    readiness.insist_on_a_person(launcher)
    survey = await launcher.survey()
    await launcher.prompter.work(lambda: refresh_pull_requests(survey.workspace, survey.session(number).id))
    plan = await launcher.prompter.work(lambda: plan_merge(survey, number))
    text = f"{plan.text}\n{ENDING_WORDS}{warning}"
    await insist(launcher.prompter, Confirmation(f"Merge {plan.session.label}?", text, "merge", is_long=True))
    return await carry_out_merge(launcher, plan, end=True)
