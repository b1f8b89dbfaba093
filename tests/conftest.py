"""Every test runs in its own home, with an environment built from an allow-list."""

import glob
import os
import sys
import time

import pytest

from cockpit.base.files import decoding
from cockpit.demo.generate import Shop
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


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.upper() not in ALLOWED and not name.startswith(ALLOWED_PREFIXES):
            monkeypatch.delenv(name)
    # No test may find the developer's own coding agents.
    names = ("claude", "claude.*", "codex", "codex.*")
    folders = [f for f in os.get_exec_path() if not any(glob.glob(name, root_dir=f) for name in names)]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    # Otherwise a command would turn a bug into one line, which a test could take for a refusal.
    monkeypatch.setenv("COCKPIT_TRACEBACK", "1")
    # A quick hook changes this for the rest of its process, which here is the tests' own.
    monkeypatch.setattr(decoding, "_encoding_of", decoding._encoding_of)
    home = tmp_path.resolve() / "home"
    (home / ".claude" / "sessions").mkdir(parents=True)
    for name, path in {
        "HOME": home,
        "USERPROFILE": home,
        "APPDATA": home / "AppData/Roaming",
        "LOCALAPPDATA": home / "AppData/Local",
        "CLAUDE_CONFIG_DIR": home / ".claude",
        "CODEX_HOME": home / ".codex",
        "COCKPIT_HOME": home / "cockpit",
    }.items():
        monkeypatch.setenv(name, str(path))
    monkeypatch.chdir(home)
    (home / "cockpit").mkdir()
    (home / "cockpit/config.toml").write_text('[alerts]\nchannels = ["toast", "title"]\n')
    return home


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
