"""This module recognises a workspace wherever it is, and tells it from a copy and from its successor.

A rename keeps a folder's inode and birth time. A move to another disk keeps only the token, which is a file
in the git folder. A copy has the token too, so the token counts only once the original is known to be gone.
Every hook imports this module, so it uses only `os`.
"""

import os

from cockpit.base.files.folders import key_for, state_folder
from cockpit.base.system.birth import birth_time
from cockpit.base.workspace.checkouts import shared_folder, small_file, top_of
from cockpit.base.workspace.identity_file import Identities, Identity, identities, state_under

TOKEN_FILE = "cockpit-id"
_OLD_MARKER = "cockpit-notes"
"""Release 8f17957 wrote the root's path into this file when it made the notes private."""
_CLOCK_SLACK = 5


class Sighting:
    """A sighting is what a folder shows of its identity at this moment."""

    def __init__(self, root: str) -> None:
        self.root, top = root, top_of(root)
        self.git = shared_folder(top) if top else ""
        self.part = root[len(top) :] if top else ""
        self.token = small_file(self.git, TOKEN_FILE) if top else ""
        self.inode = _inode(root)

    @property
    def born(self) -> float:
        return birth_time(self.root) if self.inode else 0

    @property
    def folder(self) -> str:
        return f"{self.inode} {self.born:.6f}"

    def is_at_home(self, identity: Identity) -> bool:
        """This tells whether the folder is that workspace, in the place where it was seen last."""
        if os.path.normcase(identity["root"]) != os.path.normcase(self.root):
            return False
        if self.token and self.token == identity["token"]:
            return any(one.startswith(f"{self.inode} ") for one in identity["folders"][-1:])
        return not identity["token"] and self.folder in identity["folders"]

    def has_folder_of(self, identity: Identity) -> bool:
        """An inode is soon given out again, so it proves nothing without a token or a birth time."""
        if not any(one.startswith(f"{self.inode} ") for one in identity["folders"]):
            return False
        if identity["token"]:
            return self.token == identity["token"] and self.folder in identity["folders"]
        return bool(self.born) and self.folder in identity["folders"]


def _inode(path: str) -> int:
    try:
        return os.stat(path).st_ino
    except (OSError, ValueError):
        return 0


def is_at_home(identity: Identity) -> bool:
    return Sighting(identity["root"]).is_at_home(identity)


def find_nearby(identity: Identity, *others: str) -> str:
    """This looks for a renamed workspace beside its last place and beside `others`. It may find nothing."""
    inodes = {one.partition(" ")[0] for one in identity["folders"]}
    for parent in {os.path.dirname(folder) for folder in (identity["root"], *others)}:
        try:
            paths = [entry.path for entry in os.scandir(parent) if entry.is_dir(follow_symlinks=False)]
        except (OSError, ValueError):
            continue
        for path in paths:
            if str(_inode(path)) in inodes and Sighting(path).has_folder_of(identity):
                return path
    return ""


def family_of(token: str) -> str:
    """A token is a key, a part of its own, and this last part, which all copies of the repository share."""
    return token.rpartition(" ")[2]


def token_link(key: str) -> str:
    """This names a hard link to the workspace's token, which exists where both lie on one file system."""
    return os.path.join(state_folder(), "tokens", key)


def still_exists(key: str) -> bool | None:
    """The count of links tells whether the original is anywhere on the disk. With no link, it is unknown."""
    try:
        token, folder = os.stat(token_link(key)), os.path.dirname(token_link(key))
        # Several workspaces in one repository share its token.
        links = [os.stat(os.path.join(folder, name)) for name in os.listdir(folder)]
    except OSError:
        return None
    return token.st_nlink > sum(os.path.samestat(token, link) for link in links)


def _stands_in_for(here: Sighting, key: str, identity: Identity) -> bool:
    """This tells whether another folder is the workspace all the same, as after a restore from a backup."""
    is_in_place = identity["root"] == here.root
    if not identity["token"]:
        return is_in_place and here.git == identity["git"]
    if (here.token, here.part) != (identity["token"], identity["part"]):
        return False
    if is_in_place:
        return not still_exists(key)
    # Each use of the original touches its token, so an old backup's is older.
    is_fresh = os.path.getmtime(os.path.join(here.git, TOKEN_FILE)) > identity["seen"] - _CLOCK_SLACK
    return is_fresh and still_exists(key) is False


def recognise(here: Sighting, known: Identities) -> str:
    """This gives the key of the identity that the folder has, or "" if it is new."""
    ranked = sorted(known, key=lambda key: (not known[key]["token"], -known[key]["seen"]))
    for key in ranked:
        if here.is_at_home(known[key]):
            return key
    for key in ranked:
        # A snapshot has its original's inode. An original takes back what its copy took while it was away.
        if here.has_folder_of(known[key]) and (
            here.folder != known[key]["folders"][-1] or not is_at_home(known[key])
        ):
            return key
    for key in ranked:
        identity = known[key]
        if _stands_in_for(here, key, identity) and not (
            is_at_home(identity) or find_nearby(identity, here.root)
        ):
            return key
    return ""


def former_root(here: Sighting) -> str:
    """This gives the path under which release 8f17957 kept the private notes of a repository that moved."""
    former = small_file(here.git, _OLD_MARKER) if here.git and not here.part else ""
    if not os.path.isabs(former) or "\0" in former:
        return ""
    return "" if small_file(shared_folder(former), _OLD_MARKER) == former else former


def new_key(here: Sighting, known: Identities) -> str:
    """Earlier releases kept state under a key made from the path, so a new identity takes that key over."""
    usual, is_repository = key_for(here.root), bool(here.git and not here.part)
    if is_repository:
        former = former_root(here)
        # The token opens with its first key, for the day when the file of identities is lost.
        for key in (former and key_for(former), os.path.basename(here.token.partition(" ")[0])):
            if key.strip(".") and key not in known and os.path.isdir(state_under(key)):
                return key
    has_notes = os.path.isdir(os.path.join(state_under(usual), "notes"))
    are_anothers = is_repository and has_notes and not small_file(here.git, _OLD_MARKER)
    if usual not in known and not are_anothers:
        return usual
    number = 2
    while f"{usual}-{number}" in known or os.path.isdir(state_under(f"{usual}-{number}/notes")):
        number += 1
    return f"{usual}-{number}"


def key_of(root: str | os.PathLike[str]) -> str:
    """This gives the key that the workspace has, or will get when it is first opened. It writes nothing."""
    here, known = Sighting(os.path.realpath(root)), identities()
    return recognise(here, known) or new_key(here, known)
