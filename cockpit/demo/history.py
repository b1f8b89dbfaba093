"""The demo's past: five weeks of skill runs, with plans, checkpoints, learnings and health scores."""

import random

from cockpit.base.files import jsonl
from cockpit.base.files.dates import DAY, local_day
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.timeline.artifacts import store_artifact
from cockpit.core.timeline.checkpoints import WorkState, save_checkpoint
from cockpit.core.timeline.fields import file_safe, utc
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.timeline.learnings import add_learning
from cockpit.core.timeline.record import Recorder
from cockpit.core.timeline.scores import Score, add_score, composite
from cockpit.core.triage.trend import edit_trend

SETTINGS = '[paths]\ntimeline = ".claude/timeline"\n'
"""Settings that keep the demo out of the visitor's own gstack folder."""

_HOUR = 3600
_WORK = (
    ("38", "feat/checkout", ("review", "qa", "investigate", "review", "ship")),
    ("32", "feat/uk-campaign", ("plan-eng-review", "review", "qa")),
    ("45", "feat/subscriptions", ("plan-ceo-review", "design-review", "review")),
    ("18", "main", ("ship", "investigate")),
)
_LEARNINGS = (
    (70, "pitfall", "vat-rounding", "Round VAT once for the order, never for each line.", 9),
    (33, "operational", "staging-cards", "Staging accepts only the gateway's test cards.", 7),
    (9, "architecture", "stock-is-truth", "The warehouse file, not the shop, knows what is in stock.", 8),
    (2, "pitfall", "postcode-spaces", "The courier rejects a postcode without its space.", 9),
    (0.2, "pattern", "bids-in-pence", "Keep bids in whole pence; the ads API truncates fractions.", 8),
)
_SCORES = (
    (31, 4, 4, 4, 4),
    (24, 7, 4, 4, 4),
    (17, 7, 7, 4, 7),
    (10, 10, 4, 4, 7),
    (8, 7, 7, 7, 7),
    (3, 10, 7, 4, 7),
    (0.1, 10, 7, 7, 7),
)
_DETAILS = {
    "test": "214 passed",
    "typecheck": "3 errors in site/checkout/form.js",
    "lint": "4 findings, 3 in ads/bids.py",
    "deadcode": "2 findings in site/subscriptions/plans.js",
    "shell": "shellcheck is not installed",
}
_PLAN = """\
# One-page checkout

- [x] Merge the address and delivery steps
- [x] Validate postcodes as they are typed
- [x] Keep the basket when a card is declined
- [ ] Move saved cards to the new form
- [ ] Remove the old three-step pages
"""
_CHECKPOINTS = (
    WorkState(
        "one-page checkout",
        "The new form takes real orders on staging.",
        ["Guests can pay without an account, as a third of baskets were lost at sign-in."],
        ["Merge the two steps", "Validate postcodes", "Keep the basket on a declined card"],
        ["Move saved cards to the new form", "Remove the old pages"],
    ),
    WorkState(
        "UK campaign bids",
        "The ad groups are built and paused.",
        ["Cap bids at 40p until a week of conversions is in."],
        ["Rebuild the audiences", "Cap the bids"],
        ["Switch on the UK ad group"],
    ),
)


def _on(workspace: Workspace, branch: str) -> TimelineFolders:
    folders = TimelineFolders(workspace)
    folders.branch = branch
    return folders


def _runs(workspace: Workspace, now: float) -> None:
    chance = random.Random(7)
    for day in range(35, -1, -1):
        for hours in sorted(
            (chance.uniform(0.5, 7) for _ in range(chance.choice((0, 2, 3, 4, 6)))), reverse=True
        ):
            session, branch, skills = chance.choice(_WORK)
            folders, skill, start = (
                _on(workspace, branch),
                chance.choice(skills),
                now - day * DAY - hours * _HOUR,
            )
            end, outcome = (
                start + chance.randint(40, 1100),
                chance.choices(("success", "error", "abort"), (14, 1, 1)),
            )
            recorder = Recorder(folders, session)
            recorder.skill_run(skill, start, end, outcome[0])
            if skill == "review" and outcome == ["success"]:
                found = chance.choice((0, 0, 2, 5))
                row = {"skill": skill, "timestamp": utc(end), "status": "issues_found" if found else "clean"}
                jsonl.append(
                    folders.home / f"{file_safe(branch)}-reviews.jsonl", row | {"issues_found": found}
                )
                if found:
                    recorder.applied(chance.choice(_LEARNINGS[:2])[2], end)


def _backlog(workspace: Workspace, now: float) -> None:
    """Four weeks of triage: items that came and went, and flags that pile up between clear-outs."""
    chance, days = random.Random(3), {}
    for back in range(27, 0, -1):
        stale = 11 - back // 2 if back < 12 else 14 - back // 3
        gated = 1 + (back <= 16) + (back <= 3) if back <= 21 else 0
        counts = {"stale": stale, "gated": gated, "escalate": gated - (back in (3, 16, 21))}
        days[str(local_day(now - back * DAY))] = counts | {"open": stale + 10, "no-acceptance": stale + 9}
    closed = [now - back * DAY for back in (24, 20, 19, 12, 12, 12, 12, 11, 8, 5, 3, 2, 2, 1)]
    items = {f"done-{n}": (ts - chance.randint(9, 40) * DAY, ts) for n, ts in enumerate(closed)}
    with edit_trend(workspace) as trend:
        trend.update({"days": days, "items": {**items}})


def write_history(workspace: Workspace, now: float) -> None:
    _backlog(workspace, now)
    _runs(workspace, now)
    main = _on(workspace, "main")
    for days, kind, key, insight, confidence in _LEARNINGS:
        add_learning(main, key, kind, insight, confidence, "observed", [], now - days * DAY)
    for days, *points in _SCORES:
        scores = dict(zip(("test", "typecheck", "lint", "deadcode"), map(int, points), strict=True))
        details = _DETAILS if days < 1 else {}
        add_score(main, Score(now - days * DAY, "main", composite(scores) or 0, dict(scores), details), 41)
    checkout = _on(workspace, _WORK[0][1])
    store_artifact(
        checkout, "plans", "One-page checkout", {"cockpit_session": "38"}, [], _PLAN, now - 2.1 * DAY
    )
    for hours, (session, branch, _), state in zip((1.2, 3.4), _WORK, _CHECKPOINTS, strict=False):
        save_checkpoint(_on(workspace, branch), state, session, now - hours * _HOUR)
