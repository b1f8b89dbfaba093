"""The demo's habits for the audit, what other features add, and a session that is near its cap."""

from cockpit.agents.claude.sample import Transcript
from cockpit.base.files.dates import DAY
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.edits import set_limits
from cockpit.core.sessions.survey import Survey
from cockpit.demo.generate import Shop
from cockpit.features.registry import FEATURES
from cockpit.features.usage.hours import read_hours, total_hours

_ROUTINE = "Pull last week's orders, compare them with the stock file and list the {} teas to reorder"
_REPORT = "shopctl report --format csv --store tea-shop --columns sku,orders,stock --sort orders --week {}"


def add_habits(shop: Shop, workspace: Workspace) -> None:
    for week, kind in enumerate(("green", "black", "herbal", "white")):
        thread, ts = Transcript(shop.claude, shop.root), shop.now - (27 - 6 * week) * DAY
        thread.prompt(ts, _ROUTINE.format(kind))
        thread.call(ts + 10, "Bash", {"command": _REPORT.format(12 + week)})
        failures = 6 if week == 2 else 0
        for attempt in range(failures):
            command = f"stockfeed sync --warehouse {attempt}"
            thread.call(ts + 20 + attempt, "Bash", {"command": command}, failed=True)
        thread.reply(ts + 60, "Three teas are under two weeks of stock.", 24_000)
    for feature in FEATURES:
        if feature.demo:
            feature.demo(workspace, shop.now)
    survey = Survey(workspace, shop.now)
    used = total_hours(read_hours(survey), "47").attended
    set_limits(survey.session("47"), budget_hours=f"{used / 0.9:.1f}")
