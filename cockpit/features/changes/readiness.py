"""This module says whether a session's branch can be merged now, and what is in the way if it cannot."""

import os
from pathlib import Path
from typing import NamedTuple

from cockpit.agents.claude.markers import agent_variable
from cockpit.agents.records import Activity, Process
from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace import git, merging
from cockpit.base.workspace.branches import Branch, read_branch, try_merge
from cockpit.base.workspace.job_settings import JOB_VARIABLE
from cockpit.core.actions.launch import Launcher
from cockpit.core.review.branch_state import BranchState, landing_of
from cockpit.core.sessions.places import Places
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.thread_state import thread_state

_MOST_NAMED = 50
_COMMITS_SHOWN = 8


class Stopped(CockpitError):
    """A merge was stopped by something that the session's thread can mend."""

    def __init__(self, reason: str, for_thread: str) -> None:
        super().__init__(f"{reason} Nothing was changed.")
        self.for_thread = for_thread
        """These words hand the matter to the thread. A face shows them before it sends them."""

    @property
    def offer(self) -> str:
        return f"{self}\n\nYou can send its thread this:\n\n{self.for_thread}"


class Ready(NamedTuple):
    """A branch that can be merged, or already is."""

    cwd: Path
    home: Path
    branch: Branch
    tree: str = ""
    """This is the tree that the merge gives. It is empty if the branch is merged."""

    @property
    def commit_list(self) -> str:
        commits, ahead = self.branch.commits[:_COMMITS_SHOWN], self.branch.ahead
        lines = [f"  {commit.id[:7]} {phrases.shorten(commit.subject, 70)}" for commit in commits]
        if ahead > _COMMITS_SHOWN:
            lines.append(f"  and {ahead - _COMMITS_SHOWN} more")
        return "\n".join(lines)


def insist_on_a_person(launcher: Launcher) -> None:
    if agent_variable() or JOB_VARIABLE in os.environ:
        variable = agent_variable() or JOB_VARIABLE
        raise CockpitError(f"Only a person may merge, and {variable} says that an agent or a job is calling.")
    if launcher.pretend:
        raise CockpitError("In the demo nothing is merged or pushed.")


def open_threads(survey: Survey, session: Session) -> list[Process]:
    live, threads = survey.threads.live, (*survey.filing.members(session), survey.fork_of(session))
    return [live[thread] for thread in threads if thread in live]


def is_at_rest(survey: Survey, session: Session) -> bool:
    """This tells that no thread is at work for the session, or in its worktree."""
    places, live = Places(survey), survey.threads.live
    place = places.of(session)
    threads = {survey.current(session), *(process.thread for process in open_threads(survey, session))}
    if place.is_worktree:
        threads.update(thread for thread in live if places.of_thread(thread) == place)
    if any(live[thread].activity is Activity.BACKGROUND for thread in threads if thread in live):
        return False
    return all(thread_state(survey, thread).live in ("idle", "closed") for thread in threads)


def read_ready(survey: Survey, session: Session, *, after_checks: bool = False) -> Ready:
    """This raises whatever is in the way. Files that the checks themselves left behind are not."""
    place = Places(survey).of(session)
    if place.is_gone:
        raise CockpitError(f"Session {session.label} worked in {place.cwd}, which is gone.")
    tree, home = git.top_folder(place.cwd), git.top_folder(survey.workspace.root)
    if not (place.is_worktree and tree and home):
        raise CockpitError(
            f"Session {session.label} works in the main checkout, so it has no branch to merge."
        )
    if not is_at_rest(survey, session):
        names = phrases.some(merging.uncommitted(tree), _MOST_NAMED)
        doing = f"still working, on {names}" if names else "still working"
        raise CockpitError(
            f"A thread of {session.label} is {doing}. Wait for it, or stop it. Nothing was changed."
        )
    merging.wait_for_git(home)
    for top in (tree, home):
        if merging.has_unfinished_operation(top):
            raise CockpitError(f"A merge or a rebase is not finished in {top}. Nothing was changed.")
        if not git.current_branch(top):
            raise CockpitError(f"{top} is on no branch. Nothing was changed.")
    branch = read_branch(tree, home)
    merged = BranchState(branch, landing=landing_of(survey, session, branch)).merged
    if names := phrases.some(merging.uncommitted(tree, untracked=not after_checks), _MOST_NAMED):
        raise Stopped(
            f"{session.label} has uncommitted work in {names}.",
            f"Commit your work, so that it can be merged. These files are not committed: {names}.",
        )
    if merged is not False:
        return Ready(place.cwd, home, branch)
    if not branch.ahead:
        raise CockpitError(f"{branch.name} has no commits to merge.")
    trial = try_merge(home, branch)
    if names := phrases.some(trial.conflicts, _MOST_NAMED):
        raise Stopped(
            f"{branch.name} conflicts with {branch.into} in {names}.",
            f"Your branch conflicts with {branch.into} in {names}. "
            f"Merge {branch.into} into your branch here, resolve the conflicts, run the tests, and commit.",
        )
    return Ready(place.cwd, home, branch, trial.tree)


def files_to_take_up(ready: Ready) -> list[str]:
    """This raises if work in the main checkout is in the way, and gives the files that are already merged."""
    in_the_way, alike = merging.clashing_files(ready.home, ready.tree)
    if in_the_way:
        raise CockpitError(
            f"Uncommitted work in {ready.home} is in the way: {phrases.some(in_the_way, _MOST_NAMED)}. "
            "Commit it or move it first. Nothing was changed."
        )
    return alike


def still_ready(survey: Survey, number: str, shown: Ready) -> Ready:
    """This looks again after the question and the checks, which hold only for what the user was shown."""
    survey.refresh()
    ready = read_ready(survey, survey.session(number), after_checks=True)
    is_same = (ready.branch.tip, ready.branch.into) == (shown.branch.tip, shown.branch.into)
    if not is_same or (ready.tree and not shown.tree):
        raise CockpitError("The branches have changed since you were asked. Nothing was changed. Try again.")
    return ready
