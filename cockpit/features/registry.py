"""The features, in the order in which the screens and the help show them. Name a new one's folder here."""

import importlib

from cockpit.features.record import Feature

_FOLDERS = (
    "board",
    "brief",
    "ask",
    "handoff",
    "changes",
    "memory",
    "calibration",
    "usage",
    "supervisor",
    "retro",
    "health",
    "audit",
    "reviews",
    "evals",
    "jobs",
    "full_bank",
    "setup",
)
FEATURES: list[Feature] = [
    importlib.import_module(f"cockpit.features.{name}.feature").FEATURE for name in _FOLDERS
]
