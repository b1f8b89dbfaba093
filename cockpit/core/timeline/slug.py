"""The name that gstack gives a project's folder, and the names it may have given it before."""

import os
import re
from pathlib import Path

from cockpit.base.files.errors import FileError
from cockpit.base.files.paths import listing
from cockpit.base.files.text import read_document
from cockpit.base.workspace.git import origin
from cockpit.core.timeline.fields import name_safe

_MARKERS = (".git", ".project.yaml", "package.json", "pyproject.toml", "Cargo.toml", "Gemfile", "go.mod")


def gstack_root() -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get("GSTACK_HOME") or "~/.gstack")))


def as_slug(text: str) -> str:
    """Empty when nothing is left that can name a folder."""
    slug = name_safe(text)
    return slug if slug.strip(".") else ""


def remote_slug(url: str) -> str:
    parts = [part for part in re.split(r"[/:\\]", url.rstrip("/").removesuffix(".git")) if part]
    return "" if {".", ".."} & set(parts[-2:]) else as_slug("-".join(parts[-2:]))


def _cached(folder: Path) -> str:
    # On Windows gstack runs in Git Bash, which spells C:\ as /c/.
    spelled = re.sub(r"^([A-Za-z]):", lambda drive: f"/{drive[1].lower()}", folder.as_posix())
    try:
        return as_slug(read_document(gstack_root() / "slug-cache" / spelled.replace("/", "_")).text)
    except FileError:
        return ""


def _project_folder(outermost_first: list[Path]) -> Path:
    for folder in outermost_first:
        if any(os.path.exists(folder / name) for name in _MARKERS):
            return folder
    for folder in outermost_first:
        if any(re.fullmatch(r"(README|LICENSE)(\.\w+)?", name) for name in listing(folder)):
            return folder
    return outermost_first[-1]


def slugs(folder: Path) -> list[str]:
    """The slug that gstack uses today, then those under which older versions filed the same project."""
    if pinned := as_slug(os.environ.get("GSTACK_PROJECT_SLUG", "")):
        return [pinned]
    chain = [step for step in (*reversed(folder.parents), folder) if step.name] or [folder]
    remotes = {step: remote_slug(origin(step)) for step in chain if os.path.exists(step / ".git")}
    project = _project_folder(chain)
    stale = chain[chain.index(project) + 1 :]
    owner = next((step for step, slug in remotes.items() if slug), None)
    if owner:
        stale += [step for step in remotes if step in owner.parents]
    cached = _cached(folder)
    names = [
        "" if cached in (as_slug(step.name) for step in stale) else cached,
        remotes[owner] if owner else as_slug(project.name),
        *remotes.values(),
        cached,
        as_slug(folder.name),
    ]
    if not any(names[:2]):
        names.insert(0, as_slug(folder.name) or "unknown")
    return list(dict.fromkeys(filter(None, names)))
