"""This module says when a thread's variables can be believed. Quick hooks import it.

Claude Code's background supervisor and Codex's shared server hand the variables of whatever started them
to every later thread, so a variable alone never decides where such a thread belongs.
"""

import os

from cockpit.agents.claims import read_claims
from cockpit.agents.claude.markers import own_variable, shares_variables
from cockpit.base.workspace.identity import is_at_home
from cockpit.base.workspace.identity_file import identities
from cockpit.base.workspace.root import is_workspace, root_around, root_named, state_of
from cockpit.core.sessions.binding_file import binding_path, load_binding


def root_for_thread(folder: str, thread: str) -> str:
    """This gives the root of the workspace of a thread that began in `folder`."""
    claimant = identities().get(read_claims().get(thread, ""))
    if claimant and is_at_home(claimant):
        return claimant["root"]
    own = root_around(folder)
    if not os.environ.get("COCKPIT_ROOT") or (named := root_named(os.environ["COCKPIT_ROOT"])) == own:
        return own
    if load_binding(binding_path(state_of(named), thread)).get("how") == "launch":
        return named
    is_users_choice = not shares_variables() and "COCKPIT_SESSION" not in os.environ
    return named if root_around(named) == own or (is_users_choice and not is_workspace(own)) else own


def launch_variable(name: str, root: str | os.PathLike[str]) -> str:
    """This gives one of a launch's variables, if it was meant for this thread and for that workspace."""
    meant_for = own_variable("COCKPIT_ROOT")
    return "" if meant_for and root_named(meant_for) != os.fspath(root) else own_variable(name)
