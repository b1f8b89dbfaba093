"""What a finding can be turned into: a skill, a script or a pitfall. Each is shown as a draft first."""

import json
import re
import shlex
import time
from collections.abc import Callable
from typing import NamedTuple

from cockpit.agents.claude.markers import agent_variable
from cockpit.base.files.dates import local_day
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import shorten
from cockpit.base.files.secrets import mask
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.audit.report import AuditFinding, dismiss_habit
from cockpit.features.audit.shell import commands_in, without_folder, without_secrets
from cockpit.features.evals.cases import case_files, name_for, write_new
from cockpit.features.memory.destinations import NewMemory
from cockpit.features.memory.remember import remember

REMEDY_OF = {"repeated-prompt": "skill", "repeated-command": "wrapper", "retry-loop": "pitfall"}
_WORD = re.compile(r"""(?:\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`|[^\s'"|;&<>()]|'[^']*'|"(?:[^"\\]|\\.)*")+""")


class Remedy(NamedTuple):
    texts: dict[str, str]
    """What would be written, by where."""
    write: Callable[[], None]

    @property
    def preview(self) -> str:
        return "\n".join(f"── {place}\n{text}" for place, text in self.texts.items())


def _skill(workspace: Workspace, finding: AuditFinding, name: str) -> Remedy:
    prompts = list(dict.fromkeys(mask(step.text) for step in finding.habit.steps))[-6:]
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
        dismiss_habit(workspace, finding)

    return Remedy({workspace.relative(path): text for path, text in files.items()}, write)


def _wrapper(workspace: Workspace, finding: AuditFinding, name: str) -> Remedy:
    """A word of the last command that some other lacks becomes an argument."""
    lines, examples = [without_secrets(step.text) for step in finding.habit.steps], list[str]()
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

    command, name = (
        _WORD.sub(argument, lines[-1]),
        name or name_for(" ".join(without_folder(lines[-1]).split()[:2])),
    )
    path = workspace.root / f".claude/scripts/{name}.sh"
    place = workspace.relative(path)
    example = f"bash {place} {shorten(' '.join(examples), 400)}"
    text = f"#!/usr/bin/env bash\n# Example: {example}\nset -euo pipefail\n{command}\n"

    def write() -> None:
        write_new(workspace, {path: text}, by_user=False)
        dismiss_habit(workspace, finding, (place, time.time()))

    return Remedy({place: text}, write)


def _pitfall(workspace: Workspace, finding: AuditFinding, how: str) -> Remedy:
    (program,), steps = finding.habit.subject, finding.habit.steps
    title = f"Read the documentation of {shorten(program, 60)} before trying it again"
    text = (
        f"**Why:** It failed {len(steps)} times, last as: {shorten(without_secrets(steps[-1].text), 200)}\n"
    )
    text += f"**How to apply:** {how or 'After its second failure, read its help or its manual.'}"

    def write() -> None:
        remember(workspace, NewMemory("pitfall", title, text, str(local_day(time.time()))), time.time())
        dismiss_habit(workspace, finding)

    return Remedy({"a pitfall": f"{title}\n{text}\n"}, write)


def remedy_for(workspace: Workspace, finding: AuditFinding, kind: str, words: str = "") -> Remedy:
    """`words` name a skill or a script, or say how to avoid a pitfall."""
    if REMEDY_OF.get(finding.habit.kind) != kind:
        raise CockpitError(f"That does not fit this finding. {finding.fix}")
    if kind != "pitfall" and words and not re.fullmatch(r"[a-z\d][a-z\d-]{0,59}", words):
        raise CockpitError("A name takes only small letters, digits and hyphens.")
    return {"skill": _skill, "wrapper": _wrapper, "pitfall": _pitfall}[kind](workspace, finding, words)
