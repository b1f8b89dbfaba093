"""Where Cockpit keeps its own files. Hooks import this, so it stays free of pathlib and platformdirs."""

import os
import sys


def _folder(kind: str, xdg: str, linux: str, mac: str, windows: str) -> str:
    if home := os.environ.get("COCKPIT_HOME"):
        return os.path.abspath(os.path.join(home, kind))
    user = os.path.expanduser("~")
    if sys.platform == "win32":
        base = os.environ.get(windows) or os.path.join(user, "AppData", "Local")
        return os.path.normpath(os.path.join(base, "session-cockpit", kind))
    if sys.platform == "darwin":
        return os.path.normpath(os.path.join(user, "Library", mac, "session-cockpit", kind))
    return os.path.join(os.environ.get(xdg) or os.path.join(user, linux), "session-cockpit")


def config_folder() -> str:
    return _folder("", "XDG_CONFIG_HOME", ".config", "Application Support", "APPDATA")


def state_folder() -> str:
    return _folder("state", "XDG_STATE_HOME", ".local/state", "Application Support", "LOCALAPPDATA")


def cache_folder() -> str:
    return _folder("cache", "XDG_CACHE_HOME", ".cache", "Caches", "LOCALAPPDATA")


def key_for(path: str | os.PathLike[str]) -> str:
    """A short, readable file name that stands for `path`, however the path is spelled."""
    real = os.path.normcase(os.path.realpath(path))
    digest = 0xCBF29CE484222325  # FNV-1a: importing hashlib would cost a hook more than its work does
    for byte in os.fsencode(real):
        digest = ((digest ^ byte) * 0x100000001B3) & 0xFFFFFFFFFFFFFFFF
    name = "".join(c if c.isascii() and c.isalnum() else "-" for c in os.path.basename(real))
    return f"{name[:32]}-{digest:016x}"


def drafts_folder() -> str:
    """Where a skill writes a bank entry, and where one that could not be stored is kept."""
    return os.path.join(state_folder(), "drafts")


def hook_log() -> str:
    return os.path.join(state_folder(), "hook-failures.jsonl")


def app_log() -> str:
    return os.path.join(state_folder(), "app-failures.log")
