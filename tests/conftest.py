"""Every test runs in its own home, with an environment built from an allow-list."""

import glob
import os
import sys
import threading
import time

import pytest

from cockpit.demo.generate import Shop
from cockpit.tui import typing_guard
from support.project import Project

ALLOWED = {
    *("PATH", "LANG", "TMPDIR", "PYTHONPATH", "LD_LIBRARY_PATH"),
    *("TEMP", "TMP", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROCESSOR_ARCHITECTURE"),
}
ALLOWED_PREFIXES = ("PYTEST_", "COCKPIT_TEST_", "TEXTUAL_SNAPSHOT", "WINE", "HF_HUB_")
# The snapshots were drawn with the paths and commands of Linux and macOS.
collect_ignore = ["tui/test_snapshots.py"] if sys.platform == "win32" else []
# For `benchmarks`. It goes last, so that an installed Cockpit is the one under test.
sys.path.append(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


def move_into(home, patch):
    """The new folders are named before the rest is dropped: with no HOME, Python finds the real one."""
    (home / ".claude" / "sessions").mkdir(parents=True)
    (home / "cockpit").mkdir()
    (home / "cockpit/config.toml").write_text('[alerts]\nchannels = ["toast", "title"]\n')
    own = {
        "HOME": home,
        "USERPROFILE": home,
        "APPDATA": home / "AppData/Roaming",
        "LOCALAPPDATA": home / "AppData/Local",
        "CLAUDE_CONFIG_DIR": home / ".claude",
        "CODEX_HOME": home / ".codex",
        "COCKPIT_HOME": home / "cockpit",
    }
    for name, path in own.items():
        patch.setenv(name, str(path))
    for name in list(os.environ):
        if name not in own and name.upper() not in ALLOWED and not name.startswith(ALLOWED_PREFIXES):
            patch.delenv(name)
    # No test may find the developer's own coding agents.
    names = ("claude", "claude.*", "codex", "codex.*")
    folders = [f for f in os.get_exec_path() if not any(glob.glob(name, root_dir=f) for name in names)]
    patch.setenv("PATH", os.pathsep.join(folders))


@pytest.fixture(autouse=True, scope="session")
def between_tests(tmp_path_factory):
    """Never undone, since a thread that outlives its test must not find the developer's home either."""
    move_into(tmp_path_factory.mktemp("between").resolve(), pytest.MonkeyPatch())


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    home = tmp_path.resolve() / "home"
    move_into(home, monkeypatch)
    monkeypatch.chdir(home)
    # Otherwise a command would turn a bug into one line, which a test could take for a refusal.
    monkeypatch.setenv("COCKPIT_TRACEBACK", "1")
    # Tests press commands faster than anyone types.
    monkeypatch.setattr(typing_guard, "HOLD", 0)
    monkeypatch.setattr(typing_guard, "QUIET", 0)
    yield home
    # An app that quits waits only briefly for this thread, which would then write in the next test's home.
    for thread in threading.enumerate():
        if thread.name == "watch":
            thread.join(30)
            assert not thread.is_alive()


@pytest.fixture
def project(isolated, monkeypatch):
    made = Project(isolated.parent / "shop", isolated)
    monkeypatch.chdir(made.root)
    return made


@pytest.fixture
def zone():
    """Call with a POSIX time zone to make it the local one."""
    if sys.platform == "win32":
        pytest.skip("a process cannot change its time zone on Windows")
    with pytest.MonkeyPatch.context() as patch:

        def change(name):
            patch.setenv("TZ", name)
            time.tzset()

        yield change
    time.tzset()


@pytest.fixture
def lab(project):
    from support.lab import Lab

    with Lab(project) as running:
        yield running


@pytest.fixture
def demo_at(tmp_path, monkeypatch):
    """Call with a time to generate the demo as it stands then."""

    def generate(now):
        made = Shop(tmp_path.resolve(), now)
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(made.claude))
        return made.generate()

    return generate
