"""This module records where each workspace is, and answers whose a path was at a given time."""

import os
import time

from cockpit.base.files.atomic import remove, write_bytes
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.folders import key_for
from cockpit.base.files.path_names import is_inside, rebased
from cockpit.base.workspace import checkouts, relinking
from cockpit.base.workspace.identity import (
    TOKEN_FILE,
    Sighting,
    family_of,
    find_nearby,
    former_root,
    is_at_home,
    new_key,
    recognise,
    token_link,
)
from cockpit.base.workspace.identity_file import (
    Identities,
    Identity,
    Stay,
    edit_identities,
    identities,
    state_under,
)

_SEEN_EVERY = 3600


def settle(root: str, *, is_opened: bool = True) -> str:
    """This notes where the workspace is now, and returns its key. Only one that `is_opened` gets a token."""
    here, known = Sighting(root), identities()
    key = recognise(here, known)
    if key and _is_settled(here, known[key], is_opened):
        return key
    try:
        with edit_identities() as stored:
            here = Sighting(root)
            key = recognise(here, stored) or _add(here, stored)
            _arrive(here, key, stored, is_opened)
    except FileError:
        # Reports still work where the state cannot be written.
        return key or new_key(here, known)
    return key


def _folders(here: Sighting) -> list[str]:
    """This lists the root, and then the workspace's other folders that do not lie inside it."""
    others = checkouts.other_checkouts(here.root)
    return [here.root, *(folder for folder in others if not is_inside(folder, here.root))]


def _is_settled(here: Sighting, identity: Identity, is_opened: bool) -> bool:
    current = {stay["folder"] for stay in identity["stays"] if stay["until"] is None}
    if not here.is_at_home(identity) or current != set(_folders(here)):
        return False
    lacks_token = here.git and not identity["token"] and os.access(here.git, os.W_OK)
    return not is_opened or (not lacks_token and 0 <= time.time() - identity["seen"] < _SEEN_EVERY)


def _add(here: Sighting, known: Identities) -> str:
    key, former = new_key(here, known), former_root(here)
    known[key] = Identity(root=here.root, token="", part="", folders=[], git="", origin="", seen=0, stays=[])
    if former and key == key_for(former):
        known[key]["git"] = os.path.join(former, ".git")
        _begin_stay(known, key, former, is_root=True)
    return key


def _arrive(here: Sighting, key: str, known: Identities, is_opened: bool) -> None:
    identity, now = known[key], time.time()
    if here.git and identity["git"] not in ("", here.git):
        relinking.relink_outer_worktrees(here.git, identity["git"])
    folders = _folders(here)
    for stay in identity["stays"]:
        if stay["until"] is None and stay["folder"] not in folders:
            left_by = _moved_by(here.root, stay["folder"]) if stay["is_root"] else now
            stay["until"] = min(left_by, _arrival(stay["folder"], identity, known))
    for folder in folders:
        if not any(stay["folder"] == folder and stay["until"] is None for stay in identity["stays"]):
            _begin_stay(known, key, folder, is_root=folder == here.root)
    if here.git and is_opened:
        _mark(here, key, is_copy=_is_copy(here, key, known))
    seen_before = identity["folders"]
    if here.folder in seen_before:
        identity["folders"] = seen_before[: seen_before.index(here.folder) + 1]
    else:
        identity["folders"] = [*seen_before[-3:], here.folder]
    identity.update({"root": here.root, "token": here.token, "part": here.part, "git": here.git})
    identity["origin"] = checkouts.origin_of(here.git) if here.git else ""
    if is_opened or not identity["seen"]:
        identity["seen"] = now


def _is_copy(here: Sighting, key: str, known: Identities) -> bool:
    """A copy has the token of a repository that was known before it, until it is given one of its own."""
    shares_checkout = (
        one["part"] and (one["token"], one["git"]) == (here.token, here.git) for one in known.values()
    )
    if here.part or not here.token or any(shares_checkout):
        return False
    older = list(known)[: list(known).index(key)]
    return any(known[one]["token"] == here.token and not known[one]["part"] for one in older)


def _mark(here: Sighting, key: str, *, is_copy: bool) -> None:
    """A repository that cannot be written is known by its folder alone. The link may fail too."""
    path = os.path.join(here.git, TOKEN_FILE)
    try:
        if (is_copy or not here.token) and os.path.exists(os.path.join(here.git, "HEAD")):
            family = family_of(here.token) or os.urandom(8).hex()
            write_bytes(path, os.fsencode(f"{key} {os.urandom(8).hex()} {family}\n"))
        os.utime(path)
        checkouts.pin_home(checkouts.top_of(here.root))
        remove(token_link(key))
        os.makedirs(os.path.dirname(token_link(key)), exist_ok=True)
        os.link(path, token_link(key))
    except (OSError, FileError):
        pass
    here.token = checkouts.small_file(here.git, TOKEN_FILE)


