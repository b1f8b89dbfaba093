"""What differs between systems: launchers, paths, code pages, locks, and files that are in use."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from cockpit.agents.claude.skills import plugin_folder
from cockpit.agents.llm.caller import Caller
from cockpit.agents.llm.records import Request
from cockpit.base.files import atomic
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.lock import Lock
from cockpit.base.system.process_tree import end_process
from cockpit.base.system.programs import cockpit_argv, own_script, runnable
from support.launchers import NPM_PROGRAM, install_stand_in, windows_only
from support.model_api import no_backend, python_line
from support.project import Project
from support.shared import UNDER_WINE

FOR_ANY_LAUNCHER = ["R&D", "a^b", "(x) <y> |z", "go! !PATH!", "", "C:\\a b\\", "a=b;c,d", "Zoë 日本"]
NOT_FOR_CMD = ['{"say": "a & b"}', "100% of %PATH%", "two\nlines", 'ends \\"']
TEXT = "Zoë’s 日本 🙂"


def cockpit(*arguments, code=0, **options):
    """In a process of its own, through the installed launcher, with pipes in the local code page."""
    program = [script] if (script := own_script("cockpit")) else cockpit_argv()
    options.setdefault("input", None if "stdin" in options else b"")
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*program, *map(str, arguments)], capture_output=True, env=env, **options)
    assert done.returncode == code, done.stderr
    return (done.stderr if code else done.stdout).decode()


def python(code, *arguments):
    """Returns once the program has printed its first line."""
    command = [sys.executable, "-u", "-c", code, *map(str, arguments)]
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
    return child, child.stdout.readline()


def resume_through(project, monkeypatch, how, arguments, code=0):
    folder, log = project.home / "R&D (x86) Zoë", project.home / "calls.jsonl"
    install_stand_in(folder, how)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("STAND_IN_LOG", str(log))
    project.session(name='R&D "plan" 100% ^up! 日本')
    project.configure(f"[launch]\nargs = {json.dumps(arguments, ensure_ascii=False)}")
    said = cockpit("resume", "32", code=code)
    return json.loads(log.read_text("utf-8")) if log.exists() else said


@pytest.mark.parametrize("how", ["native", "npm", "npm script", "batch"] if os.name == "nt" else ["native"])
def test_claude_gets_the_users_text_whole(project, monkeypatch, how):
    arguments = FOR_ANY_LAUNCHER + NOT_FOR_CMD * (how != "batch")
    call = resume_through(project, monkeypatch, how, arguments)
    assert call["argv"][-len(arguments) :] == arguments
    assert call["argv"][0] == "/cockpit:resume 32"
    assert "32 R&D plan 100 up 日本" in call["argv"]
    assert (call["cwd"], call["env"]["COCKPIT_SESSION"]) == (str(project.root), "32")


@windows_only
def test_a_batch_file_is_not_started_with_what_it_would_mangle(project, monkeypatch):
    assert "cannot be passed safely" in resume_through(project, monkeypatch, "batch", NOT_FOR_CMD, code=1)
    for word in (*NOT_FOR_CMD, "x" * 8200):
        with pytest.raises(CockpitError, match="batch file"):
            runnable(["claude", word])


@windows_only
def test_an_npm_launcher_that_was_edited_is_run_as_it_is(tmp_path):
    program = str(install_stand_in(tmp_path, "npm"))
    assert runnable([program])[0].endswith("claude.exe")
    (tmp_path / "claude.cmd").write_text(NPM_PROGRAM.replace("SETLOCAL", "SETLOCAL\nSET HTTPS_PROXY=x"))
    assert runnable([program]).endswith('claude.cmd""')


def test_the_plugins_own_cockpit_takes_any_text(project):
    project.session()
    program, note = plugin_folder(project.workspace) / "bin/cockpit", 'Zoë said "R&D" is 100% of %PATH%'
    subprocess.run(runnable([str(program), "bank", "32", "--note", note]), capture_output=True, check=True)
    assert project.json("catch-up", "32")["last_bank"]["text"].strip() == note


def test_a_program_named_by_a_relative_path_starts_in_another_folder(project):
    install_stand_in(project.root / "tools")
    assert subprocess.run(runnable(["tools/claude"]), cwd=project.home).returncode == 0


def test_arguments_are_never_expanded(project):
    project.session()
    for note in ("m*", "~ costs $HOME, or %PATH%"):
        cockpit("bank", "32", "--note", note)
        assert project.json("catch-up", "32")["last_bank"]["text"].strip() == note


def test_a_path_may_start_with_a_tilde(project):
    project.session()
    (project.home / "entry.md").write_text("From home.")
    project.run("bank", "32", "--entry", "~/entry.md")
    project.run("export", "~/out", "--root", "~/../shop")
    assert "From home." in (project.home / "out/sessions.json").read_text("utf-8")


def test_output_is_utf8_and_input_is_in_any_usual_encoding(project):
    cockpit("new", TEXT)
    assert TEXT in cockpit("status")
    assert TEXT in cockpit("end", TEXT, code=1)
    for text, encoding in ((TEXT, "utf-8"), (TEXT, "utf-16"), ("Zoë’s €5", "cp1252")):
        cockpit("bank", "1", "--entry", "-", input=f"{encoding} {text}\r\n".encode(encoding))
        assert project.json("catch-up", "1")["last_bank"]["text"].strip() == f"{encoding} {text}"


def test_the_null_device_is_no_terminal(project):
    assert "pass --yes" in cockpit("install", code=1, stdin=subprocess.DEVNULL)


def test_a_models_cli_written_in_python_reads_and_writes_utf8(project, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    no_backend(project)
    line = python_line(project, "upper", "print(sys.stdin.read().splitlines()[-1].upper())")
    project.configure(f"[llm.commands]\nupper = {line}")
    assert Caller(project.workspace, "test").call("upper", Request("Shout.", (TEXT,))).text == TEXT.upper()


@windows_only
def test_a_failure_in_the_consoles_code_page_is_readable(project):
    no_backend(project)
    line = python_line(project, "german", "sys.stderr.buffer.write('ungültig'.encode('oem')); sys.exit(1)")
    project.configure(f"[llm.commands]\ngerman = {line}")
    assert "ungültig" in project.run("ask", "hello", "--model", "german", code=1).stderr


@pytest.mark.parametrize(
    "folder",
    ["My Files & Co (100%) [x]", "Zoë 日本 🙂", "/".join(["a long name " * 4 + "x"] * 6)],
    ids=["punctuation", "not-ascii", "long"],
)
def test_a_workspace_may_lie_anywhere(isolated, monkeypatch, folder):
    if UNDER_WINE and len(folder) > 260:
        # Wine 8's GetFinalPathNameByHandle fails past 260 characters. No link is involved here.
        monkeypatch.setattr(os.path, "realpath", lambda path, **_: os.path.abspath(path))
    try:
        (isolated / folder).mkdir(parents=True)
    except OSError:
        pytest.skip("this Windows has long paths switched off")
    project = Project(isolated / folder / "shop", isolated)
    root, thread = ("--root", project.root), project.thread(9000)
    project.run("new", "Kiln", *root)
    project.run("adopt", thread.id, "1", *root)
    project.run("bank", "1", "--note", "The glaze is dry.", *root)
    (row,) = project.json("status", *root)["sessions"]
    assert (row["path"], row["context"]["tokens"]) == ("memory/working-context/session-1-kiln.md", 9000)
    assert project.json("recall", "glaze", *root)["results"][0]["path"] == row["path"]
    assert project.json("archive", "1", *root)["path"] == "memory/working-context/archive/session-1-kiln.md"


@windows_only
def test_every_spelling_of_a_folder_is_one_workspace(project):
    thread = project.thread(9000, cwd=Path(str(project.root).lower()))
    path, root = project.session(), str(project.root)
    project.run("adopt", thread.id, "32")
    for spelling in (root.upper(), root.lower(), root.replace("\\", "/") + "/", root[2:]):
        assert project.json("resume", "32", "--print", "--root", spelling)["cwd"] == root
    with Lock(path), pytest.raises(FileError, match="still writing"), Lock(str(path).swapcase(), timeout=0):
        pass


@windows_only
def test_a_file_on_another_drive_is_named_in_full(project):
    elsewhere = "Q:/elsewhere/a.py"
    thread = project.thread(9000)
    thread.call(project.survey().now, "Edit", {"file_path": elsewhere.replace("/", "\\")})
    project.session(threads=[thread])
    assert project.json("bank-diff", "32")["files"] == [elsewhere]
    assert "no such folder" in project.run("status", "--root", "Q:\\shop", code=1).stderr


def test_a_lock_holds_between_processes_until_its_holder_dies(tmp_path):
    code = "import sys\nfrom cockpit.base.files.lock import Lock\nwith Lock(sys.argv[1]): print(); input()"
    holder, _ = python(code, tmp_path / "a.md")
    with holder:
        with pytest.raises(FileError, match="still writing"), Lock(tmp_path / "a.md", timeout=0):
            pass
        end_process(holder.pid, patience=0)
    assert atomic.rewrite(tmp_path / "a.md", lambda _: b"free")


@windows_only
def test_a_file_in_use_is_replaced_once_it_is_let_go_or_else_left_whole(tmp_path, monkeypatch):
    path, pauses = tmp_path / "notes/a.md", []
    atomic.write_bytes(path, b"old")
    reader, _ = python("import sys\nfile = open(sys.argv[1]); print(); sys.stdin.read()", path)
    with reader:
        with pytest.raises(FileError, match=r"a\.md"):
            atomic.write_bytes(path, b"new")
        assert (path.read_bytes(), os.listdir(path.parent)) == (b"old", ["a.md"])
        monkeypatch.setattr(atomic.time, "sleep", lambda _: pauses or pauses.append(reader.communicate()))
        atomic.write_bytes(path, b"new")
    assert (path.read_bytes(), len(pauses)) == (b"new", 1)


def test_a_process_is_ended_with_its_children_even_if_they_resist():
    stubborn = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); print(); time.sleep(600)"
    code = (
        "import subprocess, sys\nsubprocess.run([sys.executable, '-uc', sys.argv[1]], start_new_session=True)"
    )
    parent, _ = python(code, stubborn)
    with parent:
        assert psutil.Process(parent.pid).children()
        end_process(parent.pid, patience=0.2)
        # The pipe closes only when every process that holds it is gone.
        reading = threading.Thread(target=parent.stdout.read, daemon=True)
        reading.start()
        reading.join(60)
        assert not reading.is_alive()
    assert parent.returncode != 0


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signals to send")
def test_a_process_may_finish_its_business_before_it_ends():
    code = "import signal, sys\nsignal.signal(signal.SIGTERM, lambda *_: sys.exit(7)); print(); input()"
    child, _ = python(code)
    with child:
        end_process(child.pid, patience=60)
    assert child.returncode == 7
