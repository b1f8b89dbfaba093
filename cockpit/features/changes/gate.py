"""The gate runs the project's trusted checks in a worktree, and stops a merge whose score is too low."""

from pathlib import Path

from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.actions.launch import Launcher
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.features.changes.readiness import Stopped
from cockpit.features.health.check import CheckResult, HealthCheck
from cockpit.features.health.checkup import Checkup, check_up
from cockpit.features.health.stack import runnable_stack


def gate_checks(workspace: Workspace) -> list[HealthCheck]:
    """There are none unless a minimum is set. Commands that wait for trust are refused."""
    if workspace.config.health_minimum or "health.minimum" in workspace.untrusted:
        return runnable_stack(workspace)
    return []


def gate_words(workspace: Workspace, checks: list[HealthCheck]) -> str:
    if not checks:
        return ""
    names = ", ".join(dict.fromkeys(check.category for check in checks))
    return f"First its checks run ({names}), and must score {workspace.config.health_minimum:g}.\n"


def run_checks(launcher: Launcher, checks: list[HealthCheck], cwd: Path) -> Checkup:
    told = ""

    def progress(results: list[CheckResult], running: list[HealthCheck], _: float) -> None:
        nonlocal told
        if launcher.stop.is_set():
            raise CockpitError("The checks were stopped.")
        names = ", ".join(check.category for check in running)
        if running and names != told:
            told = names
            launcher.prompter.report(
                f"Checks: {len(results)} of {len(checks)} done. Running {names}…", "progress"
            )

    workspace = launcher.workspace
    return check_up(TimelineFolders(workspace, str(cwd)), checks, workspace.config.health_timeout, progress)


def _passing_score(checkup: Checkup, minimum: float) -> float:
    """A check that could not run must not raise the score by its absence."""
    skipped = [result for result in checkup.results if result.status == "skipped"]
    needed = [one for one in skipped if one.check.category == "test" or one.check.origin != "detected"]
    if needed or checkup.score is None:
        missing = "; ".join(f"{result.check.category}: {result.detail}" for result in needed or skipped)
        raise Stopped(
            f"Some checks could not run in the worktree ({missing}).",
            f"Set up this worktree so that its checks can run ({missing}).",
        )
    score = checkup.score.score
    if score >= minimum:
        return score
    failed = [result for result in checkup.results if result.status not in ("clean", "skipped")]
    reason = f"The checks scored {score:.1f}, and a merge needs {minimum:g}"
    for_thread = [f"{reason}. Mend these, and commit."]
    for result in failed:
        output = "\n".join([result.detail, *result.examples])
        for_thread.append(f"`{result.check.line}`:\n{phrases.quotation(output, 2000)}")
    summary = "; ".join(f"{result.check.category}: {result.detail}" for result in failed)
    raise Stopped(f"{reason} ({summary}).", "\n\n".join(for_thread))


async def pass_the_gate(launcher: Launcher, checks: list[HealthCheck], cwd: Path) -> None:
    if checks:
        checkup = await launcher.prompter.work(lambda: run_checks(launcher, checks, cwd))
        score = _passing_score(checkup, launcher.workspace.config.health_minimum)
        launcher.prompter.report(f"The checks scored {score:.1f} of 10.")
