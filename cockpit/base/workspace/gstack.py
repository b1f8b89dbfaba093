"""Where gstack keeps its state, which Cockpit's timeline shares."""

import os
from collections.abc import Sequence
from pathlib import Path

from cockpit.base.files.paths import listing

VERSIONED = "v2:"
"""What newer versions of gstack put before a project's name in their cache of names."""


def _roots_named() -> list[Path]:
    names = [os.environ.get(name) for name in ("GSTACK_STATE_ROOT", "GSTACK_HOME", "GSTACK_STATE_DIR")]
    return [Path(os.path.abspath(os.path.expanduser(name))) for name in names if name]


def gstack_roots(claude_folders: Sequence[Path]) -> list[Path]:
    """Where gstack keeps its state, and then where it or Cockpit may have kept some before."""
    data = [claude / "plugins" / "data" for claude in claude_folders]
    plugins = [folder / name for folder in data for name in listing(folder) if "gstack" in name.lower()]
    # Run as a plugin, older versions keep only checkpoints in the plugin's folder.
    whole = [plugin for plugin in plugins if (plugin / "slug-cache").is_dir()]
    usual = [] if os.environ.get("GSTACK_HOME") else [Path(os.path.expanduser("~/.gstack"))]
    return list(dict.fromkeys([*_roots_named(), *whole, *usual, *plugins]))
