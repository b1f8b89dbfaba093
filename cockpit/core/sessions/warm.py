"""Reading transcripts on a second core, so that a first start finds half of them in the cache."""

import contextlib
import itertools
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from cockpit.agents.claude.history import History
from cockpit.agents.claude.locate import subagent_files
from cockpit.base.files.paths import stamp
from cockpit.base.system.programs import cockpit_argv
from cockpit.base.workspace.workspace import open_workspace
from cockpit.core.sessions.survey import Survey

_WORTH_A_PROCESS = 100_000_000


def _touched_since_bank(survey: Survey) -> Iterator[Path]:
    """The transcripts that may hold unbanked work, judged by their file times alone."""
    for session in survey.sessions:
        when = session.last_bank.when if session.last_bank else None
        since = when.ts if when else 0
        recent = (t for t in survey.filing.members(session) if survey.threads.modified(t) > since)
        yield from filter(None, map(survey.threads.path, recent))


def _is_worth_it(survey: Survey) -> bool:
    unread = (path for path in _touched_since_bank(survey) if not os.path.exists(History.cache_of(path)))
    sizes = itertools.accumulate((stamp(path) or (0, 0))[1] for path in unread)
    return (os.cpu_count() or 1) > 1 and any(size > _WORTH_A_PROCESS for size in sizes)


@contextlib.contextmanager
def warming(survey: Survey) -> Iterator[None]:
    """The helper starts from the last session and the app from the first; the cache is where they meet."""
    helper = None
    if _is_worth_it(survey):
        with contextlib.suppress(OSError):
            command, quiet = [*cockpit_argv(__name__), str(survey.workspace.root)], subprocess.DEVNULL
            helper = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
    try:
        yield
    finally:
        if helper:
            helper.terminate()
            helper.wait()


def warm(survey: Survey) -> None:
    for transcript in reversed([*_touched_since_bank(survey)]):
        for path in (*reversed(subagent_files(transcript)), transcript):
            if not os.path.exists(History.cache_of(path)):
                History.of(path)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(5)
    warm(Survey(open_workspace(sys.argv[1])))
