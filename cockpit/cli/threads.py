"""These commands report on one thread, or forget it."""

import click

from cockpit.agents.claude.tools import TODO_TOOL
from cockpit.base.files import phrases
from cockpit.base.files.dates import iso
from cockpit.cli.common import command, confirm, json_option, report, table, warn, workspace, yes_option
from cockpit.cli.usage import COLUMNS, cells
from cockpit.core.actions.filing import find_thread
from cockpit.core.board.report import context_json
from cockpit.core.board.wording import context_words
from cockpit.core.sessions.survey import Survey
from cockpit.features.handoff.recap import recap
from cockpit.features.handoff.since_bank import said_markdown
from cockpit.features.usage.thread_report import read_thread_report

_RECAP = 28_000
"""Claude Code cuts a command's output at 30,000 characters."""


@command("thread")
@click.argument("which", metavar="FILE|UUID")
@click.option("--conversation", "said", is_flag=True, help="Print its last 25 exchanges instead.")
@click.option("--recap", "whole", is_flag=True, help="Print a long recap of all that was said instead.")
@json_option
def thread(which: str, said: bool, whole: bool, as_json: bool) -> None:
    """Report one thread's context, tokens, subagent starts and compactions."""
    survey = Survey(workspace())
    threads = survey.threads
    name, tail, agent, turns, history, tokens, theirs, files = read_thread_report(survey, which, whole=whole)
    for problem in threads.index.updater.problems.values():
        warn(str(problem))
    if whole:
        told = recap(turns, _RECAP)
        text = "\n\n".join(filter(None, (told.user, told.agent)))
        report(as_json, {"text": text}, text or "Cockpit has none of its words.")
        return
    if said:
        listed = [{"who": turn.who, "ts": iso(turn.ts), "text": turn.text} for turn in turns]
        report(as_json, {"said": listed}, said_markdown(turns, 550) or "Cockpit has none of its words.")
        return
    context = threads.gauge.read(tail, survey.filing.binding(name).window_size)
    todos = sum(call.tool == TODO_TOOL for call in history.calls)
    data = {
        "agent": agent,
        "context": context_json(context),
        "tokens": tokens.as_json(),
        "dispatches": len(history.calls) - todos,
        "todos": todos,
        "compactions": len(history.compactions),
        "subagents": {"files": files, "tokens": theirs.as_json()},
    }
    counts = [
        ["", *COLUMNS],
        ["Thread", *cells(tokens)],
        [phrases.count(files, "subagent file"), *cells(theirs)],
    ]
    lines = [
        f"Context: {context_words(context) if context else 'unknown'}",
        f"Subagent starts: {data['dispatches']}",
        f"Compactions: {len(history.compactions)}",
        table(counts, right=range(1, 5)),
    ]
    report(as_json, data, "\n".join(lines))


@command("forget")
@click.argument("which", metavar="THREAD")
@yes_option
@json_option
def forget(which: str, yes: bool, as_json: bool) -> None:
    """Remove what was said in a thread from everything that Cockpit holds, for good."""
    from cockpit.features.forgetting import forget_thread

    survey = Survey(workspace())
    name = find_thread(survey, which)
    confirm(f"Forget what was said in thread {name}? This cannot be undone.", yes)
    forget_thread(survey, name)
    path = survey.threads.path(name)
    left = f" The agent's own transcript is still there: {path}" if path else ""
    text = f"Forgot what was said in {name}. Its token counts stay, and so do your notes and bank entries."
    report(as_json, {"thread": name, "transcript": str(path) if path else None}, text + left)
