"""Asking a model about the sessions, and the account of what it cost."""

import sys
import time
from collections import Counter

import click

from cockpit.agents.llm.caller import Caller
from cockpit.agents.llm.ledger import KINDS, calls_since, spent_today
from cockpit.base.files import phrases
from cockpit.base.files.dates import day_start, days_back, iso, short
from cockpit.base.workspace.workspace import Workspace
from cockpit.cli.bank import read_draft
from cockpit.cli.common import command, json_option, report, say, table, warn, workspace
from cockpit.core.actions.cycle_savings import cycles_since
from cockpit.core.sessions.survey import Survey
from cockpit.features.ask.conversation import Conversation, ModelAnswer
from cockpit.features.usage.tally import uses_since

_LISTED = 20


def _answer(found: Workspace, talk: Conversation, question: str, to: str, as_json: bool) -> None:
    answer, printed = ModelAnswer(question), ""

    def changed() -> None:
        nonlocal printed
        text = phrases.clean(answer.text)
        if printed and not text.startswith(printed):
            click.echo()
            warn("That reply broke off.")
            printed = ""
        click.echo(text[len(printed) :], nl=False)
        printed = text

    try:
        talk.ask(Caller(found, "ask"), answer, bool if as_json else changed, to)
    finally:
        if printed:
            click.echo()
    if as_json:
        report(True, answer.as_json(found), "")
        return
    if answer.sources:
        say(
            "\n"
            + table([[f"[{s.id}]", s.place(found), phrases.shorten(s.title, 60)] for s in answer.sources])
        )
    if answer.proposals:
        say("\nProposed, not run. Type one into the app's Ask box (ctrl+j):")
        say(table([[f"  {p.action.id} {p.session or ''}", p.why] for p in answer.proposals]))
    for warning in answer.warnings:
        warn(warning)


@command("ask")
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option("--model", "to", default="orchestrator", metavar="NAME", help="A tier or a model.")
@json_option
def ask(words: tuple[str, ...], to: str, as_json: bool) -> None:
    """Ask a model about your sessions. It can look and propose, but not act. Spends tokens.

    With no TEXT, this reads the question from a pipe, or holds a conversation in a terminal.
    """
    found, talk = workspace(), Conversation()
    if words or not sys.stdin.isatty():
        question = " ".join(words) if words else read_draft("-")[0]
        if not question.strip():
            raise click.UsageError("The question is empty.")
        _answer(found, talk, question.strip(), to, as_json)
        return
    while question := click.prompt("Ask (Enter ends)", "", show_default=False, err=True).strip():
        _answer(found, talk, question, to, as_json)


@command("ledger")
@click.option(
    "--days", type=click.IntRange(1, 3650), default=7, show_default=True, help="How far back to look."
)
@json_option
def ledger(days: int, as_json: bool) -> None:
    """Show Cockpit's own model calls, what each cycle saved, and the commands used. Costs no tokens."""
    found, now = workspace(), time.time()
    first = days_back(now, days)[0]
    calls, cycles = calls_since(found, day_start(first)), cycles_since(Survey(found), day_start(first))
    uses, today, cap = uses_since(str(first)), spent_today(found, now), found.config.llm_daily_tokens
    purposes: Counter[str] = Counter()
    for call in calls:
        purposes[call.purpose] += call.tokens
    data = {
        "today": {"tokens": today, "cap": cap},
        "totals": {kind: sum(getattr(call.spent, kind) for call in calls) for kind in KINDS},
        "calls": [call.as_json() for call in calls],
        "cycles": [
            {"ts": iso(c.ts), "session": c.session, "before": c.before, "after": c.after, "saved": c.saved}
            for c in cycles
        ],
        "commands": [{"name": name, "count": count} for name, count in uses],
    }
    listed = [
        [short(c.ts), c.purpose, c.model, c.outcome, "~" * c.spent.estimated + f"{c.tokens:,}"]
        for c in calls[-_LISTED:]
    ]
    sizes = [
        [
            short(c.ts),
            c.session,
            *("unknown" if n is None else f"{n:,}" for n in (c.before, c.after, c.saved)),
        ]
        for c in cycles
    ]
    parts = [f"Today: {today:,} of {cap:,} tokens."]
    if calls:
        parts.append(table([["When", "Purpose", "Model", "Outcome", "Tokens"], *listed], right=(4,)))
        parts += [f"The last {_LISTED} of {len(calls)} calls; --json has all."] if calls[_LISTED:] else []
        parts.append(
            table([["Purpose", "Tokens"], *([p, f"{n:,}"] for p, n in purposes.most_common())], (1,))
        )
    if cycles:
        parts.append(table([["Cycled", "#", "Context before", "After", "Saved"], *sizes], right=(1, 2, 3, 4)))
    if uses:
        parts.append(table([["Command, in all workspaces", "Uses"], *uses], right=(1,)))
    report(as_json, data, "\n\n".join(parts))
