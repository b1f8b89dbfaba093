"""This module says how a session's branch stands: its commits, conflicts, checks and pull request."""

from typing import Any

from msgspec import Struct

from cockpit.base.files import phrases
from cockpit.base.files.dates import iso, short
from cockpit.base.workspace import git
from cockpit.base.workspace.branches import Branch, foreseen_conflicts, read_branch
from cockpit.core.review.landings import Landing, pull_request_words, read_landings
from cockpit.core.sessions.places import Places
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.timeline.scores import Score, read_scores


class BranchState(Struct, frozen=True):
    branch: Branch | None = None
    """A session in the main checkout has no branch of its own."""
    conflicts: list[str] | None = None
    """These files would conflict. It is None if that cannot be told."""
    checks: Score | None = None
    landing: Landing | None = None

    @property
    def merged(self) -> bool | None:
        landing, branch = self.landing, self.branch
        if not (landing and landing["state"] == "merged"):
            return branch.merged if branch else False
        if branch is None:
            return True
        # A pull request is merged on its server, which the main checkout may not have heard from.
        is_same = branch.tip == landing["tip"]
        return (is_same and bool(landing["url"] or not branch.ahead)) or branch.merged

    def sentences(self, now: float) -> list[str]:
        branch, landing = self.branch, self.landing
        said = []
        if branch:
            said.append(self._position(branch))
        elif landing and self.merged:
            said.append(f"Its branch {landing['branch']} was merged into {landing['into']}.")
        if landing and landing["url"]:
            said.append(f"Pull request {pull_request_words(landing)}: {landing['url']}")
        if self.checks:
            is_old = branch and branch.commits and branch.commits[0].ts > self.checks.ts
            age = ", before its last commit" if is_old else ""
            said.append(
                f"The checks scored {self.checks.score:.1f} of 10 ({short(self.checks.ts, now)}{age})."
            )
        elif branch and branch.ahead and not self.merged:
            said.append("The checks have not run on this branch.")
        return said

    def _position(self, branch: Branch) -> str:
        name, into = branch.name or "Its worktree", branch.into or "the main checkout"
        if self.merged:
            return f"{name} is merged into {into}."
        if not (branch.ahead or branch.behind):
            return f"{name} has no commits of its own yet."
        where = (
            f"{name} is {phrases.count(branch.ahead, 'commit')} ahead of {into} and {branch.behind} behind."
        )
        if self.conflicts is None:
            return f"{where} Whether it would conflict is unknown."
        if self.conflicts:
            return f"{where} It would conflict in {phrases.some(self.conflicts)}."
        return f"{where} It would not conflict." if branch.ahead else where

    def as_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {"commits": [], "merged": self.merged, "conflicts": self.conflicts}
        data |= dict.fromkeys(("into", "ahead", "behind", "checks", "pull_request"))
        if branch := self.branch:
            data["commits"] = [
                {"id": one.id, "subject": one.subject, "ts": iso(one.ts)} for one in branch.commits
            ]
            data |= {"into": branch.into or None, "ahead": branch.ahead, "behind": branch.behind}
        if self.checks:
            data["checks"] = {"score": self.checks.score, "ts": iso(self.checks.ts)}
        if self.landing and self.landing["url"]:
            data["pull_request"] = {"url": self.landing["url"], "state": self.landing["state"]}
        return data


def landing_of(survey: Survey, session: Session, branch: Branch) -> Landing | None:
    landing = read_landings(survey.workspace).get(session.id)
    return landing if landing and landing["branch"] == branch.name else None


def read_branch_state(survey: Survey, session: Session) -> BranchState:
    workspace, place = survey.workspace, Places(survey).of(session)
    scores = [score for score in read_scores(TimelineFolders(workspace))[0] if score.branch == place.branch]
    checks = scores[-1] if scores else None
    tree, home = git.top_folder(place.cwd), git.top_folder(workspace.root)
    if place.is_gone or not (place.is_worktree and tree and home):
        return BranchState(checks=checks, landing=read_landings(workspace).get(session.id))
    branch = read_branch(tree, home)
    return BranchState(branch, foreseen_conflicts(home, branch), checks, landing_of(survey, session, branch))
