"""Naming a module without paying for its import until it is used."""

import importlib
from typing import Any


class _Later:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module(self._module), name)


def imported_later(module: str) -> Any:
    """A stand-in for the module. Import the real one under `TYPE_CHECKING`, so that mypy checks each use."""
    return _Later(module)
