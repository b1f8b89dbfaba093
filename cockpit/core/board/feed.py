"""A stream of boards that follows the files."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from cockpit.base.files.paths import stamp
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.board.records import Board
from cockpit.core.requests.listing import waiting_requests
from cockpit.core.sessions.folder import session_folders
from cockpit.core.sessions.vanishings import vanishings_path
from cockpit.core.triage.places import registry_paths

_SWEEP = 3.0
_AT_REST = 300
"""The seconds between builds while no thread is open, when no age needs to be right to the minute."""
_NAP = 0.1
_DOZE_AFTER = 5.0
_STEPS = {False: 20, True: 80}
"""How often the watcher looks for events, in milliseconds. That is most of what an idle app costs."""
_ADDED = 1
_SHARES = {"state": 0.01, "growth": 0.005}
"""The part of a core that following each kind of change may take."""
_SHORTEST, _LONGEST = 1.0, 5.0


class RefreshThrottle:
    """A change on its own shows at once. Only a run of them waits, and a note or an action never does."""

    def __init__(self, registries: Iterable[Path]) -> None:
        self._registries = set(map(str, registries))
        self._due = {"urgent": 0.0, "state": 0.0, "growth": 0.0}
        self.waiting: set[str] = set()

    def _kind(self, path: str) -> str:
        folder, name = os.path.split(path)
        # The app writes alerts.json itself, in answer to a board.
        if name.lower().endswith(".jsonl") or name == "alerts.json":
            return "growth"
        return "state" if folder in self._registries else "urgent"

    def note(self, paths: Iterable[str]) -> None:
        self.waiting.update(map(self._kind, paths))

    def is_due(self, now: float) -> bool:
        return any(now >= self._due[kind] for kind in self.waiting)

    def built(self, now: float, cost: float) -> None:
        """A board was begun at `now`, and took `cost` seconds of processor time."""
        for kind in self.waiting & _SHARES.keys():
            self._due[kind] = now + min(max(_SHORTEST, cost / _SHARES[kind]), _LONGEST)
        self.waiting.clear()


def _matters(change: int, path: str) -> bool:
    """A new folder may be the first for session files, and has to be watched in turn."""
    return path.lower().endswith((".md", ".json", ".jsonl")) or (change == _ADDED and Path(path).is_dir())


class _Pause(Exception):
    pass


Publish = Callable[[BoardBuilder, Board], None]
Fail = Callable[[BoardBuilder, Exception], None]


class _Followed:
    """One workspace: what to watch for it, and when its board is due again."""

    def __init__(self, builder: BoardBuilder, stop: threading.Event) -> None:
        self.builder, self._stop = builder, stop
        self.pace = RefreshThrottle(builder.survey.threads.registry_folders)
        self.folders: set[str] = set()
        self._board: Board | None = None
        self._signs_before: object = None

    def _folders(self) -> set[str]:
        """Folders rather than files, since a watch on a file ends when it is replaced."""
        builder = self.builder
        workspace, survey = builder.workspace, builder.survey
        files = [builder.fanout_log.path, builder.status_log.path, *registry_paths(workspace)]
        files += filter(None, map(survey.threads.path, filter(survey.filing.owners, survey.threads.live)))
        folders = [workspace.root, workspace.state, workspace.state / "threads", *session_folders(workspace)]
        folders += [
            *survey.threads.registry_folders,
            *survey.threads.transcripts.roots,
            *map(Path, survey.threads.near_folders),
            *(file.parent for file in files),
        ]
        folders += [builder.inbox.folder, *builder.inbox.folders, workspace.state / "outbox"]
        folders += [workspace.state / "requests", workspace.state / "replies"]
        return {str(folder) for folder in set(folders) if folder.is_dir()}

    def _signs(self, board: Board, running: dict[object, object]) -> object:
        """A summary of whatever a build would notice, at a fraction of a build's cost."""
        builder = self.builder
        survey = builder.survey
        paths: list[str | Path] = [*sorted(self.folders), builder.fanout_log.path, builder.status_log.path]
        paths += [*registry_paths(builder.workspace), *(session.path for session in survey.sessions)]
        paths += [row.thread.path for row in board.rows if row.thread and row.thread.path]
        paths += [*survey.threads.transcripts.roots, vanishings_path()]
        # What depends on the clock alone: ages, the day's end, and a launch that never came up.
        hurried = any(
            row.state.reason == "starting" or row.fork or row.agents or row.is_about_to_tell(board.now)
            for row in board.rows
        )
        unhurried = 60 if survey.threads.live else _AT_REST
        tick = time.time() // (_SWEEP if hurried else unhurried)
        # A hook that was killed leaves its request's file as it was.
        held = (
            [request.id for request in waiting_requests(survey)]
            if any(r.requests for r in board.rows)
            else []
        )
        registries = tuple(survey.threads.registry_folders)
        if registries not in running:
            running[registries] = survey.threads.running()
        return list(map(stamp, paths)), running[registries], held, tick

    def has_changed(self, running: dict[object, object]) -> bool:
        """`running` holds what one sweep has learnt of processes, which workspaces share."""
        before = self._signs_before
        self._signs_before = self._board and self._signs(self._board, running)
        return self._board is None or self._signs_before != before

    def build(self, publish: Publish, fail: Fail) -> None:
        """Build a board and publish it. After a failure, the next sweep tries again."""
        began, spent = time.monotonic(), time.thread_time()
        try:
            self._board = self._build(lambda board: publish(self.builder, board))
            self.folders = self._folders()
        except Exception as error:
            self._board = None
            fail(self.builder, error)
        self.pace.built(began, time.thread_time() - spent)

    def _build(self, publish: Callable[[Board], None]) -> Board:
        """A long reading pauses for a quick board when a request comes, and else every few seconds."""
        requests, stretch = self.builder.workspace.state / "requests", 1.0
        while True:
            pause_at, seen = time.monotonic() + stretch, stamp(requests)

            def progress(done: int, total: int, pause_at: float = pause_at, seen: object = seen) -> None:
                if done < total and (
                    time.monotonic() > pause_at or stamp(requests) != seen or self._stop.is_set()
                ):
                    raise _Pause(total - done)

            try:
                board = self.builder.build(progress=progress)
            except _Pause as pause:
                board = replace(self.builder.build(complete=False), unread=pause.args[0])
                stretch = min(5, 2 * stretch)
            publish(board)
            if board.complete or self._stop.is_set():
                return board


