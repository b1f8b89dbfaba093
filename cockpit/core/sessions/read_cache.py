"""Session files as they were last read, so that a command or a hook need not take them all apart again."""

import os
import time
from pathlib import Path
from weakref import WeakValueDictionary

import msgspec

from cockpit.base.files.cache import CacheFile, has_settled
from cockpit.base.files.folders import key_for
from cockpit.base.files.paths import Stamp, stamp
from cockpit.core.sessions.records import Session

_WORTH_SAVING = 100_000
_Stored = dict[str, tuple[Stamp, msgspec.Raw]]
_decode = msgspec.msgpack.Decoder(Session, dec_hook=lambda _, name: Path(name)).decode
_in_use = WeakValueDictionary[tuple[str, Stamp | None, str], Session]()
"""The app has a survey for each page, and they hold one copy of a session between them."""


def _circumstances() -> str:
    """What a reading depends on besides the file: the time zone, and this release."""
    return f"{time.tzname} {time.timezone} {time.altzone} {stamp(Path(__file__).with_name('reader.py'))}"


class ReadCache:
    def __init__(self, root: Path) -> None:
        self._circumstances = _circumstances()
        self._file = CacheFile(f"sessions/{key_for(root)}", _Stored, self._circumstances)
        self._stored: _Stored | None = None
        self._fresh: dict[str, tuple[Stamp, Session]] = {}

    def _load(self) -> _Stored:
        return self._file.load() or {}

    def read(self, path: Path) -> Session:
        name, now = str(path), stamp(path)
        key = name, now, self._circumstances
        if session := _in_use.get(key):
            return session
        self._stored = self._load() if self._stored is None else self._stored
        if name in self._stored and self._stored[name][0] == now:
            return _in_use.setdefault(key, _decode(self._stored[name][1]))
        from cockpit.core.sessions.reader import read_session

        session = read_session(path)
        # A problem, such as a date in the future, can pass while the file stays as it is.
        if now and not session.problems and has_settled(session.modified, time.time()) and name.isprintable():
            self._fresh[name], _in_use[key] = (now, session), session
        return session

    def save(self) -> None:
        """Store the cache, once all that is wanted has been read."""
        if sum(now[1] for now, _ in self._fresh.values()) > _WORTH_SAVING:
            stored = self._load() if self._stored is None else self._stored
            kept = {name: entry for name, entry in stored.items() if os.path.exists(name)}
            self._file.save(kept | self._fresh)
            self._fresh = {}
        self._stored = None
