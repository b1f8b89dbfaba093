"""Sign-in links, and the devices that have used one. Only hashes of their secrets are stored."""

import contextlib
import hashlib
import secrets
import time
from pathlib import Path
from typing import NamedTuple, NotRequired, TypedDict

from cockpit.base.files import phrases, state_file
from cockpit.base.files.dates import DAY
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.folders import state_folder
from cockpit.base.files.state_records import Time

LINK_LASTS = 300
DEVICE_LASTS = 90 * DAY
_USE_NOTED_EVERY = 60
_KINDS = ("iPhone", "iPad", "Android", "Windows", "Macintosh", "Linux", "Firefox", "Chrome", "Safari")


class Device(TypedDict):
    id: str
    name: str
    since: Time
    key: NotRequired[str]
    used: NotRequired[Time]


class Pass(NamedTuple):
    """A device needs both halves, since its cookie also goes to every other port of the same host."""

    cookie: str
    key: str
    """The page's script holds this, in storage that no other port can read."""


class _Stored(TypedDict, total=False):
    address: str
    """That of the server which started last."""
    links: dict[str, Time]
    devices: dict[str, Device]


def _path() -> Path:
    return Path(state_folder(), "web-devices.json")


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def new_link(address: str = "") -> str:
    secret, now = secrets.token_urlsafe(24), time.time()
    with state_file.edit(_path(), _Stored) as stored:
        stored["address"] = address or stored.get("address", "")
        if not stored["address"]:
            raise CockpitError("Start `cockpit web` first.")
        links = {key: until for key, until in stored.get("links", {}).items() if until > now}
        stored["links"] = links | {_hashed(secret): now + LINK_LASTS}
    return f"{stored['address']}/sign-in/{secret}"


def sign_in(link: str, browser: str) -> Pass | None:
    """The pass for the device that opened the link, which is then spent."""
    if _hashed(link) not in state_file.load(_path(), _Stored).get("links", {}):
        return None
    given, now = Pass(secrets.token_urlsafe(32), secrets.token_urlsafe(32)), time.time()
    name = " ".join(
        [kind for kind in _KINDS if kind in browser][:1] + [k for k in _KINDS[6:] if k in browser][:1]
    )
    with state_file.edit(_path(), _Stored) as stored:
        if stored.get("links", {}).pop(_hashed(link), 0) < now:
            return None
        name = name or phrases.as_typed(browser)[:40] or "A device"
        stored.setdefault("devices", {})[_hashed(given.cookie)] = Device(
            id=secrets.token_hex(3), name=name, since=now, key=_hashed(given.key)
        )
    return given


def _current() -> dict[str, Device]:
    devices = state_file.load(_path(), _Stored).get("devices", {})
    return {key: device for key, device in devices.items() if time.time() - device["since"] < DEVICE_LASTS}


def knows_cookie(cookie: str) -> bool:
    return _hashed(cookie) in _current()


def is_signed_in(given: Pass) -> bool:
    device = _current().get(_hashed(given.cookie))
    return device is not None and device.get("key") == _hashed(given.key)


def id_of(given: Pass) -> str:
    device = _current().get(_hashed(given.cookie))
    return device["id"] if device else ""


def last_use(device: Device) -> float:
    return device.get("used", device["since"])


def note_use(given: Pass) -> None:
    """Note that a device is in use, to the minute. A disk that refuses this must not lock the user out."""
    now, device = time.time(), _current().get(_hashed(given.cookie))
    if device and now - last_use(device) >= _USE_NOTED_EVERY:
        with contextlib.suppress(CockpitError), state_file.edit(_path(), _Stored) as stored:
            if device := stored.get("devices", {}).get(_hashed(given.cookie)):
                device["used"] = now


def signed_in() -> list[Device]:
    return list(_current().values())


def sign_out(device: str | None) -> int:
    """With None, every device, and any link that is still unused. Returns how many."""
    with state_file.edit(_path(), _Stored) as stored:
        devices = stored.get("devices", {})
        stored["devices"] = {key: one for key, one in devices.items() if device not in (None, one["id"])}
        if device is None:
            stored["links"] = {}
        elif stored["devices"] == devices:
            raise CockpitError(f"No device {device} is signed in. `cockpit web devices` lists them.")
    return len(devices) - len(stored["devices"])
