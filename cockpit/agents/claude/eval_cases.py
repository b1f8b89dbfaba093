"""Eval cases, in Claude Code's format. A repository's cases run only once the user has trusted them."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from cockpit.agents.claude.eval_runner import CASE_SETTINGS, GRADERS, missing_sandbox
from cockpit.base.files.atomic import create
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.paths import is_inside, listing
from cockpit.base.files.secrets import mask
from cockpit.base.files.text import read_document
from cockpit.base.workspace import trust
from cockpit.base.workspace.workspace import Workspace

PROJECT, TOPIC, SCHEMA = "project", "evals", "json_schema"
_LARGEST = 200_000
_LABELS = (
    *("schema_version", "name", "description", "tags", "runs", "expected_outcome"),
    *("id", "title", "author", "owner", "version", "created", "category", "difficulty", "notes", "metadata"),
)
"""These keys say nothing of how a case is run, so they are passed over."""
_HEADER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)


class Case(NamedTuple):
    name: str
    prompt: str
    settings: dict[str, Any]
    graders: list[dict[str, Any]]


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def folder_of(workspace: Workspace, suite: str) -> Path:
    """A suite is "project", "sessions/32" or "skills/NAME"."""
    return workspace.path(workspace.config.evals_folder) / ("" if suite == PROJECT else suite)


def case_folders(workspace: Workspace, suite: str) -> list[Path]:
    top = folder_of(workspace, suite)
    return [top / name for name in listing(top) if {"prompt.md", "case.yaml"} & set(listing(top / name))]


def suites(workspace: Workspace) -> list[str]:
    groups = ("sessions", "skills")
    named = (f"{group}/{name}" for group in groups for name in listing(folder_of(workspace, group)))
    return [suite for suite in (PROJECT, *named) if case_folders(workspace, suite)]


def _mapping(path: Path, text: str) -> dict[str, Any]:
    import yaml

    try:
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):
            raise ValueError("an alias is not allowed")
        found = json.loads(json.dumps(yaml.safe_load(text) or {}, default=str))
    except (yaml.YAMLError, ValueError, TypeError, RecursionError) as error:
        raise FileError(path, f"it is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(found, dict):
        raise FileError(path, "it must hold keys and values")
    return found


def _with_header(path: Path) -> tuple[dict[str, Any], str]:
    text = read_document(path, _LARGEST).text
    if not (found := _HEADER.fullmatch(text)) and text.lstrip().startswith("---"):
        raise FileError(path, "its header is not closed")
    return (_mapping(path, found[1]), found[2].strip()) if found else ({}, text.strip())


def _grader(workspace: Workspace, path: Path, given: dict[str, Any], body: str) -> dict[str, Any]:
    kind, weight = given.get("type"), given.get("weight", 1)
    if type(weight) not in (int, float) or not 0 < weight < 1e9:
        raise FileError(path, "a weight must be a number above 0")
    if kind == "canonical":
        truth = workspace.path(str(given.get("file", ""))).resolve()
        if not (is_inside(truth, workspace.root) or is_inside(truth, workspace.notes)):
            raise FileError(path, "its file must lie in the workspace")
        body = f"The answer agrees with this text. {body}\n\n{read_document(truth, _LARGEST).text}"
        return {"name": given["name"], "type": "llm", "weight": weight, "criteria": body}
    if kind == SCHEMA:
        import jsonschema

        schema = given.get("schema") or _mapping(path, re.sub(r"(?m)^```.*", "", body))
        try:
            jsonschema.Draft202012Validator.check_schema(schema)
        except jsonschema.SchemaError as error:
            raise FileError(path, f"it is not a JSON Schema: {error.message}") from None
        return given | {"schema": schema}
    if kind not in GRADERS:
        raise FileError(path, f"a grader's type must be among: {', '.join((*GRADERS, SCHEMA, 'canonical'))}")
    field = {"llm": "criteria", "regex": "pattern"}.get(kind)
    return ({field: body} if field and body else {}) | given


def read_case(workspace: Workspace, folder: Path) -> Case:
    path, settings, graders = folder / "case.yaml", dict[str, Any](), []
    if path.exists():
        whole = _mapping(path, read_document(path, _LARGEST).text)
        execution, listed = whole.pop("execution", {}), whole.pop("graders", [])
        if not (isinstance(listed, list) and all(isinstance(one, dict) for one in (execution, *listed))):
            raise FileError(path, "`execution` must hold keys and values, and `graders` a list of those")
        settings = whole | execution
        graders = [_grader(workspace, path, {"name": f"g{n}"} | one, "") for n, one in enumerate(listed)]
    if (folder / "prompt.md").exists():
        header, prompt = _with_header(path := folder / "prompt.md")
        settings |= header | {"prompt": prompt}
    for file in (folder / "graders" / name for name in listing(folder / "graders") if name.endswith(".md")):
        header, body = _with_header(file)
        graders.append(_grader(workspace, file, header | {"name": file.stem}, body))
    prompt = str(settings.pop("prompt", ""))
    if refused := sorted(settings.keys() - {*CASE_SETTINGS, *_LABELS}):
        raise FileError(path, f"Cockpit does not run a case that sets {refused[0]}")
    if not (prompt and graders):
        raise FileError(path, "a case needs a prompt, and a grader in graders/")
    return Case(folder.name, prompt, {k: v for k, v in settings.items() if k in CASE_SETTINGS}, graders)


def editions(workspace: Workspace) -> dict[str, Any]:
    """What the user trusts: a digest of each case that can be read."""
    found = {}
    for folder in (folder for suite in suites(workspace) for folder in case_folders(workspace, suite)):
        try:
            found[workspace.relative(folder)] = digest_of(read_case(workspace, folder))
        except FileError:
            continue
    return found


def untrusted_cases(workspace: Workspace) -> dict[str, Any]:
    found = editions(workspace)
    return {} if trust.is_trusted(workspace.root, found, TOPIC) else found


def _is_about_firing(grader: dict[str, Any]) -> bool:
    """Whether it checks the Skill tool. A skill's text is put straight into the prompt, so none fires."""
    calls = (grader, grader.get("before"), grader.get("after"))
    tools = (call.get("tool") if isinstance(call, dict) else call for call in calls)
    return grader["type"] in ("tool_used", "tool_order") and "Skill" in tools


