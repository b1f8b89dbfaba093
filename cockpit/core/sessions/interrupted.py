"""Which threads were open when the machine, or their processes, went down."""

from cockpit.agents.records import Activity
from cockpit.base.system.boot import boot_id, has_restarted
from cockpit.core.sessions.bindings import Binding, read_binding, set_binding
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.vanishings import note_vanishing, read_vanishings

# A shutdown ends threads just as closing a tab does. What tells them apart is that they end together.
_TOGETHER = 15


def _ended_unheard(binding: Binding) -> bool:
    """An agent also stops an idle background thread without a word, and a reply wakes that again."""
    if binding.vanished is not None:
        return False
    return not binding.in_background or has_restarted(binding.at, binding.boot)


def interrupted_threads(survey: Survey) -> set[str]:
    bindings = {thread: b for thread, b in survey.filing.bindings.items() if b.seen_open and not b.role}
    found = {process.thread for process in survey.threads.dead}
    found |= {thread for thread, binding in bindings.items() if _ended_unheard(binding)}
    if vanished := {thread: b.vanished for thread, b in bindings.items() if b.vanished}:
        last, boot = max((ts, bindings[thread].boot) for thread, ts in vanished.items())
        together = {thread for thread, ts in vanished.items() if last - ts < _TOGETHER}
        elsewhere = (ts for thread, ts in read_vanishings().items() if thread not in survey.filing.bindings)
        if (
            len(together) > 1
            or any(abs(last - ts) < _TOGETHER for ts in elsewhere)
            or has_restarted(last, boot)
        ):
            found |= together
    return {
        thread
        for thread in found
        if thread not in survey.threads.live and not survey.filing.binding(thread).dismissed
    }


class InterruptionTracker:
    """While the app runs, this tracker remembers which threads are open, for those that have no hooks."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._open: set[str] = set()

    def look(self) -> None:
        survey = self._survey
        running = {
            t
            for t, process in survey.threads.live.items()
            if process.activity is not Activity.STARTING
            and (survey.filing.owners(t) or (survey.filing.is_unclaimed(t) and survey.threads.is_ours(t)))
        }
        for thread in running - self._open:
            binding = survey.filing.binding(thread)
            if not binding.seen_open or binding.vanished or binding.dismissed:
                set_binding(
                    survey.workspace,
                    thread,
                    seen_open=binding.seen_open or "app",
                    vanished=None,
                    dismissed=False,
                )
        killed = {process.thread for process in survey.threads.dead}
        for thread in self._open - running - killed:
            if survey.filing.binding(thread).seen_open == "app":
                set_binding(survey.workspace, thread, vanished=survey.now, boot=boot_id())
                note_vanishing(thread, survey.now)
        self._open = running

    def leave(self) -> None:
        """Nobody will see these threads close, so they must not pass for interrupted later."""
        for thread in self._open:
            if read_binding(self._survey.workspace, thread).seen_open == "app":
                set_binding(self._survey.workspace, thread, seen_open="")
