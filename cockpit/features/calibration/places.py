"""These are the places of calibration's files. Every prompt's hook imports this, so it uses only `os`."""

import os

from cockpit.base.files.folders import state_folder


def folder() -> str:
    """There is one folder for the user, not one for each workspace, since it is about the person."""
    return os.path.join(state_folder(), "calibration")


def store_path() -> str:
    return os.path.join(folder(), "store.sqlite")


def active_path() -> str:
    """This file exists while there may be something to deliver. Without it, the hook looks no further."""
    return os.path.join(folder(), "active")


def spool_folder() -> str:
    """Deliveries wait here for the store, so that a prompt never waits for its lock."""
    return os.path.join(folder(), "spool")