class Feed:
    """File events make a change show at once. A slow sweep catches what they miss, and dead processes."""

    def __init__(self, builders: Iterable[BoardBuilder]) -> None:
        self._stop = threading.Event()
        self._followed = [_Followed(builder, self._stop) for builder in builders]
        # A sweep of many workspaces is most of what an idle app costs.
        self._sweep = _SWEEP * min(3, (1 + len(self._followed)) / 2)

    def stop(self) -> None:
        self._stop.set()

    def _folders(self) -> list[str]:
        return sorted({folder for one in self._followed for folder in one.folders})

    def _wakeups(self, folders: list[str], dozing: bool) -> Iterator[list[str]]:
        """The files that changed; none after a quiet spell."""
        try:
            import watchfiles

            changes = watchfiles.watch(
                *folders,
                watch_filter=_matters,
                step=_STEPS[dozing],
                debounce=60,
                rust_timeout=int(_NAP * 1000) * (10 if dozing else 1),
                yield_on_timeout=True,
                stop_event=self._stop,
                recursive=False,
                raise_interrupt=False,
                ignore_permission_denied=True,
            )
            for changed in changes:
                yield [path for _, path in changed]
        except FileNotFoundError:
            self._stop.wait(0.1)
            for one in self._followed:
                one.folders = set(filter(os.path.isdir, one.folders))
        except (OSError, RuntimeError, ImportError):
            # Out of watches, or a file system without events: the sweep alone has to do.
            self._sweep = 0
            while not self._stop.wait(1):
                yield []

    def run(self, publish: Publish, fail: Fail) -> None:
        """Publish each workspace's complete board now and after every change, until stopped."""
        for one in self._followed:
            if not self._stop.is_set():
                one.build(publish, fail)
        # The first sweep comes at once, for what changed before the watch began.
        sweep_at, stirred = 0.0, time.monotonic()
        while not self._stop.is_set():
            folders, dozing = self._folders(), time.monotonic() - stirred > _DOZE_AFTER
            for changed in self._wakeups(folders, dozing):
                now, running = time.monotonic(), dict[object, object]()
                is_sweep, built = now >= sweep_at, False
                for one in self._followed:
                    one.pace.note(p for p in changed if p in one.folders or os.path.dirname(p) in one.folders)
                    if one.pace.is_due(now) or (
                        is_sweep and not one.pace.waiting and one.has_changed(running)
                    ):
                        one.build(publish, fail)
                        built = True
                sweep_at = now + self._sweep if is_sweep else sweep_at
                stirred = now if changed or any(one.pace.waiting for one in self._followed) else stirred
                if (built and self._folders() != folders) or dozing != (now - stirred > _DOZE_AFTER):
                    # What changes between two watches is found by a sweep.
                    sweep_at = 0.0
                    break
