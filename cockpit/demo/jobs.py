"""The demo's scheduled jobs, and the drafts that they left."""

from dataclasses import replace
from datetime import datetime, timedelta

from cockpit.agents.llm.ledger import ModelCall, record
from cockpit.agents.llm.records import Spent
from cockpit.base.files import jsonl
from cockpit.base.files.atomic import write_bytes
from cockpit.base.files.dates import iso
from cockpit.base.workspace.workspace import Workspace

_JOBS: dict[str, dict[str, str]] = {
    "daily-brief": {},
    "weekly-triage": {},
    "stock-check": {"cron": "30 6 * * *", "prompt": "List the teas with under two weeks of stock."},
}
_BRIEF = """\
# Today

1. **Approve the checkout copy** (38). It has waited three weeks, and the new checkout cannot ship without it.
2. **Rotate the ads API key** (32), before the UK ad group goes on.
3. **Choose a courier for Ireland** (41). Irish ads are live, and the delivery page is not.

Legal (36) has been quiet for over a week, with the trademark still to file.
"""
_TRIAGE = """\
# Suggestions

**Close**
- Record a brewing video: the written guide covers it.

**Keep**
- Alert when the site is down: ads now send paid visitors there.

**Escalate**
- Translate the product pages into German: over a month old, and never started.
"""
_STOCK = """\
# Under two weeks of stock

- Nilgiri first flush: 6 days. The purchase order (21) is not sent yet.
- Jasmine pearls: 11 days.
"""


def with_jobs(workspace: Workspace, now: float) -> Workspace:
    """The jobs are on only in the workspace that is returned: no config file names them."""
    today = datetime.fromtimestamp(now).replace(hour=0, minute=0, second=0, microsecond=0)
    for name, day, hour, period, text in (
        ("weekly-triage", today - timedelta(today.weekday()), 8, 7, _TRIAGE),
        ("stock-check", today, 6.5, 1, _STOCK),
        ("daily-brief", today, 7, 1, _BRIEF),
    ):
        ran = day + timedelta(hours=hour)
        ran -= timedelta(period if ran.timestamp() > now else 0)
        draft = f"{workspace.config.drafts_folder}/{name}-{ran:%Y-%m-%d-%H%M%S}.md"
        write_bytes(workspace.path(draft), text.encode(), durable=False)
        run = {"job": name, "ts": iso(ran.timestamp()), "status": "ok", "draft": draft, "error": None}
        jsonl.append(workspace.state / "job-runs.jsonl", run)
        spent = Spent(input=9000, output=len(text))
        record(workspace, ModelCall(ran.timestamp(), f"job:{name}", "claude", "ok", 12, spent))
    return replace(workspace, config=replace(workspace.config, jobs=_JOBS))
