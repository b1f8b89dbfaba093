"""Commands that count tokens."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from cockpit.agents.claude.history import History
from cockpit.agents.claude.locate import subagent_files
from cockpit.agents.claude.replies import Replies, Tokens
from cockpit.agents.claude.tail import conversation, read_tail
from cockpit.base.files import phrases
from cockpit.base.files.dates import days_back, iso
from cockpit.base.files.errors import FileError
from cockpit.cli.common import command, json_option, report, table, warn, workspace
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.sessions.survey import Survey
from cockpit.features.usage.fanout import fanout_json
from cockpit.features.usage.limits import read_limits
from cockpit.features.usage.tokens import read_costs, read_usage

_COLUMNS = ["Input", "Output", "Cache write", "Cache read"]


def _cells(tokens: Tokens) -> list[str]:
    return [f"{number:,}" for number in asdict(tokens).values()]


def named_transcript(survey: Survey, text: str) -> Path:
    from cockpit.core.actions.filing import find_thread

    named = Path(text).exists() or text.endswith(".jsonl")
    path = Path(text) if named else survey.threads.path(find_thread(survey, text))
    if path is None:
        raise FileError(text, "the thread has no transcript yet")
    try:
        path.open("rb").close()
    except OSError as error:
        raise FileError(path, error) from error
    return path


@command("thread")
@click.argument("which", metavar="FILE|UUID")
@click.option("--conversation", "said", is_flag=True, help="Print its last 25 exchanges instead.")
@json_option
def thread(which: str, said: bool, as_json: bool) -> None:
    """Report one transcript's context, tokens, subagent starts and compactions."""
    from cockpit.core.board.report import context_json
    from cockpit.core.board.wording import context_words
    from cockpit.features.handoff.catch_up import said_markdown

    survey = Survey(workspace())
    path = named_transcript(survey, which)
    if said:
        turns = conversation(path, prompts=25)
        listed = [{"who": turn.who, "ts": iso(turn.ts), "text": turn.text} for turn in turns]
        report(as_json, {"said": listed}, said_markdown(turns, 550))
        return
    history, tokens = History.of(path), Tokens.sum(Replies.of(path).by_id.values())
    context = survey.threads.gauge.read(read_tail(path), survey.filing.binding(path.stem).window_size)
    beside = [file for file in path.parent.glob("agent-*.jsonl") if file != path]
    files = subagent_files(path) + [
        file for file in beside if survey.threads.transcripts.parent_of(file) == path.stem
    ]
    theirs = Tokens.sum(reply for file in files for reply in Replies.of(file).by_id.values())
    data = {
        "context": context_json(context),
        "tokens": asdict(tokens),
        "dispatches": len(history.dispatches),
        "todos": len(history.calls) - len(history.dispatches),
        "compactions": len(history.compactions),
        "subagents": {"files": len(files), "tokens": asdict(theirs)},
    }
    counts = [
        ["", *_COLUMNS],
        ["Thread", *_cells(tokens)],
        [phrases.count(len(files), "subagent file"), *_cells(theirs)],
    ]
    lines = [
        f"Context: {context_words(context) if context else 'no reply yet'}",
        f"Subagent starts: {len(history.dispatches)}",
        f"Compactions: {len(history.compactions)}",
        table(counts, right=range(1, 5)),
    ]
    report(as_json, data, "\n".join(lines))


def _progress(done: int, total: int) -> None:
    if sys.stderr.isatty() and total > 20_000_000:
        text = f"Reading transcripts: {done >> 20} of {total >> 20} MB"
        click.echo(f"\r{text if done < total else ' ' * len(text)}\r", err=True, nl=False)


@command("usage")
@click.option("--all", "everywhere", is_flag=True, help="Cover every project, not just this workspace.")
@json_option
def usage(everywhere: bool, as_json: bool) -> None:
    """Add up tokens by day and by session."""
    survey = Survey(workspace())
    used = read_usage(survey, everywhere=everywhere, progress=_progress)
    days, totals, costs = used.by_day(), used.totals, read_costs(survey)
    sessions = sorted(used.by_session().items(), key=lambda pair: -pair[1].total)
    names = {session.id: session.name for session in survey.sessions}
    limits = read_limits(survey.workspace, used, survey.now)
    data: dict[str, Any] = {
        "totals": asdict(totals),
        "days": [{"day": str(day), **asdict(tokens)} for day, tokens in days.items()],
        "sessions": [
            {"id": key or None, "name": names.get(key), **asdict(tokens), "cost_usd": costs.get(key)}
            for key, tokens in sessions
        ],
        "limits": [
            {
                "name": limit.name,
                "percent": round(limit.percent),
                "resets": iso(limit.resets),
                "runs_out": iso(limit.runs_out),
                "top_session": limit.top_session,
            }
            for limit in limits
        ],
    }
    rows = [["Day", *_COLUMNS], *([str(day), *_cells(tokens)] for day, tokens in list(days.items())[-14:])]
    rows += [[""] * 5, ["Session", *_COLUMNS]]
    rows += [
        [phrases.shorten(f"{key} {names.get(key, '')}", 30) or "No session", *_cells(t)]
        for key, t in sessions
    ]
    rows += [[""] * 5, ["Total", *_cells(totals)]]
    nothing = "No thread has used tokens yet." + " --all covers every project." * (not everywhere)
    text = table(rows, right=range(1, 5)) if days else nothing
    report(as_json, data, "\n".join([text, *(limit.words(survey.now) for limit in limits)]))


@command("fanout")
@click.option(
    "--days", type=click.IntRange(1, 3650), default=7, show_default=True, help="How far back to look."
)
@json_option
def fanout(days: int, as_json: bool) -> None:
    """Count subagent starts by session and day, with to-do items apart."""
    found = workspace()
    builder = BoardBuilder(found)
    builder.fanout_log.refresh()
    for problem in builder.fanout_log.problems:
        warn(found.describe(problem))
    data = fanout_json(builder.survey, builder.fanout_log.records, days)
    rows = [["#", "Name", *(f"{day:%b %d}" for day in days_back(builder.survey.now, days)), "To-dos today"]]
    for entry in data["sessions"]:
        name = phrases.shorten(entry["name"] or (entry["thread"] or "")[:8], 28)
        counts = [*(day["dispatches"] for day in entry["days"]), entry["todos_today"]]
        rows.append([entry["id"] or "–", name, *(count or "" for count in counts)])
    text = table(rows, right=(0, *range(2, days + 3)))
    text += f"\n\nThe budget is {data['budget']} a day for each session."
    report(as_json, data, text if data["sessions"] else "No fan-out in that time.")
