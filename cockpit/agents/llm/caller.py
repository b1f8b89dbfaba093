"""The one way to call a model: down a chain, under the cap and the time limit, into the ledger."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

from cockpit.agents.llm import ledger, script
from cockpit.agents.llm.programs import call_claude, call_command
from cockpit.agents.llm.records import (
    Attempt,
    ModelError,
    ModelForbidden,
    ModelReply,
    Request,
    Show,
    Spent,
    malformed,
)
from cockpit.agents.llm.routes import Route, chain, command_of
from cockpit.base.system.process import Deadline, Unfinished
from cockpit.base.workspace.workspace import Workspace

T = TypeVar("T")
U = TypeVar("U")
_MOST_AT_ONCE = 8
_CHARACTERS_A_TOKEN = 4


def _unseen(_: str) -> None:
    """Show nothing, for a reply that nobody watches arrive."""


@dataclass(frozen=True, slots=True)
class Caller:
    workspace: Workspace
    purpose: str
    cancel: threading.Event = field(default_factory=threading.Event)
    unattended: bool = False
    deadline: float = math.inf
    """The time, by `time.monotonic`, at which all the caller's calls must have ended."""
    made: list[ledger.ModelCall] = field(default_factory=list)

    def routes(self, name: str) -> list[Route]:
        return chain(self.workspace.config, name, unattended=self.unattended)

    def call(self, to: str | Sequence[Route], request: Request, show: Show = _unseen) -> ModelReply:
        """`to` is a tier or a model. Blocks, so the app calls this from a thread."""
        failures: list[tuple[Route, Unfinished]] = []
        for route in self.routes(to) if isinstance(to, str) else to:
            shut = {
                tried.backend
                for tried, e in failures
                if e.kind == "auth" and not isinstance(e, ModelForbidden)
            }
            if route.backend in shut:
                continue
            self._check_cap(request)
            try:
                return self._attempt(route, request, show, may_use_key="api" not in shut)
            except Unfinished as error:
                if error.kind == "cancelled":
                    raise ModelError(error.kind, str(error)) from None
                failures.append((route, error))
                show("")
        reasons = " ".join(f"{route.name}: {str(error).rstrip('. ')}." for route, error in failures)
        raise ModelError(failures[-1][1].kind, reasons)

    def _check_cap(self, request: Request) -> None:
        cap, spent = self.workspace.config.llm_daily_tokens, ledger.spent_today(self.workspace, time.time())
        if spent + _size(request) > cap:
            raise ModelError(
                "cap",
                f"This would pass the daily cap: {spent:,} of {cap:,} tokens are spent. "
                "Raise llm.daily_tokens, or wait until tomorrow.",
            )

    def _attempt(self, route: Route, request: Request, show: Show, *, may_use_key: bool) -> ModelReply:
        config, spent, started = self.workspace.config, Spent(), time.time()
        outcome, longest = "cancelled", 0

        def watch(text: str) -> None:
            nonlocal longest
            longest = max(longest, len(text))
            show(text)

        if route.backend == "api":
            # Before the clock starts, since the first import alone can take seconds.
            try:
                from cockpit.agents.llm.api import call_api
            except ImportError as error:
                raise ModelError("failed", f"the anthropic package cannot be loaded: {error}") from error
        limit = Deadline(round(min(config.llm_timeout, self.deadline - time.monotonic()), 1), self.cancel)
        attempt = Attempt(request, route.name, route.model, limit, watch, spent)
        attempt.limit.check()
        try:
            if route.backend == "api":
                reply = call_api(attempt)
            elif route.backend == "claude":
                reply = call_claude(attempt, config.claude, may_use_key=may_use_key)
            else:
                reply = call_command(attempt, *command_of(config, route))
            if not (reply.text.strip() or reply.calls):
                raise malformed("it was empty")
            watch(reply.text)
            outcome = "ok"
            return reply
        except Unfinished as error:
            outcome = error.kind
            raise
        finally:
            if not route.is_claude:
                spent = Spent(_size(request), longest // _CHARACTERS_A_TOKEN, estimated=True)
            elif outcome != "ok" and spent.output < longest // _CHARACTERS_A_TOKEN:
                # The API counts the output only at its end.
                spent.output, spent.estimated = longest // _CHARACTERS_A_TOKEN, True
            took = round(time.time() - started, 2)
            call = ledger.ModelCall(started, self.purpose, route.name, outcome, took, spent)
            self.made.append(call)
            ledger.record(self.workspace, call)


def _size(request: Request) -> int:
    return len(script.system_text(request) + script.prompt_text(request)) // _CHARACTERS_A_TOKEN


def at_once(caller: Caller, work: Callable[[U], T], jobs: Sequence[U]) -> list[T]:
    """Ctrl-C cancels every call that is under way."""
    with ThreadPoolExecutor(_MOST_AT_ONCE) as pool:
        try:
            return list(pool.map(work, jobs))
        except KeyboardInterrupt:
            caller.cancel.set()
            raise