def _moved_by(folder: str, former: str) -> float:
    """A rename changes a folder's change time, so this is no earlier than its move from the `former` path.

    It may have moved with a folder above it. Windows keeps no such time.
    """
    latest = 0.0
    try:
        while (
            os.name != "nt"
            and not (latest and is_inside(former, folder))
            and folder != os.path.dirname(folder)
        ):
            latest, folder = max(latest, os.stat(folder).st_ctime), os.path.dirname(folder)
    except (OSError, ValueError):
        return time.time()
    return min(latest, time.time()) if latest else time.time()


def _arrival(folder: str, earlier: Identity, known: Identities) -> float:
    """This estimates when the `earlier` workspace gave way to what is at that path now."""
    newcomer = Sighting(folder)
    for identity in known.values():
        if newcomer.has_folder_of(identity) and identity["root"] != folder:
            return _moved_by(folder, identity["root"])
    # The file system's clock may be a little behind the one by which the earlier workspace was seen.
    times = (newcomer.born, _moved_by(folder, folder))
    return next((ts for ts in times if ts > earlier["seen"] - 0.01), time.time())


def _begin_stay(known: Identities, key: str, folder: str, *, is_root: bool) -> None:
    """The first to be seen at a path has all its past. Each later one begins where the last one ended."""
    since = 0.0
    for identity in known.values():
        for stay in identity["stays"]:
            if stay["folder"] == folder:
                until = stay["until"] or _arrival(folder, identity, known)
                stay["until"], since = until, max(since, until)
    known[key]["stays"].append(Stay(folder=folder, is_root=is_root, since=since, until=None))


def add_past_stay(key: str, folder: str, *, is_root: bool) -> None:
    """This gives a workspace a path that it had left before Cockpit kept identities, unless that is taken."""
    with edit_identities() as known:
        if key in known and all(stay["folder"] != folder for one in known.values() for stay in one["stays"]):
            known[key]["stays"].insert(0, Stay(folder=folder, is_root=is_root, since=0, until=time.time()))


def holders(path: str, at: float) -> list[tuple[str, Stay]]:
    """This lists the workspaces around that path at that time, each by its key, the innermost first."""
    found = [
        (key, stay)
        for key, identity in identities().items()
        for stay in identity["stays"]
        if stay["since"] <= at < (stay["until"] or float("inf")) and is_inside(path, stay["folder"])
    ]
    return sorted(found, key=lambda pair: -len(pair[1]["folder"]))


def whereabouts(key: str) -> str:
    """This gives the workspace's root today, or "" if it has gone somewhere that Cockpit has not seen."""
    identity = identities().get(key)
    if identity is None:
        return ""
    if is_at_home(identity):
        return identity["root"]
    for root in (find_nearby(identity), identity["root"]):
        if os.path.isdir(root) and settle(root, is_opened=False) == key:
            return root
    return ""


def root_today(root: str, at: float) -> str:
    """This follows a root that was noted at that time. It gives "" if that is nowhere to be found."""
    for key, stay in holders(root, at):
        if stay["is_root"]:
            today = whereabouts(key)
            return today and rebased(root, stay["folder"], today)
    return root


def path_today(key: str, path: str) -> str:
    """This gives where one of the workspace's own paths is now, if its root has moved since."""
    identity = identities().get(key)
    if identity is None:
        return path
    roots = [
        stay["folder"] for stay in identity["stays"] if stay["is_root"] and is_inside(path, stay["folder"])
    ]
    former = max(roots, key=len, default=identity["root"])
    return path if former == identity["root"] else rebased(path, former, identity["root"])


def root_at(key: str, at: float) -> str:
    """This gives the path that the workspace had at that time, or "" if it has no identity yet."""
    stays = identities()[key]["stays"] if key in identities() else []
    ends = [(stay["until"] or float("inf"), stay["folder"]) for stay in stays if stay["is_root"]]
    return min((one for one in ends if one[0] > at), default=max(ends, default=(0, "")))[1]


def take_over(root: str, former: str) -> None:
    """The workspace at `root` becomes the one that was last seen at `former`, as after a fresh clone."""
    own = settle(root)
    gone = [
        (identity["seen"], key)
        for key, identity in identities().items()
        if identity["root"] == former and key != own
    ]
    if not gone:
        raise CockpitError(f"Cockpit knows no other workspace that was last at {former}.")
    key = max(gone)[1]
    if found := whereabouts(key):
        raise CockpitError(f"That workspace is still there, at {found}.")
    if any(names for _, _, names in os.walk(os.path.join(state_under(own), "notes", "sessions"))):
        raise CockpitError(f"This workspace has private sessions of its own, in {state_under(own)}.")
    with edit_identities() as known:
        known[key]["stays"] += known.pop(own)["stays"]
        known[key].update({"folders": [], "git": ""})
        _arrive(Sighting(root), key, known, is_opened=True)
