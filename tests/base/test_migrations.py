"""The steps that the recorded releases in tests/release do not show."""

import json

from cockpit.base.workspace.migrations import DONE
from cockpit.core.sessions.binding_file import binding_path, update_binding
from cockpit.core.sessions.bindings import read_binding


def as_before_the_upgrade(project):
    for marker in project.home.rglob(DONE):
        marker.unlink()


def test_a_binding_keeps_the_session_that_its_thread_left(project):
    thread = project.thread()
    update_binding(binding_path(project.workspace.state, thread.id), {"session": "2", "before": "1", "at": 9})
    as_before_the_upgrade(project)
    binding = read_binding(project.workspace, thread.id)
    assert (binding.session, dict(binding.earlier)) == ("2", {"1": 9})


def test_old_caches_of_words_are_removed_once(project):
    cache = project.home / "cockpit/cache/spoken-1/words"
    for is_first in (True, False):
        cache.parent.mkdir(parents=True)
        cache.write_text("The kiln runs hot.")
        project.run("status")
        assert cache.exists() != is_first


def test_a_misnamed_timeline_joins_the_right_one_and_loses_nothing(project):
    gstack = project.home / ".gstack"
    files = {
        "slug-cache/_work_shop": "v2:shop",
        "projects/v2shop/learnings.jsonl": '{"key": "both"}\n{"key": "old"}\n',
        "projects/shop/learnings.jsonl": '{"key": "both"}\n{"key": "new"}',
        "projects/v2shop/checkpoints/a.md": "Old",
        "projects/shop/checkpoints/a.md": "New",
        "projects/v2other/learnings.jsonl": "{}\n",
    }
    for name, text in files.items():
        (gstack / name).parent.mkdir(parents=True, exist_ok=True)
        (gstack / name).write_bytes(text.encode())
    project.run("status")
    lines = (gstack / "projects/shop/learnings.jsonl").read_text().splitlines()
    assert [json.loads(line)["key"] for line in lines] == ["both", "new", "old"]
    assert {path.read_text() for path in gstack.glob("projects/shop/checkpoints/*")} == {"Old", "New"}
    assert sorted(path.name for path in gstack.glob("projects/*")) == ["shop", "v2other"]
