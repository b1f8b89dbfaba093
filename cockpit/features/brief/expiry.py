"""A thread's words are kept only once it is filed, so the brief warns before an unfiled one expires."""

from collections.abc import Iterator

from cockpit.base.files import phrases
from cockpit.core.actions.filing import file_under
from cockpit.core.actions.findings import Finding, Remedy
from cockpit.core.actions.prompter import Prompter
from cockpit.core.board.records import EXPIRY_NOTICE
from cockpit.core.sessions.survey import Survey

_MANY = 50
"""The index answers for more threads than this sooner than their transcripts do."""


def _filing(thread: str) -> Remedy:
    async def run(prompter: Prompter, survey: Survey, number: str) -> None:
        session = await prompter.work(lambda: file_under(survey, thread, survey.session(number)))
        prompter.report(f"Filed under session {session.label}.")

    return Remedy("file it", run, "The number of the session to file it under")


def findings(survey: Survey, everything: bool) -> Iterator[Finding]:
    """One finding names the first thread that will go."""
    threads = survey.threads
    if not survey.workspace.config.keep:
        return
    expiries = {thread: threads.expiry(thread) for thread in threads.nearby if thread not in threads.live}
    ending = {thread: ts for thread, ts in expiries.items() if ts and ts - survey.now < EXPIRY_NOTICE}
    if len(ending) > _MANY:
        threads.read(ending)
    unfiled = sorted((thread for thread in ending if survey.is_unfiled(thread)), key=ending.__getitem__)
    if not unfiled:
        return
    first, left = unfiled[0], ending[unfiled[0]] - survey.now
    name = phrases.shorten(threads.head(first).title, 40) or first[:8]
    message = f"The unfiled thread “{name}” may lose its transcript"
    if left > 0:
        message += f" in {phrases.span(left)}"
    if len(unfiled) > 1:
        message += f", and {len(unfiled) - 1} more soon after"
    advice = f"`cockpit adopt {first[:8]} N` keeps its words"
    yield Finding("expiring", message, advice, remedies=(_filing(first),), subject=first)
