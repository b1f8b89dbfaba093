"""Each file's latest experiment: starting it, going on after a kill, and applying what it found."""

import difflib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from cockpit.agents.claude.eval_cases import digest_of, trusted_cases
from cockpit.agents.claude.markers import agent_variable
from cockpit.agents.llm.caller import Caller
from cockpit.base.files import state_file
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.lock import Lock
from cockpit.base.files.text import Document, edit_document, split_lines
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.evals.improve import Allowed, Experiment, Loop, model_proposer, split
from cockpit.features.evals.instructions import instructions_of, suite_of
from cockpit.features.evals.measure import difference, percent, with_claude
from cockpit.features.evals.scores import Agree, cost_words
from cockpit.features.record import JobRun

_Stored = dict[str, dict[str, Any]]
"""Each experiment's fields, by its file."""


def _path(workspace: Workspace) -> Path:
    return workspace.state / "experiments.json"


def experiments(workspace: Workspace) -> dict[str, Experiment]:
    try:
        return msgspec.convert(state_file.load(_path(workspace), _Stored), dict[str, Experiment])
    except msgspec.ValidationError as error:
        raise FileError(_path(workspace), f"it is damaged; delete it. {error}") from None


def allowed_by(workspace: Workspace) -> Allowed:
    config = workspace.config
    return Allowed(config.evals_dollars, config.evals_tries, config.evals_minutes, config.evals_size)


def improve(
    caller: Caller, file: str, allowed: Allowed, agree: Agree, tell: Callable[[str], object]
) -> Experiment:
    """An unfinished experiment goes on, unless its cases or instructions have changed."""
    workspace, runs = caller.workspace, max(2, caller.workspace.config.evals_runs)
    instructions = instructions_of(workspace, suite := suite_of(file))
    if file not in instructions:
        raise CockpitError(f"{file} is not this project's CLAUDE.md, one of its rules, or a SKILL.md.")
    cases = trusted_cases(workspace, suite, tell)
    seen, held_out = split(cases)
    measure, basis = with_claude(workspace, runs, caller.cancel), digest_of([cases, instructions])

    def save(state: Experiment) -> None:
        with state_file.edit(_path(workspace), _Stored) as stored:
            stored[file] = msgspec.to_builtins(state)

    with Lock(workspace.root / f"{file}.experiment", 0):
        state = experiments(workspace).get(file)
        if state and state.basis == basis and state.is_finished and caller.unattended:
            return state  # Nothing has changed, so another night would only pay for the same answer.
        if not state or state.basis != basis or state.is_finished:
            earlier = [*state.earlier, *state.tries][-50:] if state and state.basis == basis else []
            lost = [one for one in earlier if not one.outcome.startswith("kept")]
            text = instructions[file]
            undo, win = (state.undo, state.win) if state else (None, None)
            win = win if win and win[0] == text else None
            state = Experiment(file, basis, text, text, earlier=lost, undo=undo, earlier_win=win)
        most = runs * (len(seen) * (1 + max(0, allowed.tries - len(state.tries))) + 2 * len(held_out))
        limits = f" It also stops after {allowed.tries} tries or {allowed.minutes:g} minutes."
        agree(cost_words(workspace, suite, most, allowed.dollars) + limits)
        return Loop(state, cases, instructions, allowed, measure, model_proposer(caller), save, tell).run()


def outcome(state: Experiment) -> tuple[dict[str, Any], str]:
    """The experiment's outcome, as JSON and as text."""
    sides = (state.original.split("\n"), state.best.split("\n"))
    diff = "\n".join(difflib.unified_diff(*sides, state.file, state.file, lineterm=""))
    before, after = [*(side.score for side in state.held_out), None, None][:2]
    tries = [{**msgspec.structs.asdict(one.proposal), "outcome": one.outcome} for one in state.tries]
    data = {"file": state.file, "won": state.has_won, "before": before, "after": after, "diff": diff}
    data |= {"tries": tries, "cost_usd": state.cost, "stopped": state.stopped}
    lines = [f"{number}. {one['why']} It was {one['outcome']}." for number, one in enumerate(tries, 1)]
    if state.win and not state.has_won:
        lines.append(f"The edit that won earlier is kept for `cockpit evals apply {state.file}`.")
    if not (state.stopped or state.is_finished):
        lines.append(f"It has cost ${state.cost:.2f} so far. If it is not running, start it again to go on.")
        return data, "\n".join(lines)
    lines.append(f"It stopped because {state.stopped}, and cost ${state.cost:.2f}.")
    if len(state.held_out) == 2:
        scores = f"The held-out cases scored {percent(before)} before and {percent(after)} after."
        lines += ["", diff, "", f"{scores} The verdict is {difference(*state.held_out).words}."]
    ending = f"To use it, run `cockpit evals apply {state.file}`." if state.has_won else "No edit won."
    return data, "\n".join([*lines, ending])


def apply_result(workspace: Workspace, file: str, *, undo: bool = False) -> None:
    state = experiments(workspace).get(file)
    if variable := agent_variable():
        raise CockpitError(f"Only you can do that, and {variable} says that this is a thread.")
    if state and undo and state.undo:
        old, new = state.undo
    elif state and state.win:
        old, new = state.win[::-1] if undo else state.win
    else:
        raise CockpitError(f"No experiment has found a better {file}.")

    def change(document: Document) -> None:
        if document.text.rstrip("\n") != old.rstrip("\n"):
            raise FileError(document.path, "it is not as the experiment expects, so it was left alone")
        lines = split_lines(new)
        for kind, start, end, first, last in difflib.SequenceMatcher(
            None, document.lines, lines
        ).get_opcodes()[::-1]:
            if kind != "equal":
                document.splice(start, end, lines[first:last])

    edit_document(workspace.root / file, change)
    with state_file.edit(_path(workspace), _Stored) as stored:
        stored[file]["undo"] = None if undo else [new, old]


def as_job(run: JobRun) -> None:
    allowed = allowed_by(run.caller.workspace)
    run.save(outcome(improve(run.caller, run.settings.file, allowed, str, str))[1])