def _runnable(workspace: Workspace, folder: Path, tell: Callable[[str], object]) -> Case:
    case = read_case(workspace, folder)
    graders = [grader for grader in case.graders if not _is_about_firing(grader)]
    if not graders:
        raise FileError(folder, "it checks only whether a skill fires, which Cockpit cannot measure")
    if len(graders) < len(case.graders):
        tell(f"{case.name}: its check that a skill fires is left out, since the skill is always given.")
    tools = (case.settings.get("allowed_tools", ()), workspace.config.evals_tools)
    if all("Bash" in str(some) for some in tools) and (lack := missing_sandbox()):
        raise FileError(folder, f"it runs shell commands, which need a sandbox: {lack}")
    return case._replace(graders=graders)


def trusted_cases(workspace: Workspace, suite: str, tell: Callable[[str], object] = str) -> list[Case]:
    """The suite's cases. One that cannot be run is left out, and `tell` hears why."""
    cases, faults = [], []
    for folder in case_folders(workspace, suite):
        try:
            cases.append(_runnable(workspace, folder, tell))
        except FileError as error:
            faults.append(error)
            tell(f"The case {folder.name} is left out. {error}")
    if faults and not cases:
        raise faults[0]
    if not cases:
        where = workspace.relative(folder_of(workspace, suite))
        raise CockpitError(f"There is no case in {where}. `cockpit evals add` makes one from an exchange.")
    if untrusted_cases(workspace):
        raise CockpitError("The eval cases are new or have changed. Read them, and run `cockpit trust`.")
    return cases


def name_for(text: str) -> str:
    return "-".join(re.findall(r"[a-z\d]+", text.lower())[:4])[:40] or "case"


def case_files(workspace: Workspace, suite: str, prompt: str, expected: str) -> dict[Path, str]:
    prompt, expected = mask(prompt), mask(expected)
    folder = folder_of(workspace, suite) / f"{name_for(prompt)}-{digest_of([prompt, expected])[:4]}"
    return {
        folder / "graders/expected.md": f"---\ntype: llm\n---\n\n{expected}\n",
        folder / "prompt.md": f"---\nmax_turns: 10\n---\n\n{prompt}\n",
    }


def write_new(workspace: Workspace, files: Mapping[Path, str], *, by_user: bool) -> None:
    """Write files without replacing any. Cases that the user writes this way need no trust, if the others had
    it.
    """
    was_trusted = by_user and not untrusted_cases(workspace)
    encoded = {path: text.encode(errors="replace") for path, text in files.items()}
    for path in (path for path in files if path.exists() and read_document(path).to_bytes() != encoded[path]):
        raise FileError(path, "it exists already")
    for path, data in encoded.items():
        create(path, data)
    if was_trusted:
        trust.accept(workspace.root, editions(workspace), TOPIC)


def add_case(workspace: Workspace, session: str, prompt: str, expected: str, *, by_user: bool) -> str:
    """Write a case for a session, and return its folder."""
    files = case_files(workspace, f"sessions/{session}", prompt, expected)
    write_new(workspace, files, by_user=by_user)
    return workspace.relative([*files][-1].parent)
