"""The one way in which Cockpit runs a program that has a deadline."""

import os
import signal
import sys
import threading
import time
from pathlib import Path

import pytest

import cockpit
from cockpit.base.system.process import Deadline, Unfinished, run
from support.processes import is_running

needs_groups = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no process groups")


def python(code):
    return [sys.executable, "-c", code]


def test_input_output_errors_and_status_all_arrive():
    code = "import sys; sys.stdout.write(sys.stdin.read() * 2); sys.exit('no good')"
    done = run(python(code), Deadline(60), stdin=b"ab" * 100_000)
    assert (done.code, done.text, done.last_words) == (1, "ab" * 200_000, "no good")


def test_only_the_end_of_the_output_is_kept_if_asked():
    code = "import os; os.write(1, b'12345'); os.write(2, b'678')"
    assert run(python(code), Deadline(60), keep_last=4, merge_errors=True).output == b"5678"


def test_a_program_that_never_stops_printing_is_stopped():
    with pytest.raises(Unfinished, match="more than 32 MB"):
        run(python("while True: print('x' * 99_999)"), Deadline(60), heard=len)


def test_a_missing_program_and_a_cancelled_one_are_told_apart():
    cancel = threading.Event()
    with pytest.raises(Unfinished) as missing:
        run(["no-such-program"], Deadline(60))
    with pytest.raises(Unfinished) as cancelled:
        code = "import time; print(flush=True); time.sleep(300)"
        run(python(code), Deadline(60, cancel), heard=lambda _: cancel.set())
    assert (missing.value.kind, cancelled.value.kind) == ("failed", "cancelled")


@needs_groups
def test_what_a_program_leaves_behind_ends_with_its_time_limit():
    said = []
    with pytest.raises(Unfinished, match="timed out"):
        run("sleep 300 & echo $!", Deadline(1), heard=said.append)
    deadline = time.monotonic() + 30
    while is_running(int("".join(said))):
        assert time.monotonic() < deadline
        time.sleep(0.01)


@needs_groups
def test_a_program_that_ends_is_not_waited_for_through_what_it_leaves_running():
    left = int(run("sleep 300 & echo $!", Deadline(60)).text)
    assert is_running(left)
    os.kill(left, signal.SIGKILL)


def test_no_module_has_a_runner_of_its_own():
    sources = Path(cockpit.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if "subprocess.run(" in path.read_text("utf-8")] == []
