"""This module owns the claims on threads that were filed in a workspace in which they did not begin."""

import os
from collections.abc import Iterable

from cockpit.base.files import state_file
from cockpit.base.files.folders import state_folder

Claims = dict[str, str]
"""Each thread has the key of the one workspace that has it."""


def _path() -> str:
    return os.path.join(state_folder(), "claims.json")


def read_claims() -> Claims:
    return state_file.load(_path(), Claims, lean=True)


def claim(threads: Iterable[str], key: str, *, force: bool = False) -> Claims:
    """The first claim on a thread holds, unless a later one has `force`. This returns all the claims."""
    with state_file.edit(_path(), Claims, lean=True) as claims:
        claims.update({thread: key for thread in threads if force or thread not in claims})
    return claims
