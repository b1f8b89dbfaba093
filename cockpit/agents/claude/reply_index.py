"""Each transcript's token totals, kept in one small cache and read again only when it changes."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import msgspec

from cockpit.agents.claude.replies import Replies, Reply, Tokens
from cockpit.base.files.cache import read_cache, write_cache
from cockpit.base.files.folders import cache_folder
from cockpit.base.files.paths import Stamp, stamp

QUARTER_HOUR = 900
"""Every time zone's day starts on one of these."""
_WORTH_PROCESSES = 100_000_000


class Rollup(msgspec.Struct, array_like=True, gc=False):
    stamp: Stamp | None
    own: str
    """The ids of the replies that `quarters` adds up, with spaces between."""
    copied: str
    quarters: dict[int, Tokens]


def by_quarter(replies: Iterable[Reply]) -> dict[int, Tokens]:
    groups: dict[int, list[Reply]] = {}
    for reply in replies:
        groups.setdefault(int(reply.ts // QUARTER_HOUR), []).append(reply)
    return {quarter: Tokens.sum(group) for quarter, group in groups.items()}


def _roll_up(path: str) -> Rollup:
    before, replies = stamp(path), Replies.of(Path(path)).by_id
    own = {key: reply for key, reply in replies.items() if not reply.copied}
    return Rollup(before, " ".join(own), " ".join(replies.keys() - own.keys()), by_quarter(own.values()))


def _in_parallel(paths: list[str]) -> Iterator[Rollup]:
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        yield from pool.map(_roll_up, paths, chunksize=4)


def read_rollups(paths: list[str], progress: Callable[[int, int], None] | None = None) -> dict[str, Rollup]:
    """`progress` hears the bytes read so far and the bytes to read."""
    cache = os.path.join(cache_folder(), f"rollups-of-{Replies.KIND}")
    try:
        known = msgspec.msgpack.decode(read_cache(cache), type=dict[str, Rollup])
    except (msgspec.MsgspecError, UnicodeDecodeError):
        known = {}
    behind: dict[str, int] = {}
    for path in paths:
        now, old = stamp(path), known[path].stamp if path in known else None
        if now != old or path not in known:
            behind[path] = abs((now[1] if now else 0) - (old[1] if old else 0))
    total, done = sum(behind.values()), 0
    # Forking is unsafe once there are threads, as in the app.
    parallel = total > _WORTH_PROCESSES and threading.active_count() == 1 and (os.cpu_count() or 1) > 1
    largest_first = sorted(behind, key=lambda path: -behind[path])
    fresh = _in_parallel(largest_first) if parallel else map(_roll_up, largest_first)
    for path, known[path] in zip(largest_first, fresh, strict=True):
        done += behind[path]
        if progress:
            progress(done, total)
    wanted = {path: known[path] for path in paths}
    if behind:
        kept = {path: rollup for path, rollup in known.items() if path in wanted or os.path.exists(path)}
        with contextlib.suppress(UnicodeEncodeError):
            write_cache(cache, msgspec.msgpack.encode(kept))
    return wanted
