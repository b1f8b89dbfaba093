"""gstack names a project after its folder, or after the repository around it. This module keeps such a
name to one workspace, so that two clients never share a timeline."""

import contextlib
import os
from pathlib import Path

from cockpit.base.files import state_file
from cockpit.base.files.errors import FileError
from cockpit.base.files.folders import state_folder
from cockpit.base.workspace.git import origin, top_folder
from cockpit.base.workspace.identity_file import identities
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.timeline.slug import as_slug, long_remote_slug, marked_slug, remote_slug

_Owners = dict[str, str]
"""Each slug has the key of the workspace that used it first."""


def _path() -> str:
    return os.path.join(state_folder(), "slug-owners.json")


def _of_outer_repositories(root: Path) -> set[str]:
    top, names = top_folder(root), set[str]()
    while top and top != top.parent and (top := top_folder(top.parent)):
        url = origin(top)
        names |= {as_slug(top.name), remote_slug(url), long_remote_slug(url)}
    return names


def own_slugs(workspace: Workspace, slugs: list[str], in_use: list[str]) -> list[str]:
    """This keeps those of gstack's `slugs` that are the workspace's, and adds those it had before a move.

    It takes the free ones that are `in_use`. Clones share the slug of their remote, as they do in gstack.
    """
    root, owners = workspace.root, state_file.load(_path(), _Owners, lean=True)
    by_folder = {as_slug(folder.name) for folder in (root, *root.parents)}
    others = (one for key, one in identities().items() if key != workspace.key and not one["origin"])
    namesakes = {as_slug(os.path.basename(one["root"])) for one in others}
    outer, kept = _of_outer_repositories(root), []
    for slug in slugs:
        if slug in outer or slug in by_folder:
            if slug == marked_slug(root):
                kept.append(slug)
                continue
            is_free = slug not in owners and slug not in outer and (slug == slugs[0] or slug not in namesakes)
            if is_free and slug in in_use:
                with contextlib.suppress(FileError), state_file.edit(_path(), _Owners, lean=True) as owners:
                    owners.setdefault(slug, workspace.key)
            if owners.get(slug, workspace.key if is_free else "") != workspace.key:
                continue
        kept.append(slug)
    return list(dict.fromkeys([*kept, *(slug for slug in owners if owners[slug] == workspace.key)]))
