"""`cockpit calibration` reads the preferences. Its other commands are in the three modules beside this."""

from dataclasses import asdict
from pathlib import Path

import click

from cockpit.base.files import phrases
from cockpit.base.files.dates import minute
from cockpit.base.files.paths import is_inside
from cockpit.base.workspace.boundary import own_root
from cockpit.cli import calibration_changes, calibration_exchange, calibration_learning
from cockpit.cli.common import Group, json_option, report, table, workspace
from cockpit.core.sessions.caller import calling_thread
from cockpit.features.calibration import deliveries, embedder, overview, phrasings, rows
from cockpit.features.calibration.matching import Candidates
from cockpit.features.calibration.overview import Summary
from cockpit.features.calibration.records import Delivery, Preference
from cockpit.features.calibration.store import Store

_EMPTY = (
    "No preferences yet. `cockpit calibration import-claude-md` takes them from your CLAUDE.md, "
    "`add` from you, and `cron` from your threads."
)


def _marks(row: Preference) -> str:
    marks: list[str] = []
    if row.state != "live":
        marks.append(row.state)
    if row.pinned:
        marks.append("pinned")
    if row.layer == "general":
        marks.append("general")
    if row.root:
        marks.append(f"in {row.root}")
    if row.thread:
        marks.append(f"thread {row.thread[:8]}")
    return f"  ({', '.join(marks)})" if marks else ""


def _profile(store: Store, subject: str, everything: bool, as_json: bool) -> None:
    found = overview.listed(store, subject, everything=everything)
    summary = Summary.of(store, calling_thread() or "")
    lines = [
        [
            row.id,
            row.source,
            f"{row.confidence:.0%}",
            f"{row.followed} of {row.judged}" if row.judged else "–",
            row.content + _marks(row),
        ]
        for row in found
    ]
    text = (
        table([["Id", "Comes from", "Confidence", "Times followed", "Preference"], *lines], right=(0, 2, 3))
        if lines
        else ""
    )
    notes = []
    if not summary.enabled:
        notes.append("Calibration is switched off.")
    if summary.mode:
        notes.append(f"Mode: {summary.mode}.")
    if summary.to_review:
        notes.append(f"{summary.to_review} to review: `cockpit calibration --review`.")
    data = [overview.row_json(row) | {"phrasings": phrasings.of_row(store, row.id)} for row in found]
    text = "\n".join(filter(None, [text or ("No preference matches." if subject else _EMPTY), *notes]))
    report(as_json, {"rows": data, "summary": asdict(summary)}, text)


def _review(store: Store, as_json: bool) -> None:
    cases = overview.cases(store)
    lines = [f"Case {r.id}, {r.kind}. Preference {row.id}: {row.content}\n  {r.detail}" for r, row in cases]
    advice = (
        "\n`cockpit calibration resolve CASE accept|dismiss` answers one." if cases else "Nothing to review."
    )
    report(as_json, {"items": [overview.review_json(*case) for case in cases]}, "\n".join(lines) + advice)


def _history(store: Store, row: Preference | None, as_json: bool) -> None:
    entries = overview.history(store, row)
    lines = [[e.id, minute(e.at), e.row or "", e.actor, e.action, overview.change_words(e)] for e in entries]
    text = (
        table([["Change", "When", "Preference", "By", "What", ""], *lines], right=(0, 2))
        if lines
        else "Nothing yet."
    )
    data: dict[str, object] = {"history": [overview.change_json(entry) for entry in entries]}
    if row:
        # A delivery holds the prompt that brought it up, which may be another client's.
        given = [] if own_root() else store.all(Delivery, "row = ? ORDER BY at", row.id)
        data |= {"row": overview.row_json(row), "deliveries": list(map(overview.delivery_json, given))}
        evidence = f"“{row.quote}” ({row.origin})\n" if overview.quote_of(row) else ""
        text = f"Preference {row.id}: {row.content}{_marks(row)}\n{evidence}\n{text}"
    report(as_json, data, text)


@click.group("calibration", cls=Group, invoke_without_command=True)
@click.option(
    "--show-profile",
    "subject",
    is_flag=False,
    flag_value="",
    metavar="[SUBJECT]",
    help="List the preferences (the default).",
)
@click.option(
    "--all", "everything", is_flag=True, help="Also list preferences that are muted, archived or deleted."
)
@click.option("--review", is_flag=True, help="List the cases that wait for you.")
@click.option(
    "--history",
    type=click.IntRange(0),
    is_flag=False,
    flag_value=0,
    metavar="[ID]",
    help="List changes, to one preference or all.",
)
@json_option
@click.pass_context
def calibration(
    context: click.Context,
    subject: str | None,
    everything: bool,
    review: bool,
    history: int | None,
    as_json: bool,
) -> None:
    """How you like to be worked with: what Cockpit has learned, and what it tells each thread."""
    if context.invoked_subcommand:
        # The skill may run these options unasked, which must not let a verb in behind them.
        if subject is not None or history is not None or review or everything or as_json:
            raise click.UsageError(f"Options go after the verb {context.invoked_subcommand}.")
        return
    with deliveries.current() as store:
        if review:
            _review(store, as_json)
        elif history is not None:
            _history(store, rows.named(store, history) if history else None, as_json)
        else:
            _profile(store, subject or "", everything, as_json)


@calibration.command("match")
@click.argument("prompt", nargs=-1, required=True)
@json_option
def match(prompt: tuple[str, ...], as_json: bool) -> None:
    """Show what a prompt would bring up in a new thread here. Nothing is delivered."""
    found = workspace()
    here = str(Path.cwd().resolve() if is_inside(Path.cwd().resolve(), found.root) else found.root)
    model = embedder.load(found)
    embedder.backfill(found, loaded=model)
    with deliveries.current() as store:
        candidates = Candidates(store, here)
        scores = embedder.scores(store, found, " ".join(prompt), candidates.subject)
        chosen = candidates.choose(scores, found.config.calibration_floor)
    lines = [[m.row.id, "always" if m.score is None else f"{m.score:.2f}", m.row.content] for m in chosen]
    data = [overview.row_json(m.row) | {"score": m.score and round(m.score, 3)} for m in chosen]
    report(as_json, {"rows": data, "semantic": bool(model)}, table(lines, right=(0,)) or "Nothing.")


@calibration.command("metrics")
@json_option
def metrics(as_json: bool) -> None:
    """Count each kind of event."""
    with deliveries.current() as store:
        counts = overview.metric_counts(store)
    report(
        as_json,
        {"events": counts},
        table([[n, phrases.clean(event)] for event, n in counts.items()], right=(0,)),
    )


for _module in (calibration_changes, calibration_learning, calibration_exchange):
    for _verb in _module.VERBS:
        calibration.add_command(_verb)
