"""Staying beside a bank or wrap-up fork, to settle its entry and close it."""

import contextlib
import subprocess
import sys
import time

from cockpit.agents.claude.live import forget_ended
from cockpit.base.files.errors import CockpitError
from cockpit.base.system.process_tree import end_process
from cockpit.base.workspace.workspace import open_workspace
from cockpit.core.launch.reaching import reach
from cockpit.core.sessions.bindings import set_binding
from cockpit.core.sessions.header_edits import register_thread
from cockpit.core.sessions.status_line import prepare_lines
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.unbanked import record_coverage

_LAST_WORDS = 8
_SETTLING = 5


def _settle_own_bank(survey: Survey, thread: str) -> bool:
    """The user's own command writes the file itself; do the rest of what `cockpit bank` would."""
    binding = survey.filing.binding(thread)
    session = survey.session(binding.session or "")
    if len(session.banks) <= binding.banks_before:
        return False
    record_coverage(survey.workspace, session, binding.covers or binding.at)
    set_binding(survey.workspace, thread, banked=True)
    if binding.parent:
        register_thread(session, binding.parent, "bank", survey.now)
    prepare_lines(survey, session.id)
    return True


def _has_stored(survey: Survey, thread: str, *, by_own_command: bool) -> bool:
    with contextlib.suppress(CockpitError):
        return survey.filing.binding(thread).banked or (by_own_command and _settle_own_bank(survey, thread))
    return False


def _is_superseded(survey: Survey, thread: str) -> bool:
    """Whether this is a bank's fork, and its session has had an entry since it began."""
    binding = survey.filing.binding(thread)
    with contextlib.suppress(CockpitError):
        banks = survey.session(binding.session or "").banks
        return binding.role == "bank" and len(banks) > binding.banks_before
    return False


def follow_fork(child: "subprocess.Popen[bytes]", root: str, thread: str, own_prompt: bool) -> bool:
    """Wait until the fork has stored its entry or has exited, and return whether this closed it."""
    survey = Survey(open_workspace(root))
    stored_at = None
    while True:
        exited = child.poll() is not None
        survey.refresh()
        binding, over = survey.filing.binding(thread), exited or survey.turn_is_over(thread)
        if stored_at is None and _has_stored(survey, thread, by_own_command=own_prompt and over):
            stored_at = survey.now
        if exited or (stored_at and binding.role != "bank"):
            return False
        # A fork that failed stays open, to be read, until another has done its work.
        is_done = stored_at and (over or survey.now - stored_at > _LAST_WORDS)
        if is_done or (over and _is_superseded(survey, thread)):
            end_process(child.pid)
            child.wait()
            forget_ended(survey.workspace.claude_folders, child.pid)
            return True
        time.sleep(0.4)


def follow_job(root: str, thread: str, *, own_prompt: bool, unattended: bool) -> None:
    """Wait until a fork in the background has had its turn, and then remove it.

    A wrap-up ends with questions, so it stays unless nobody is there to answer.
    """
    survey = Survey(open_workspace(root))
    while process := survey.threads.live.get(thread):
        binding, over = survey.filing.binding(thread), survey.turn_is_over(thread)
        if binding.launched and process.job:
            set_binding(survey.workspace, thread, launched=None)
        has_stored = _has_stored(survey, thread, by_own_command=own_prompt and over)
        if over and (has_stored or survey.now - survey.threads.tail(thread).last_active > _SETTLING):
            if binding.role == "bank" or unattended:
                background, running = reach(survey, process)
                background.discard(running)
            return
        time.sleep(0.4)
        survey.refresh()


if __name__ == "__main__":
    follow_job(*sys.argv[1:3], own_prompt="--own-prompt" in sys.argv, unattended="--unattended" in sys.argv)
