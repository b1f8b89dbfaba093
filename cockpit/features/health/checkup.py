"""A check-up runs every check at once, turns the results into a score, and keeps that score."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.paths import is_inside
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.timeline.scores import WEIGHTS, Score, add_score, composite
from cockpit.features.health.check import CheckResult, HealthCheck
from cockpit.features.health.running import run_check

Progress = Callable[[list[CheckResult], list[HealthCheck], float], None]
"""A progress function is given the results so far, the checks that still run, and the seconds since the
start.
"""

# Fewer findings than the first number score 7, and fewer than the second 4.
_BANDS = {"typecheck": (10, 50), "lint": (5, 20), "deadcode": (5, 20), "shell": (5, float("inf"))}


@dataclass(frozen=True, slots=True)
class Checkup:
    results: list[CheckResult]
    score: Score | None
    """The score is None when every check was skipped."""
    warning: str = ""
    """This says why the score could not be kept."""


def category_score(category: str, results: Sequence[CheckResult]) -> int:
    """Several tools of one category, as in a project with two languages, pool their counts."""
    if any(result.status in ("crashed", "timeout") for result in results):
        return 0
    if all(result.status == "clean" for result in results):
        return 10
    found = sum(result.findings or 0 for result in results)
    if category != "test":
        few, many = _BANDS[category]
        if found < few:
            return 7
        return 4 if found < many else 0
    passed = sum(result.passed or 0 for result in results)
    uncounted = any(result.status == "findings" and result.findings is None for result in results)
    # Over 95% passing is more than 19 passes for each failure, and over 80% more than 4.
    if not found or passed > 19 * found:
        return 4 if uncounted else 7
    return 4 if passed > 4 * found else 0


def score_of(results: Sequence[CheckResult], branch: str, now: float) -> Score | None:
    ran = {
        name: [r for r in results if r.check.category == name and r.status != "skipped"] for name in WEIGHTS
    }
    scores = {name: category_score(name, found) for name, found in ran.items() if found}
    total = composite(scores)
    details = {
        name: "; ".join(result.detail for result in results if result.check.category == name)
        for name in WEIGHTS
    }
    told = {name: detail for name, detail in details.items() if detail}
    return None if total is None else Score(now, branch, total, dict(scores), told)


def check_up(
    folders: TimelineFolders, checks: Sequence[HealthCheck], limit: float, progress: Progress
) -> Checkup:
    """The checks run in the checkout that `folders` is in. Whatever `progress` raises ends them."""
    checkouts = [checkout for checkout in folders.workspace.checkouts if is_inside(folders.here, checkout)]
    cwd = max(checkouts, key=lambda checkout: len(checkout.parts), default=folders.workspace.root)
    start, stop = time.monotonic(), threading.Event()
    with ThreadPoolExecutor(len(checks)) as pool:
        try:
            jobs = {pool.submit(run_check, check, cwd, limit, stop): check for check in checks}
            while True:
                done, running = wait(jobs, timeout=0.2)
                finished = [job.result() for job in jobs if job in done]
                progress(finished, [jobs[job] for job in jobs if job in running], time.monotonic() - start)
                if not running:
                    break
        finally:
            stop.set()
    score = score_of(finished, folders.branch, time.time())
    if score:
        try:
            add_score(folders, score, time.monotonic() - start)
        except CockpitError as error:
            return Checkup(finished, score, f"The score was not kept: {error}")
    return Checkup(finished, score)
