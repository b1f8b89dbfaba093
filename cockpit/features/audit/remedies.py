"""A habit can be turned into a skill, a script or a pitfall. Each is shown as a draft first."""

import json
import re
import shlex
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypedDict

from cockpit.agents.claude.eval_cases import case_files, name_for, write_new
from cockpit.agents.claude.markers import agent_variable
from cockpit.base.files import state_file
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import shorten
from cockpit.base.files.secrets import mask
from cockpit.base.files.state_records import Time
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.actions.findings import Remedy
from cockpit.core.actions.prompter import Confirmation, Prompter, insist
from cockpit.core.sessions.survey import Survey
from cockpit.features.audit.shell import commands_in, without_folder, without_secrets
from cockpit.features.audit.steps import Habit
from cockpit.features.remember.kinds import keep, new_note

_DRAFT_OF = {"repeated-prompt": "skill", "repeated-command": "wrapper", "retry-loop": "pitfall"}
_WORD = re.compile(r"""(?:\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`|[^\s'"|;&<>()]|'[^']*'|"(?:[^"\\]|\\.)*")+""")


class _Stored(TypedDict, total=False):
    wrappers: dict[str, Time]


def _path(workspace: Workspace) -> Path:
    return workspace.state / "audit.json"


def written_scripts(workspace: Workspace) -> dict[str, float]:
    """Return when each script that the audit drafted was written, by its path."""
    return state_file.load(_path(workspace), _Stored).get("wrappers", {})


class HabitDraft(NamedTuple):
    texts: dict[str, str]
    """These are the texts that would be written, by where each would go."""
    write: Callable[[], None]

    @property
    def preview(self) -> str:
        return "\n".join(f"── {place}\n{text}" for place, text in self.texts.items())


def _skill(workspace: Workspace, habit: Habit, name: str) -> HabitDraft:
    prompts = list(dict.fromkeys(mask(step.text) for step in habit.steps))[-6:]
    # In a skill, these three would run a command, attach a file and take an argument.
    fullest = re.sub(r"!(?=`)|(?<=```)!|(?<!\S)@|\$(?=ARGUMENTS|\d|\{)", r"\g<0> ", max(prompts, key=len))
    fullest = fullest.replace("```! ", "``` ")
    name = name or name_for(fullest)
    header = f"name: {name}\ndescription: {json.dumps('Use when asked to: ' + shorten(fullest, 200))}"
    body = f"Do the following, adapted to what is asked now: $ARGUMENTS\n\n{fullest}"
    files = {workspace.root / f".claude/skills/{name}/SKILL.md": f"---\n{header}\n---\n\n{body}\n"}
    for prompt in prompts:
        expected = f"The answer does, or plans, every step of this request:\n\n{prompt}"
        files |= case_files(workspace, f"skills/{name}", prompt, expected)

    def write() -> None:
        write_new(workspace, files, by_user=not agent_variable())

    return HabitDraft({workspace.relative(path): text for path, text in files.items()}, write)


def _wrapper(workspace: Workspace, habit: Habit, name: str) -> HabitDraft:
    """Draft a script from the last command. A word that some other command lacks becomes an argument."""
    lines, examples = [without_secrets(step.text) for step in habit.steps], list[str]()
    constant = set.intersection(*(set(_WORD.findall(line)) for line in lines))

    def argument(word: re.Match[str]) -> str:
        if word[0] in constant:
            return word[0]
        option = found[0] if (found := re.match(r"-*[\w-]+=", word[0])) else ""
        given = word[0].removeprefix(option)
        if "*" in "".join(commands_in(given)):
            # The script expands a pattern, since its caller would make several arguments of it.
            examples.append(shlex.quote(given))
            return f"{option}${{{len(examples)}}}"
        examples.append(given)
        return f'{option}"${{{len(examples)}}}"'

    command = _WORD.sub(argument, lines[-1])
    name = name or name_for(" ".join(without_folder(lines[-1]).split()[:2]))
    path = workspace.root / f".claude/scripts/{name}.sh"
    place = workspace.relative(path)
    example = f"bash {place} {shorten(' '.join(examples), 400)}"
    text = f"#!/usr/bin/env bash\n# Example: {example}\nset -euo pipefail\n{command}\n"

    def write() -> None:
        write_new(workspace, {path: text}, by_user=False)
        with state_file.edit(_path(workspace), _Stored) as stored:
            stored.setdefault("wrappers", {})[place] = time.time()

    return HabitDraft({place: text}, write)


def _pitfall(workspace: Workspace, habit: Habit, how: str) -> HabitDraft:
    (program,), steps = habit.subject, habit.steps
    title = f"Read the documentation of {shorten(program, 60)} before trying it again"
    text = (
        f"**Why:** It failed {len(steps)} times, last as: {shorten(without_secrets(steps[-1].text), 200)}\n"
    )
    text += f"**How to apply:** {how or 'After its second failure, read its help or its manual.'}"

    def write() -> None:
        keep(workspace, new_note("pitfall", title, text, time.time()))

    return HabitDraft({"a pitfall": f"{title}\n{text}\n"}, write)


def draft_for(workspace: Workspace, habit: Habit, kind: str, words: str = "") -> HabitDraft:
    """`words` name a skill or a script, or say how to avoid a pitfall."""
    if _DRAFT_OF.get(habit.kind) != kind:
        raise CockpitError("That does not fit this finding. `cockpit audit` says what does.")
    if kind != "pitfall" and words and not re.fullmatch(r"[a-z\d][a-z\d-]{0,59}", words):
        raise CockpitError("A name takes only small letters, digits and hyphens.")
    return {"skill": _skill, "wrapper": _wrapper, "pitfall": _pitfall}[kind](workspace, habit, words)


def remedies_for(habit: Habit) -> tuple[Remedy, ...]:
    if habit.kind not in _DRAFT_OF:
        return ()
    kind = _DRAFT_OF[habit.kind]

    async def run(prompter: Prompter, survey: Survey, words: str) -> None:
        draft = await prompter.work(lambda: draft_for(survey.workspace, habit, kind, words))
        await insist(prompter, Confirmation(f"Write this {kind}?", draft.preview, "write", is_long=True))
        await prompter.work(draft.write)
        prompter.report(f"Wrote {next(iter(draft.texts))}.")

    return (Remedy(f"draft a {kind}", run, dismisses=True),)
