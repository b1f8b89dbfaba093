"""Commands about one thread."""

from functools import partial
from pathlib import Path

import click

from cockpit.agents.claude.tools import TODO_TOOL
from cockpit.agents.index.catalog import ask_file
from cockpit.agents.index.conversation import exchanges, said_backward, said_since
from cockpit.agents.index.database import Database
from cockpit.agents.index.sources import IndexedFile, replies_of
from cockpit.agents.registry import USUAL_AGENT
from cockpit.agents.transcript import History, Said, Tail, Tokens
from cockpit.agents.transcripts import read_tail
from cockpit.base.files import phrases
from cockpit.base.files.dates import iso
from cockpit.base.files.errors import FileError
from cockpit.cli.common import command, confirm, json_option, report, table, warn, workspace, yes_option
from cockpit.cli.usage import COLUMNS, cells
from cockpit.core.actions.filing import find_thread
from cockpit.core.board.report import context_json
from cockpit.core.board.wording import context_words
from cockpit.core.sessions.survey import Survey
from cockpit.features.handoff.recap import recap
from cockpit.features.handoff.since_bank import said_markdown

_EXCHANGES = 25
_RECAP = 28_000
"""Claude Code cuts a command's output at 30,000 characters."""


def _is_path(text: str) -> bool:
    return Path(text).exists() or text.endswith((".jsonl", ".jsonl.zst"))


def named_transcript(survey: Survey, text: str) -> Path:
    path = Path(text) if _is_path(text) else survey.threads.path(find_thread(survey, text))
    if path is None:
        raise FileError(text, "the thread has no transcript")
    try:
        path.open("rb").close()
    except OSError as error:
        raise FileError(path, error) from error
    return path


def _read(
    database: Database, sources: list[IndexedFile], *, whole: bool
) -> tuple[list[Said], History, Tokens, Tokens, int, str]:
    """What was said, its history and tokens; its subagents' tokens and number; and its agent."""
    ranked = sorted(sources, key=lambda source: (source.summary.last_active, not source.is_kept))
    own, theirs = ([source for source in ranked if source.is_main == side] for side in (True, False))
    replies = ({key: r for s in side for key, r in replies_of(database, s).items()} for side in (own, theirs))
    mine, others = (Tokens.sum(side.values()) for side in replies)
    said = said_since(database, own, 0) if whole else exchanges(said_backward(database, own), 0, _EXCHANGES)
    return (
        said,
        own[-1].history if own else History(),
        mine,
        others,
        len(theirs),
        ranked[-1].agent if ranked else USUAL_AGENT.name,
    )


@command("thread")
@click.argument("which", metavar="FILE|UUID")
@click.option("--conversation", "said", is_flag=True, help="Print its last 25 exchanges instead.")
@click.option("--recap", "whole", is_flag=True, help="Print a long recap of all that was said instead.")
@json_option
def thread(which: str, said: bool, whole: bool, as_json: bool) -> None:
    """Report one thread's context, tokens, subagent starts and compactions."""
    survey = Survey(workspace())
    threads = survey.threads
    name = Path(which).stem if _is_path(which) else find_thread(survey, which)
    if _is_path(which) and threads.path(name) != Path(which).absolute():
        path = named_transcript(survey, which)
        tail, found = read_tail(path), ask_file(path, partial(_read, whole=whole), subagents=True)
    elif threads.has_records(name):
        tail = threads.tail(name)
        found = threads.index.ask(
            [name], lambda db, sources: _read(db, [*sources.values()], whole=whole), tidy=tail == Tail()
        )
        for problem in threads.index.updater.problems.values():
            warn(str(problem))
    else:
        raise FileError(which, "the thread has no transcript yet")
    turns, history, tokens, theirs, files, agent = found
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
