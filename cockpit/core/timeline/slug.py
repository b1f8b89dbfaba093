"""The name that gstack gives a project's folder, and the names it may have given it before."""

import contextlib
import os
import re
from pathlib import Path

from cockpit.base.files.errors import FileError
from cockpit.base.files.paths import listing
from cockpit.base.files.text import read_document
from cockpit.base.workspace.git import common_folder, origin, top_folder
from cockpit.base.workspace.gstack import VERSIONED
from cockpit.core.timeline.fields import name_safe

_MARKERS = (".git", ".project.yaml", "package.json", "pyproject.toml", "Cargo.toml", "Gemfile", "go.mod")


def as_slug(text: str) -> str:
    """The text as a folder's name, or "" if nothing is left that can name one."""
    slug = name_safe(text)
    return slug if slug.strip(".") else ""


def remote_slug(url: str) -> str:
    parts = [part for part in re.split(r"[/:\\]", url.rstrip("/").removesuffix(".git")) if part]
    return "" if {".", ".."} & set(parts[-2:]) else as_slug("-".join(parts[-2:]))


def long_remote_slug(url: str) -> str:
    """Newer versions add a digest for a remote with three or more parts, such as a GitLab subgroup's."""
    found = re.fullmatch(
        r"(?!file:)[\w+.-]+://(?:[^/]*@)?([^/:]+)[^/]*(.*)|(?:[^/:]*@)?([^/:]{2,}):(?!//)(.*)", url
    )
    if not found:
        return ""
    host, path = (found[1] or found[3]).lower(), found[2] or found[4] or ""
    parts = [part for part in path.rstrip("/").removesuffix(".git").split("/") if part]
    if host in ("ssh.dev.azure.com", "vs-ssh.visualstudio.com"):
        host, parts = "dev.azure.com", parts[parts[:1] == ["v3"] :]
    elif host.endswith(".visualstudio.com"):
        host, parts = "dev.azure.com", [host.partition(".")[0], *parts[parts[:1] == ["DefaultCollection"] :]]
    if host == "dev.azure.com":
        parts = [part for part in parts if part != "_git"]
    elif parts[2:] and parts[0] == "scm":
        del parts[0]
    if len(parts) < 3:
        return ""
    from hashlib import sha256

    return as_slug("-".join([*parts[-2:], sha256("/".join([host, *parts]).encode()).hexdigest()[:16]]))


def _cached(folder: Path, root: Path) -> str:
    """gstack files the slug under the repository; older versions filed it under the folder."""
    common = common_folder(folder)
    keys = [common] if common else []
    if common and common.name == ".git":
        keys.append(common.parent)
    for key in (*keys, folder):
        # On Windows gstack runs in Git Bash, which spells C:\ as /c/.
        spelled = re.sub(r"^([A-Za-z]):", lambda drive: f"/{drive[1].lower()}", key.as_posix())
        with contextlib.suppress(FileError):
            text = read_document(root / "slug-cache" / spelled.replace("/", "_")).text
            return as_slug(text.removeprefix(VERSIONED))
    return ""


def marked_slug(folder: Path) -> str:
    """An empty `.gstack-project` makes a repository, or a plain folder above some, a project of its own."""
    for step in (folder, *folder.parents):
        if step == Path.home():
            break
        marker = step / ".gstack-project"
        if os.path.isfile(marker) and not marker.is_symlink() and top_folder(step) in (step, None):
            url = origin(step)
            return long_remote_slug(url) or remote_slug(url) or as_slug(step.name)
    return ""


def _project_folder(outermost_first: list[Path]) -> Path:
    for folder in outermost_first:
        if any(os.path.exists(folder / name) for name in _MARKERS):
            return folder
    for folder in outermost_first:
        if any(re.fullmatch(r"(README|LICENSE)(\.\w+)?", name) for name in listing(folder)):
            return folder
    return outermost_first[-1]


def slugs(folder: Path, root: Path) -> list[str]:
    """The slug that gstack uses today, then those under which older versions filed the same project."""
    chain = [step for step in (*reversed(folder.parents), folder) if step.name] or [folder]
    urls = {step: origin(step) for step in chain if os.path.exists(step / ".git")}
    remotes = {step: remote_slug(url) for step, url in urls.items()}
    project = _project_folder(chain)
    stale = chain[chain.index(project) + 1 :]
    owner = next((step for step, slug in remotes.items() if slug), None)
    if owner:
        stale += [step for step in remotes if step in owner.parents]
    cached, long = _cached(folder, root), long_remote_slug(urls[owner]) if owner else ""
    # Where only the short name's folder exists, the gstack that is installed still uses it.
    is_old = (
        owner and (root / "projects" / remotes[owner]).is_dir() and not (root / "projects" / long).is_dir()
    )
    best = [
        marked_slug(folder),
        "" if cached in (as_slug(step.name) for step in stale) else cached,
        "" if is_old else long,
        remotes[owner] if owner else as_slug(project.name),
    ]
    names = [*best, "" if any(best) else as_slug(folder.name) or "unknown"]
    names += [*remotes.values(), cached, as_slug(folder.name)]
    return list(dict.fromkeys(filter(None, names)))
