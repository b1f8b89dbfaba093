"""A line for every model call. It holds counts and never the words."""

from dataclasses import asdict, dataclass
from typing import Any

from cockpit.agents.llm.records import Spent
from cockpit.base.files import jsonl
from cockpit.base.files.dates import day_start, iso, local_day, timestamp
from cockpit.base.workspace.workspace import Workspace

KINDS = ("input", "output", "cache_creation", "cache_read")


@dataclass(frozen=True, slots=True)
class ModelCall:
    ts: float
    purpose: str
    model: str
    outcome: str
    seconds: float
    spent: Spent

    @property
    def tokens(self) -> int:
        return sum(getattr(self.spent, kind) for kind in KINDS)

    def as_json(self) -> dict[str, Any]:
        tokens = asdict(self.spent)
        estimated = tokens.pop("estimated")
        named = {name: getattr(self, name) for name in ("purpose", "model", "outcome", "seconds")}
        return {"ts": iso(self.ts), **named, "tokens": tokens, "estimated": estimated}


def _parse(line: dict[str, Any]) -> ModelCall:
    try:
        spent = Spent(estimated=bool(line["estimated"]))
        for kind in KINDS:
            setattr(spent, kind, int(line["tokens"][kind]))
        words = (str(line["purpose"]), str(line["model"]), str(line["outcome"]))
        return ModelCall(timestamp(line["ts"]) or 0, *words, float(line["seconds"]), spent)
    except (KeyError, TypeError) as error:
        raise ValueError("it is not a model call") from error


def record(workspace: Workspace, call: ModelCall) -> None:
    jsonl.append(workspace.state / "calls.jsonl", call.as_json())


def calls_since(workspace: Workspace, since: float) -> list[ModelCall]:
    log = jsonl.Log(workspace.state / "calls.jsonl", _parse)
    log.refresh()
    return [call for call in log.records if call.ts >= since]


def spent_today(workspace: Workspace, now: float) -> int:
    return sum(call.tokens for call in calls_since(workspace, day_start(local_day(now))))
