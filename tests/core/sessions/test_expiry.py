"""The state of long-ended threads is folded away, and Cockpit still knows whose they were."""

import os
import time

from cockpit.base.files.dates import DAY
from cockpit.base.files.lock import Lock, remove_idle_locks
from cockpit.core.sessions.bindings import bind, read_binding, set_binding
from cockpit.core.sessions.expiry import expire_threads
from cockpit.core.sessions.status_file import update_status
from cockpit.core.sessions.survey import Survey


def test_a_long_ended_thread_keeps_its_session_and_cost_but_no_files(project):
    project.session()
    project.session("38", "Storefront")
    old, recent, workspace = project.thread(9000), project.thread(9000), project.workspace
    for thread in (old, recent):
        bind(workspace, thread.id, "32", "adopt", time.time())
        update_status(workspace.state, thread.id, {"cost": 2.5})
    bind(workspace, old.id, "38", "adopt", time.time())
    before = project.json("usage")
    then = time.time() - 60 * DAY
    for path in [old.path, *workspace.state.rglob(f"{old.id}.json")]:
        os.utime(path, (then, then))

    project.hook("Stop", recent)

    assert [path for path in project.home.rglob(f"{old.id[:30]}*") if "kept" not in path.parts] == [old.path]
    assert len(list(workspace.state.rglob(f"{recent.id}.json"))) == 2
    assert project.json("usage")["sessions"] == before["sessions"]
    assert project.survey().owner_of(old.id) == "38"
    set_binding(workspace, old.id, seen_open="hook")
    again = read_binding(workspace, old.id)
    assert (again.session, [session for session, _ in again.earlier]) == ("38", ["32"])


def test_a_thread_that_still_runs_is_left_alone(project):
    thread, workspace = project.thread(9000), project.workspace
    project.session()
    thread.register(time.time(), "idle")
    bind(workspace, thread.id, "32", "adopt", time.time())
    expire_threads(Survey(workspace, time.time() + 90 * DAY))
    assert read_binding(workspace, thread.id).session == "32"


def test_only_a_lock_that_nobody_holds_is_removed(project):
    with Lock(project.root / "idle"):
        pass
    with Lock(project.root / "held"):
        remove_idle_locks(time.time() + 60)
        assert [path.name[:4] for path in (project.home / "cockpit/state/locks").iterdir()] == ["held"]
        assert Lock(project.root / "held").is_held()
