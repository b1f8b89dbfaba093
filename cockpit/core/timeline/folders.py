"""Where a project's timeline, learnings, checkpoints, plans and reviews are kept."""

import os
from functools import cached_property
from pathlib import Path

from cockpit.agents.claude.user_setup import merged_settings
from cockpit.base.files.folders import key_for
from cockpit.base.files.paths import is_inside, listing
from cockpit.base.workspace.checkouts import in_main_checkout
from cockpit.base.workspace.git import current_branch
from cockpit.base.workspace.gstack import gstack_roots
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.timeline.slug import as_slug, slugs
from cockpit.core.timeline.slug_owners import own_slugs


class TimelineFolders:
    """New records go to the first folder; all of them are read."""

    def __init__(self, workspace: Workspace, cwd: str | None = None) -> None:
        self.workspace = workspace
        here = Path(os.path.realpath(cwd or os.getcwd()))
        self.here = here if is_inside(in_main_checkout(str(here)), workspace.root) else workspace.root
        """A worktree has a branch of its own."""

    @cached_property
    def branch(self) -> str:
        return current_branch(self.here)

    @cached_property
    def slugs(self) -> list[str]:
        """There are none if the settings name a folder, or if gstack's names are other workspaces'."""
        config = self.workspace.config
        if config.timeline_folder:
            return []
        name = "GSTACK_PROJECT_SLUG"
        if pinned := as_slug(config.slug) or as_slug(os.environ.get(name, "")):
            return [pinned]
        # A name in Claude Code's settings reaches the hooks as that variable, but not the app.
        pinned = as_slug(str(merged_settings(self.workspace)["env"].get(name, "")))
        usual = slugs(self.workspace.root, self.roots[0])
        in_use = [slug for slug in usual if self._existing([slug]) or (slug == usual[0] and self._has_gstack)]
        own = own_slugs(self.workspace, usual, in_use)
        return [pinned, *own] if pinned else own

    @cached_property
    def roots(self) -> list[Path]:
        return gstack_roots(self.workspace.claude_folders)

    @property
    def _has_gstack(self) -> bool:
        root = self.roots[0]
        # A ~/.gstack with nothing but projects in it was made by Cockpit, and not by gstack.
        if root != Path.home() / ".gstack" or (root.is_dir() and listing(root) != ["projects"]):
            return True
        return any((folder / "skills/gstack").exists() for folder in self.workspace.claude_folders)

    @property
    def home(self) -> Path:
        if named := self.workspace.config.timeline_folder:
            return self.workspace.path(named)
        if self.slugs and (self._has_gstack or self._existing(self.slugs)):
            return self.roots[0] / "projects" / self.slugs[0]
        return self._own

    @property
    def _own(self) -> Path:
        return (self.workspace.private or self.workspace.state) / "timeline"

    def _existing(self, names: list[str]) -> list[Path]:
        return list(
            filter(os.path.isdir, (root / "projects" / name for root in self.roots for name in names))
        )

    @property
    def folders(self) -> list[Path]:
        found: dict[str, Path] = {}
        for folder in (self.home, *self._existing(self.slugs), *filter(os.path.isdir, [self._own])):
            found.setdefault(key_for(folder), folder)
        return list(found.values())

    def files(self, name: str) -> list[Path]:
        return [folder / name for folder in self.folders]
