"""One model plans where a bank's content should go, and another reviews that plan."""

import os
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from cockpit.agents.llm.answers import JsonAnswer
from cockpit.agents.llm.caller import Caller
from cockpit.agents.llm.records import QUOTATION, ModelError, Request
from cockpit.agents.llm.routes import Route
from cockpit.base.files import phrases
from cockpit.base.files.paths import is_inside
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.remember.kinds import KINDS, OTHER_NAMES, kind_named
from cockpit.features.reviews.jury import LONGEST, Opinion, opinion_of

FILES = {"claude-md": "CLAUDE.md", "sop": "sops/*.md reference/sop*.md", "changelog": "CHANGELOG.md"}
MATRIX = {
    "progress": "",
    "decision": "decision fact note changelog",
    "canonical-update": "fact note rule claude-md",
    "sop-revision": "sop changelog",
    "config-change": "fact note rule claude-md changelog",
    "feature-shipped": "narrative changelog",
    "finding": "fact reference note narrative learning",
    "mistake": "pitfall rule",
    "guidance": "feedback user note rule preference",
    "follow-up": "pending",
}
NOTE_KINDS = {name: kind_named(name).what for name in (*KINDS, *OTHER_NAMES)}
"""Every kind of note is a destination. This says to the model what each is for."""
NOTE_KINDS["rule"] += '. Give the patterns of those files as "paths": ["src/**"]'
NOTE_KINDS["pitfall"] += ". Its text needs **Why:** and **How to apply:** lines, and may end with **Story:**"
EXISTING_NOTE = "note"
"""This destination adds to one of the memory's facts."""
_CANDIDATES = 100
_SYSTEM = f"""\
The quotation is a bank entry: the saved state of a workstream. It goes into the session's own file anyway. \
Classify it, and propose what else to write, only to destinations that its classes allow. \
Propose little: only what someone outside this workstream will need. \
Text is added to a file, and replaces nothing. \
Reply with JSON alone: {{"classes": ["…"], "writes": [{{"destination": "…", "path": "one of its files, \
if it lists any", "title": "one line", "text": "markdown", "why": "one sentence"}}]}}. {QUOTATION}"""


class Write(Struct):
    destination: str
    title: str
    text: str = ""
    path: str | None = None
    why: str = ""
    paths: list[str] | None = None
    """These patterns scope a rule."""


class Routing(Struct):
    classes: list[str]
    writes: list[Write] = []


@dataclass(frozen=True, slots=True)
class Matrix:
    classes: dict[str, list[str]]
    """These are the destinations that each class allows."""
    files: dict[str, list[str]]
    """These are the files that each destination of the config stands for, relative to the root."""

    @classmethod
    def read(cls, workspace: Workspace) -> "Matrix":
        config = workspace.config
        files = {name: _files(workspace, text) for name, text in {**FILES, **config.bank_files}.items()}
        facts = (path for path, entry in MemoryFiles(workspace).entries.items() if entry.layer == "fact")
        files.setdefault(EXISTING_NOTE, [workspace.relative(path) for path in facts])
        known = NOTE_KINDS.keys() | {name for name, paths in files.items() if paths}
        rows = {**MATRIX, **config.bank_matrix}.items()
        return cls(
            {name: [d for d in text.replace(",", " ").split() if d in known] for name, text in rows}, files
        )

    def objection(self, classes: list[str], write: Write) -> str:
        """Return why a proposed write may not be offered, or nothing if it may."""
        if not any(write.destination in self.classes.get(name, ()) for name in classes):
            return "the matrix does not allow that destination for these classes"
        if not write.title.strip():
            return "it has no title"
        if not self.is_note_kind(write) and self.file_of(write) is None:
            return f"{write.path} is not one of that destination's files"
        return ""

    def is_note_kind(self, write: Write) -> bool:
        """A destination that the config gives files to is those files, even if a kind has its name."""
        return write.destination in NOTE_KINDS and not self.files.get(write.destination)

    def file_of(self, write: Write) -> str | None:
        paths = self.files.get(write.destination, [])
        chosen = write.path or (paths[0] if len(paths) == 1 else None)
        return chosen if chosen in paths else None

    def text(self) -> str:
        classes = [
            f"- {name}: {', '.join(allowed) or 'nothing more'}" for name, allowed in self.classes.items()
        ]
        offered = {name for allowed in self.classes.values() for name in allowed}
        places = [f"- {name}: {words}" for name, words in NOTE_KINDS.items() if name in offered]
        places += [
            f"- {name}, with the files:\n{phrases.quotation(', '.join(p[:_CANDIDATES]))}"
            for name, p in self.files.items()
            if p
        ]
        return "\n".join(["## Classes", *classes, "", "## Destinations", *places])


def _files(workspace: Workspace, patterns: str) -> list[str]:
    """A plain name may be a new file. Nothing that leads out of the root counts, even by a link."""
    root, found = workspace.root, list[Path]()
    for pattern in patterns.split():
        if not Path(pattern).anchor:
            found += sorted(filter(Path.is_file, root.glob(pattern))) if "*" in pattern else [root / pattern]
    real = {path: os.path.realpath(path) for path in found}
    inside = [
        path for path in real if is_inside(real[path], root) and not is_inside(real[path], root / ".git")
    ]
    return [workspace.relative(path) for path in inside[:_CANDIDATES]]


def propose(caller: Caller, matrix: Matrix, entry: str) -> tuple[Routing, Route, list[str]]:
    """Return the plan, the model that made it, and a warning for each part of its reply that was dropped."""
    prompt = f"{matrix.text()}\n\n## The bank entry\n\n{phrases.quotation(entry, LONGEST // 2)}"
    routes = caller.routes("orchestrator")
    reply = caller.call(routes, Request(_SYSTEM, (prompt,)))
    answer = JsonAnswer(reply, "classes", "writes")
    routing = Routing(answer.items("classes", str), answer.items("writes", Write))
    return routing, next(route for route in routes if route.name == reply.model), answer.warnings()


def second_opinion(caller: Caller, planner: Route, entry: str, checklist: str) -> Opinion:
    """Return the opinion of the first reviewer that answers and is not the model that made the plan."""
    text = f"Where to record a bank entry.\n\nThe entry:\n{entry}\n\nThe proposed writes:\n{checklist}"
    reasons = []
    for name in caller.workspace.config.reviewers:
        try:
            others = [route for route in caller.routes(name) if not route.same_model(planner)]
        except ModelError as error:
            reasons.append(str(error))
            continue
        if others:
            opinion = opinion_of(caller, name, "decision", text, others)
            if opinion.error is None:
                return opinion
            reasons.append(opinion.error)
    why = " ".join(reasons) or f"review.reviewers names no model but {planner.name}, which made the plan."
    return Opinion("", None, None, None, 0, why)
