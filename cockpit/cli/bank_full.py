"""A full bank has more destinations than the session file."""

import re
import sys
from dataclasses import asdict
from typing import Any

import click

from cockpit.base.files import phrases
from cockpit.cli.bank import read_draft
from cockpit.cli.common import command, json_option, report, say, session_argument, warn, workspace
from cockpit.core.actions.bank import keeping_draft
from cockpit.core.sessions.survey import Survey
from cockpit.features.full_bank.checklist import (
    BankChecklist,
    FullBankPlan,
    fresh_checklist,
    load_plan,
    plan_full_bank,
    save_plan,
)


def _planned(
    survey: Survey, number: str | None, entry: str
) -> tuple[FullBankPlan, BankChecklist, dict[str, Any], str]:
    plan, checklist, planner, opinion = plan_full_bank(survey, number, entry)
    second = (
        f"NOT REVIEWED: no second model could check this plan. {opinion.error}"
        if opinion.error
        else f"Second opinion, from {opinion.model}:\n{opinion.text}"
    )
    opening = f"{planner} classifies this as: {', '.join(plan.routing.classes) or 'none of the classes'}."
    dropped = "\n".join(f"Dropped {line}" for line in checklist.dropped)
    text = "\n\n".join(filter(None, (opening, checklist.text() or "It proposes nothing.", dropped, second)))
    shown = {name: value for name, value in asdict(opinion).items() if name not in ("reviewer", "weight")}
    return plan, checklist, {"reviewed": not opinion.error, "review": shown}, text


def _ticks(text: str, plan: FullBankPlan, checklist: BankChecklist) -> list[int]:
    if text.strip().lower() == "all":
        return [step.number for step in checklist.steps if step.number not in plan.written]
    if not re.fullmatch(r"[0-9, ]{0,200}", text):
        raise click.BadParameter("give numbers such as 1,3, or all")
    return [int(word) for word in re.findall(r"\d+", text)]


@command("bank-full")
@session_argument
@click.option("--note", metavar="TEXT", help="The summary.")
@click.option("--entry", metavar="FILE|-", help="The markdown below the heading, summary first.")
@click.option(
    "--apply", "plan_id", metavar="ID", help="Go on with a checklist shown earlier. Calls no model."
)
@click.option("--tick", metavar="1,3|all", help="With --apply: what to write.")
@click.option("--yes", is_flag=True, help="Tick everything.")
@json_option
def bank_full(
    number: str | None,
    note: str | None,
    entry: str | None,
    plan_id: str | None,
    tick: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Propose where else a bank belongs, get a second opinion, and write what you tick. Spends tokens.

    With neither --note nor --entry, this works on the session's last bank entry.
    """
    if (plan_id and (number or note or entry)) or (tick is not None and not plan_id):
        raise click.UsageError("--tick needs --apply, and --apply takes no session or entry.")
    found = workspace()
    if plan_id:
        plan, extra = load_plan(found, plan_id), dict[str, Any]()
        checklist = fresh_checklist(found, plan)
        text = "" if tick is not None else checklist.text()
    else:
        draft, source = read_draft(entry) if entry else ("", None)
        draft = "\n\n".join(filter(None, (note, draft)))
        with keeping_draft(draft, "", None if note else source):
            plan, checklist, extra, text = _planned(Survey(found), number, draft)
            plan_id = save_plan(found, plan)
    if text and not as_json:
        say(text + "\n")
    if tick is not None or yes:
        ticks = _ticks("all" if tick is None else tick, plan, checklist)
    elif checklist.steps and sys.stdin.isatty() and not as_json:
        question = f"Checklist {plan_id}: write which? Numbers, all, or Enter for none"
        ticks = click.prompt(
            question, "", show_default=False, value_proc=lambda t: _ticks(t, plan, checklist)
        )
    else:
        ticks = []
    if ticks:
        # The question may have stood for a while, and a bank entry is dated and covers work up to its time.
        done, failures = fresh_checklist(found, plan).write(ticks)
        save_plan(found, plan, plan_id)
    else:
        done, failures = [], []
    data = {"id": plan_id, "session": plan.session, "classes": plan.routing.classes, **extra}
    data |= {"items": [step.as_json(found) for step in checklist.steps], "dropped": checklist.dropped}
    data |= {"written": [step.number for step in done], "failures": failures}
    lines = [f"Wrote {step.number}: {found.relative(step.path)}" for step in done] or ["Nothing was written."]
    if left := len(checklist.steps) - len(plan.written):
        lines.append(
            f"{phrases.count(left, 'item')} left: cockpit bank-full --apply {plan_id} --tick NUMBERS"
        )
    report(as_json, data, "\n".join(lines))
    for failure in failures:
        warn(failure)
    if failures:
        raise click.exceptions.Exit(1)
