"""A conversation about the workspace. The model can look and propose; nothing here carries an action out."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from cockpit.agents.llm.caller import Caller
from cockpit.agents.llm.records import QUOTATION, ModelError, ModelTool, Request, Results, ToolCall, Turn
from cockpit.base.files import phrases
from cockpit.base.files.dates import minute
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.ask.lookups import TOOLS, Arguments, Lookups
from cockpit.features.ask.sources import Cited, Sources
from cockpit.features.catalog import ACTIONS
from cockpit.features.record import Action

_ROUNDS, _CALLS = 8, 30
# These depend on where the cursor is, or only work the app's own menus.
_POINTLESS = {
    "edit",
    "source",
    "filter",
    "ended",
    "file",
    "add",
    "remember",
    "ask",
    "dock",
    "palette",
    "theme",
    "help",
    "quit",
}
PROPOSABLE = {action.id: action for action in ACTIONS if not action.page and action.id not in _POINTLESS}
_PROPOSE = ModelTool(
    "propose",
    "Offer the user one action, which runs only if they press a key for it. Call it once for each session. "
    + " ".join(f"{a.id}{' (needs a session)' if a.why_not else ''}: {a.help}." for a in PROPOSABLE.values()),
    {"action": "The action's id.", "session": "The session's number.", "why": "One short sentence."},
)
_SYSTEM = f"""\
You are the chief of staff of someone who runs numbered workstreams, called sessions, in Claude Code. \
A thread is one conversation of a session. To bank is to save a thread's state to the session's bank log. \
Look things up with the tools before you answer, and say so when they do not hold the answer. \
Be brief. After each claim, cite the id that stands above its source, like [S3]. \
You cannot do or send anything, so never say that you did. {QUOTATION}"""


@dataclass(frozen=True, slots=True)
class SuggestedAction:
    action: Action
    session: str | None
    label: str
    why: str

    @property
    def text(self) -> str:
        return f"{self.action.id} {self.label}".strip()


@dataclass
class ModelAnswer:
    """A model's answer, which is filled in as it arrives so that another thread can show it meanwhile."""

    question: str
    text: str = ""
    doing: str = "Thinking"
    model: str = ""
    sources: list[Cited] = field(default_factory=list)
    proposals: list[SuggestedAction] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def as_json(self, workspace: Workspace) -> dict[str, Any]:
        return {
            "answer": self.text,
            "model": self.model,
            "sources": [source.as_json(workspace) for source in self.sources],
            "proposals": [
                {"action": p.action.id, "session": p.session, "why": p.why} for p in self.proposals
            ],
            "warnings": self.warnings,
        }


def _proposal(lookups: Lookups, given: Arguments) -> SuggestedAction:
    action, why = PROPOSABLE.get(given.get("action", "")), phrases.shorten(given.get("why", ""), 200)
    if action is None:
        raise CockpitError(f"{given.get('action', '')[:40]!r} is not one of Cockpit's actions.")
    if action.why_not is None:
        return SuggestedAction(action, None, "", why)
    row = lookups.row(given.get("session", ""))
    if reason := action.why_not(row):
        raise CockpitError(reason)
    return SuggestedAction(action, row.id, row.label, why)


class Conversation:
    def __init__(self, *, proposing: bool = True) -> None:
        self._tools = (*TOOLS, _PROPOSE) if proposing else TOOLS
        self._turns: tuple[Turn, ...] = ()
        self._sources = Sources()

    def ask(
        self,
        caller: Caller,
        answer: ModelAnswer,
        changed: Callable[[], object] = bool,
        to: str = "orchestrator",
    ) -> ModelAnswer:
        """A question that fails leaves no proposals, and no trace in the conversation."""
        # The API refuses a reply's thinking once the system prompt has changed, so the time goes here.
        asked = f"{answer.question}\n\n(It is {minute(time.time())}.)"
        lookups, turns, before = Lookups(caller.workspace, self._sources), (*self._turns, asked), ""
        proposals: dict[str, SuggestedAction] = {}

        def show(text: str) -> None:
            answer.text = f"{before}\n\n{text}".strip()
            changed()

        for _ in range(_ROUNDS):
            reply = caller.call(to, Request(_SYSTEM, turns, self._tools), show)
            before, turns = answer.text, (*turns, reply)
            if not reply.calls:
                break
            if len(reply.calls) > _CALLS:
                raise ModelError("malformed", f"{reply.model} made more than {_CALLS} tool calls at once.")
            answer.doing = "Using " + ", ".join(dict.fromkeys(call.name[:20] for call in reply.calls))
            given = tuple((call, self._use(call, lookups, answer, proposals)) for call in reply.calls)
            turns = (*turns, Results(given))
        else:
            raise ModelError(
                "failed", f"{reply.model} had no answer after {_ROUNDS} rounds of looking things up."
            )
        self._turns, answer.model, answer.proposals = turns, reply.model, list(proposals.values())
        answer.sources, invented = self._sources.cited_in(answer.text)
        if invented:
            answer.warnings.append(f"It cites {', '.join(invented)}, which it was never shown.")
        return answer

    def _use(
        self, call: ToolCall, lookups: Lookups, answer: ModelAnswer, proposals: dict[str, SuggestedAction]
    ) -> str:
        given = {name: str(value) for name, value in call.arguments.items() if value is not None}
        try:
            if call.name in lookups.tools:
                return lookups.tools[call.name](given)
            if call.name != _PROPOSE.name or _PROPOSE not in self._tools:
                raise CockpitError(f"There is no tool {call.name[:40]!r}.")
            proposal = _proposal(lookups, given)
        except CockpitError as error:
            if call.name not in lookups.tools:
                answer.warnings.append(f"Ignored what it asked for: {error}")
            return f"Refused: {phrases.shorten(str(error), 300)}"
        proposals.setdefault(proposal.text, proposal)
        return "Offered to the user. It has not run."
