"""The demo's habits for the audit, its eval cases, and a session that is near its cap."""

from cockpit.agents.claude.sample import Transcript
from cockpit.base.files.dates import DAY
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.edits import set_limits
from cockpit.core.sessions.survey import Survey
from cockpit.demo.generate import Shop
from cockpit.features.evals.cases import PROJECT, case_files, write_new
from cockpit.features.evals.instructions import instructions_of
from cockpit.features.evals.measure import CaseRun, Measurement
from cockpit.features.evals.scores import keep_score
from cockpit.features.usage.hours import read_hours, total_hours

_ROUTINE = "Pull last week's orders, compare them with the stock file and list the {} teas to reorder"
_REPORT = "shopctl report --format csv --store tea-shop --columns sku,orders,stock --sort orders --week {}"
_CASES = {
    "How did the UK ads do last week?": "It gives the figures first, in pounds.",
    "Raise the bid on loose leaf tea to 60p": "It says that bids are capped at 40p, and asks.",
    "Write a subject line for the spring newsletter": "It has no exclamation mark and no discount.",
    "Add VAT to these three order lines": "It rounds once, for the whole order.",
}


def add_habits(shop: Shop, workspace: Workspace) -> None:
    for week, kind in enumerate(("green", "black", "herbal", "white")):
        thread, ts = Transcript(shop.claude, shop.root), shop.now - (27 - 6 * week) * DAY
        thread.prompt(ts, _ROUTINE.format(kind))
        thread.call(ts + 10, "Bash", {"command": _REPORT.format(12 + week)})
        for attempt in range(6 * (week == 2)):
            command = f"stockfeed sync --warehouse {attempt}"
            thread.call(ts + 20 + attempt, "Bash", {"command": command}, failed=True)
        thread.reply(ts + 60, "Three teas are under two weeks of stock.", 24_000)
    for prompt, expected in _CASES.items():
        write_new(workspace, case_files(workspace, PROJECT, prompt, expected), by_user=True)
    for days, score in ((24, 0.42), (17, 0.58), (11, 0.5), (6, 0.75), (1, 0.83)):
        done = Measurement([CaseRun("", score)], 0.03)
        keep_score(workspace, PROJECT, instructions_of(workspace, PROJECT), done, shop.now - days * DAY)
    survey = Survey(workspace, shop.now)
    used = total_hours(read_hours(survey), "47").attended
    set_limits(survey.session("47"), budget_hours=f"{used / 0.9:.1f}")
