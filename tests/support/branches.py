"""A session that works on a branch in its own worktree."""

import os
import sys

import pytest

from support.repository import committed, working

shell_lines = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in programs are shell scripts")


def commit(project, tree, message="Work", **files):
    for name, text in files.items():
        path = tree / name.replace("_", ".")
        path.unlink() if text is None else path.write_text(text)
    project.git("-C", str(tree), "add", "--", *(name.replace("_", ".") for name in files))
    project.git("-C", str(tree), "commit", "-qm", message)


def on_a_branch(project, **files):
    """Session 32 has a finished thread, and a commit that adds guest.py. This gives worktree and thread."""
    committed(project, **files)
    tree = project.root.parent / "cart"
    project.git("worktree", "add", "-q", "-b", "worktree-cart", str(tree))
    thread = working(project, "32", tree)
    commit(project, tree, "Let guests pay", guest_py="guests = True\n")
    return tree, thread


def program(project, monkeypatch, name, script):
    path = project.home / "bin" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    monkeypatch.setenv("PATH", f"{path.parent}{os.pathsep}{os.environ['PATH']}")


def with_a_forge(project, monkeypatch):
    """Add a remote, and a `gh` that answers from `viewed` and keeps the description in `body`."""
    remote, viewed, body = (project.home / name for name in ("remote.git", "viewed", "body"))
    project.git("clone", "-q", "--bare", "--single-branch", ".", str(remote))
    project.git("remote", "add", "origin", str(remote))
    project.git("fetch", "-q")
    project.git("remote", "set-head", "origin", "main")
    url = "https://example.invalid/shop/pull/12"
    program(project, monkeypatch, "gh", f'[ "$2" = view ] && exec cat {viewed}; cat > {body}; echo {url}')
    return remote, viewed, body, url
