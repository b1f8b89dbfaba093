"""Claude Code's own eval runner, `claude plugin eval`, given a made-up plugin in a scratch folder."""

import contextlib
import json
import os
import platform
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from cockpit.agents.claude.command import installed_version
from cockpit.agents.claude.markers import without_markers
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import shorten
from cockpit.base.system.process import Deadline, run
from cockpit.base.workspace.workspace import Workspace

_RUNNER_SINCE = (2, 1, 269)
CASE_SETTINGS = ("model", "max_turns", "timeout_seconds", "allowed_tools", "disallowed_tools")
"""The settings that a case may have. The others could load a plugin, set variables or publish something."""
GRADERS = ("regex", "llm", "tool_used", "tool_order", "file_exists")
# Without --no-publish, the report would go to claude.ai. Only a kept folder has the replies.
_FLAGS = ("--no-publish", "--no-scaffold", "--trust-plugin", "--keep-temp", "--ablation", "none")
_ALWAYS = {"name": "cockpit-ran", "type": "regex", "pattern": r"[\s\S]*"}
"""The runner refuses a case with no grader of its own."""


class Trial(NamedTuple):
    prompt: str
    instructions: str
    """The runner reads no CLAUDE.md, so they are added to its system prompt."""
    settings: Mapping[str, Any]
    graders: Sequence[Mapping[str, Any]]


class Played(NamedTuple):
    reply: str
    faults: dict[str, str]
    """Why each grader that was not satisfied says so, by its name."""
    error: str


class _Grade(Struct):
    name: str
    passed: bool
    explanation: str = ""


class _Run(Struct, rename="camel"):
    error: str | None = None
    trace_path: str = ""
    skipped_paid_graders: bool = False
    graders: list[_Grade] = []


class _CaseResult(Struct):
    name: str
    arms: dict[str, list[_Run]] = {}


class _Result(Struct, rename="camel"):
    cost_usd: float
    cases: list[_CaseResult]


def _played(one: _Run) -> Played:
    """The runner scores a failed run as 0, and so too one whose judge could not be reached."""
    errors = [grade.explanation for grade in one.graders if grade.explanation.startswith("grader threw")]
    if one.skipped_paid_graders:
        errors.append("the budget ran out before it was graded")
    reply = None
    with contextlib.suppress(OSError, ValueError):
        rows = map(json.loads, Path(one.trace_path).read_bytes().splitlines())
        reply = next((str(row.get("result", "")) for row in rows if row.get("type") == "result"), None)
    if reply is None:
        errors.append("it left no reply")
    faults = {grade.name: grade.explanation for grade in one.graders if not grade.passed}
    return Played(reply or "", faults, shorten(one.error or next(iter(errors), ""), 300))


def missing_sandbox() -> str:
    """What the runner lacks to confine a case's shell commands, or "" if it lacks nothing."""
    system = platform.system()
    if system == "Windows":
        return "Windows has none, so run the evals in WSL"
    if system == "Linux" and not (shutil.which("bwrap") and shutil.which("socat")):
        return "install bubblewrap and socat"
    return ""


def insist_on_a_runner(workspace: Workspace) -> None:
    if (version := installed_version(workspace)) and version < _RUNNER_SINCE:
        have, need = (".".join(map(str, one)) for one in (version, _RUNNER_SINCE))
        raise CockpitError(
            f"Evals need Claude Code {need} or later, and this is {have}. Run `claude update`."
        )


def play(
    program: Sequence[str], trials: Mapping[str, Trial], options: Sequence[str], limit: Deadline
) -> tuple[dict[str, list[Played]], float]:
    """Each trial's runs, and what all of them cost in dollars."""
    with tempfile.TemporaryDirectory(prefix="ce", ignore_cleanup_errors=True) as scratch:
        plugin, out = Path(scratch, "plugin"), Path(scratch, "out.json")
        files: dict[str, object] = {".claude-plugin/plugin.json": {"name": "under-test"}}
        for number, (name, trial) in enumerate(trials.items()):
            given = {**trial.settings, "prompt": trial.prompt, "append_system_prompt": trial.instructions}
            case = {"schema_version": "1.0", "name": name, "execution": given}
            files[f"evals/{number}/case.yaml"] = case | {"graders": [*trial.graders, _ALWAYS]}
        for name, content in files.items():
            (plugin / name).parent.mkdir(parents=True)
            (plugin / name).write_text(json.dumps(content), "ascii")
        env = without_markers(os.environ) | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch)
        env["CLAUDE_CODE_MAX_RETRIES"] = "2"
        argv = [*program, "plugin", "eval", str(plugin), *_FLAGS, "--json", str(out), *options]
        errors = run(argv, limit, cwd=scratch, env=env).errors
        if unloaded := [line for line in errors.split("\n") if line.startswith(f"✗ {plugin}")]:
            place, _, cause = unloaded[0].removeprefix(f"✗ {plugin}").partition(": ")
            raise CockpitError(f"Claude Code refused the case {[*trials][int(place[7:])]}: {cause}")
        try:
            result = msgspec.json.decode(out.read_bytes(), type=_Result)
        except (OSError, msgspec.MsgspecError):
            raise CockpitError(f"`claude plugin eval` gave no result: {shorten(errors, 300)}") from None
        return {c.name: list(map(_played, c.arms.get("with", ()))) for c in result.cases}, result.cost_usd


def runner_options(runs: int, dollars: float, tools: Sequence[str], model: str) -> list[str]:
    options = ["--runs", str(runs), "--max-cost-usd", f"{max(dollars, 0.001):.3f}", "--concurrency", "2"]
    return [*options, *(["--model", model] if model else []), *(["--allow-tools", *tools] if tools else [])]
