"""This module runs a test with a temporary folder, a network and process ids of its own.

Background threads leave daemons with sockets in the temporary folder. Here they can meet no others, and
they end with the test. Run as a script, this file is the first process of those namespaces.
"""

import os
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path

IS_PRIVATE = bool(os.environ.get("COCKPIT_TEST_BACKGROUND"))
_EMPTIED = ("/tmp", "/var/tmp", "/run", "/dev/shm")
_PROJECT = Path(__file__).resolve().parents[2]


def private_command(argv):
    """This gives the command that runs `argv` in new namespaces, or None if the system allows none."""
    user = [] if sys.platform != "linux" or os.geteuid() == 0 else ["--map-root-user"]
    unshare = [
        "unshare",
        *user,
        "--net",
        "--mount",
        "--pid",
        "--ipc",
        "--fork",
        "--kill-child",
        "--mount-proc",
    ]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"], capture_output=True).returncode:
        return None
    return [*unshare, sys.executable, "-P", __file__, *argv]


def privately(test):
    """A test with this decorator runs in a second pytest, inside the namespaces. It takes no parameters."""
    import pytest

    def from_outside(request):
        place = f"{request.path}::{request.node.name}"
        command = private_command([sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", place])
        if command is None:
            pytest.skip("needs Linux namespaces, through unshare")
        env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        done = subprocess.run(command, cwd=_PROJECT, env=env, capture_output=True, text=True, timeout=900)
        if done.returncode:
            pytest.fail(done.stdout + done.stderr, pytrace=False)
        if "1 passed" not in done.stdout:
            pytest.skip(done.stdout.partition("SKIPPED")[2].partition("\n")[0].strip())

    return test if IS_PRIVATE else from_outside


def _needed_folders():
    """The project, Python and the programs under test may lie in a folder that is about to be emptied."""
    named = [value for name, value in os.environ.items() if name.startswith("COCKPIT_TEST_")]
    programs = filter(None, map(shutil.which, ("tmux", "node")))
    paths = [Path(path) for path in (_PROJECT, sys.prefix, sys.base_prefix, *named, *programs)]
    for path in [*paths, *(path.resolve() for path in paths)]:
        for folder in _EMPTIED:
            if path.is_relative_to(folder) and path.exists():
                yield Path(folder, *path.relative_to(folder).parts[:1])


def _move_in():
    import fcntl

    with socket.socket() as any_socket:
        set_flags, up_and_running = 0x8914, 0x41
        fcntl.ioctl(any_socket, set_flags, struct.pack("16sH22x", b"lo", up_and_running))
    kept = {folder: os.open(folder, os.O_RDONLY) for folder in set(_needed_folders())}
    for folder in filter(os.path.isdir, _EMPTIED):
        subprocess.run(["mount", "-n", "-t", "tmpfs", "-o", "mode=1777", "tmpfs", folder], check=True)
    for folder, handle in kept.items():
        folder.mkdir(exist_ok=True)
        binding = ["mount", "-n", "--no-canonicalize", "--bind", f"/proc/self/fd/{handle}", folder]
        subprocess.run(binding, check=True, pass_fds=[handle])


def _run_as_first_process(argv):
    """The first process must collect every orphan, and its exit ends all the others."""
    env = os.environ | {"COCKPIT_TEST_BACKGROUND": "1", "TMPDIR": "/tmp"}
    child = os.posix_spawn(argv[0], argv, env)
    while True:
        pid, status = os.wait()
        if pid == child:
            return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    if os.getpid() != 1:
        sys.exit("This must be the first process of new namespaces. Use private_command.")
    _move_in()
    sys.exit(_run_as_first_process(sys.argv[1:]))
