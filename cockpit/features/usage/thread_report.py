"""This module reads what one thread said and spent, given its id or the path of its transcript."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from cockpit.agents.index.catalog import ask_file
from cockpit.agents.index.conversation import exchanges, said_backward, said_since
from cockpit.agents.index.database import Database
from cockpit.agents.index.sources import IndexedFile, replies_of
from cockpit.agents.registry import USUAL_AGENT
from cockpit.agents.transcript import History, Said, Tail, Tokens
from cockpit.agents.transcripts import read_tail
from cockpit.base.files.errors import FileError
from cockpit.core.actions.filing import find_thread, insist_on_own_transcript
from cockpit.core.sessions.survey import Survey

_EXCHANGES = 25


class ThreadReport(NamedTuple):
    thread: str
    tail: Tail
    agent: str
    said: list[Said]
    history: History
    tokens: Tokens
    subagent_tokens: Tokens
    subagent_files: int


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
    if _is_path(text):
        insist_on_own_transcript(survey, path)
    return path


def _tokens(database: Database, sources: list[IndexedFile]) -> Tokens:
    """A reply that several files hold counts once."""
    replies = {key: reply for source in sources for key, reply in replies_of(database, source).items()}
    return Tokens.sum(replies.values())


def _report(
    thread: str, tail: Tail, whole: bool, database: Database, sources: list[IndexedFile]
) -> ThreadReport:
    ranked = sorted(sources, key=lambda source: (source.summary.last_active, not source.is_kept))
    own = [source for source in ranked if source.is_main]
    subagents = [source for source in ranked if not source.is_main]
    said = said_since(database, own, 0) if whole else exchanges(said_backward(database, own), 0, _EXCHANGES)
    return ThreadReport(
        thread,
        tail,
        ranked[-1].agent if ranked else USUAL_AGENT.name,
        said,
        own[-1].history if own else History(),
        _tokens(database, own),
        _tokens(database, subagents),
        len(subagents),
    )


def read_thread_report(survey: Survey, which: str, *, whole: bool) -> ThreadReport:
    """With `whole`, the report holds all that was said, and otherwise the last exchanges."""
    threads = survey.threads
    thread = named_transcript(survey, which).stem if _is_path(which) else find_thread(survey, which)
    if _is_path(which) and threads.path(thread) != Path(which).absolute():
        path = named_transcript(survey, which)
        return ask_file(path, partial(_report, thread, read_tail(path), whole), subagents=True)
    if not threads.has_records(thread):
        raise FileError(which, "the thread has no transcript yet")
    tail = threads.tail(thread)
    return threads.index.ask(
        [thread],
        lambda database, sources: _report(thread, tail, whole, database, [*sources.values()]),
        tidy=tail == Tail(),
    )
