"""Notes to test the memory on."""

import os
import shutil
from pathlib import Path

import pytest

from cockpit.features.memory.places import auto_memory
from support.shared import DATA

MODEL = Path(os.environ.get("COCKPIT_TEST_MODEL") or "absent").resolve()
needs_model = pytest.mark.skipif(
    not MODEL.is_dir(), reason="COCKPIT_TEST_MODEL does not name a folder with all-MiniLM-L6-v2"
)


def fact(description, body="", name="", kind="project"):
    named = f"name: {name}\n" if name else ""
    return f"---\n{named}description: {description}\nmetadata:\n  type: {kind}\n---\n\n{body}\n"


def own(project, name, text):
    """Write into Claude Code's own memory folder."""
    return project.write(auto_memory(project.workspace) / name, text)


def findings(project, code=1):
    found = project.json("memory", "lint", code=code)["findings"]
    return sorted((f["kind"], f["path"].rpartition("/")[2], f["line"]) for f in found)


def lay_out(project, sample):
    """Put a sample repository's files where they were in that repository."""
    (source,) = (
        path for kind in ("memory", "rules", "claude-md") for path in DATA.glob(f"{kind}/*+{sample}")
    )
    for path in filter(Path.is_file, source.rglob("*")):
        name = path.relative_to(source).as_posix().replace("dot-claude", ".claude").removesuffix(".txt")
        name = name.replace("context/", "memory/").replace("fixtures/bom/", "memory/")
        shutil.copyfile(path, project.write(name, ""))
