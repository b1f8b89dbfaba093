"""`cockpit health`: real tools on planted faults, then trust, limits and the gate."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

from cockpit.base.system.programs import cockpit_argv
from cockpit.base.workspace import trust
from cockpit.features.health import stack
from support.gstack import Gstack
from support.processes import is_running

PYTHON = f'"{sys.executable}"'
FAULTY = """\
def total(prices: list[int]) -> int:
    label: int = "total"
    print(f"one", f"two", f"three", f"four", f"five", label)
    return sum(prices)


def name() -> str:
    return 1


def count() -> int:
    return "many"


def forgotten() -> None:
    pass


def abandoned() -> None:
    pass
"""
TESTS = """\
import pytest

from cart import count, name, total


@pytest.mark.parametrize("price", range(9))
def test_total(price):
    assert total([price]) == price


def test_planted():
    assert name() == count()
"""


def needs(*tools):
    missing = [tool for tool in tools if not shutil.which(tool)]
    if missing:
        skip = pytest.fail if os.environ.get("COCKPIT_TEST_REQUIRE") else pytest.skip
        skip(f"needs {', '.join(missing)}")


def configure(project, **commands):
    project.configure("\n".join(["[health]", *(f"{name} = {json.dumps(c)}" for name, c in commands.items())]))


def script(project, name, code):
    project.write(f"{name}.txt", code)
    return f"{PYTHON} {name}.txt"


def found(report):
    return {check["category"]: (check["status"], check["findings"]) for check in report["checks"]}


def accept(project):
    trust.accept(project.root, stack.untrusted_commands(project.workspace), stack.TOPIC)


@pytest.fixture
def faulty(project):
    needs("ruff", "mypy", "pytest", "vulture")
    project.write("pyproject.toml", '[tool.ruff]\nfix = true\nlint.select = ["F"]\n')
    project.write("cart.py", FAULTY)
    project.write("test_cart.py", TESTS)
    return project


def test_real_tools_count_the_planted_faults(faulty):
    report = faulty.json("health")
    assert found(report) == {
        "test": ("findings", 1),
        "typecheck": ("findings", 3),
        "lint": ("findings", 5),
        "deadcode": ("findings", 2),
    }
    assert report["checks"][0]["passed"] == 9
    assert report["categories"] == {"test": 4, "typecheck": 7, "lint": 4, "deadcode": 7}
    assert report["score"] == round((28 * 4 + 22 * 7 + 18 * 4 + 13 * 7) / 81, 1) == 5.3
    assert [fix["category"] for fix in report["fixes"]] == ["test", "lint", "typecheck", "deadcode"]
    assert faulty.read("cart.py") == FAULTY, "a check must not fix anything"
    (history,) = faulty.workspace.state.rglob("health-history.jsonl")
    row = json.loads(history.read_text("utf-8"))
    assert (row["score"], row["lint"], row["shell"], row["gbrain"]) == (5.3, 4, None, None)


def test_the_same_tools_named_in_claude_md_give_the_same_counts(faulty):
    bullets = [
        "typecheck: mypy --pretty .",
        "**Lint:** `ruff check --no-fix .` (fast)",
        "Dead code: vulture .",
    ]
    bullets += ["tests: pytest -q", "shell: (none)", "gbrain: gbrain doctor"]
    faulty.write(
        "CLAUDE.md", "## Health Stack\n" + "".join(f"- {b}\n" for b in bullets) + "## Next\n- shell: x"
    )
    accept(faulty)
    assert [findings for _, findings in found(faulty.json("health")).values()] == [1, 3, 5, 2]


def test_real_tools_that_cannot_finish_score_nothing(faulty):
    faulty.write("cart.py", "def broken(:\n")
    faulty.write("ruff.toml", "no-such-setting = 1\n")
    report = faulty.json("health")
    assert set(found(report).values()) == {("crashed", None)}
    assert report["score"] == 0


def test_real_shellcheck(project):
    needs("shellcheck")
    project.write("-odd name.sh", "#!/bin/sh\necho $1\necho $2\n")
    assert found(project.json("health")) == {"shell": ("findings", 2)}
    configure(project, shell="shellcheck ./*.sh")
    assert sys.platform == "win32" or found(project.json("health")) == {"shell": ("findings", 2)}


def test_missing_tools_are_named_and_their_weight_is_shared_out(project):
    lint = script(project, "lint", "print('a.py:1:1: E1 bad'); raise SystemExit(1)")
    configure(
        project,
        test=f"{PYTHON} -c pass",
        lint=lint,
        typecheck="no-such-checker .",
        deadcode=f"{PYTHON} -m no_scan",
    )
    text = project.run("health").stdout
    assert "no-such-checker is not installed" in text and "no_scan is not installed" in text
    assert f"Health: {(280 + 18 * 7) / 46:.1f}/10" in text


def test_with_every_tool_missing_there_is_no_score(project):
    project.write("go.mod", "module shop\n")
    result = project.run("health", "--min", 0, env={"PATH": str(project.home)}, code=1)
    assert "go is not installed" in result.stdout and "no score" in result.stderr
    assert Gstack(project).rows("health-history.jsonl") == []


def test_the_gate_and_the_trend(project):
    configure(project, test=script(project, "suite", "raise SystemExit(1)"))
    assert "4.0, is below 8" in project.run("health", "--min", 8, code=1).stderr
    project.run("health", "--min", 4)
    project.write("suite.txt", "")
    assert "Trend: 4.0 → 4.0 → 10.0" in project.run("health", "--min", 10).stdout
    assert [row["score"] for row in project.json("health", "--history")["history"]] == [4, 4, 10]
    project.run("health", "--min", 8, "--history", code=2)


def test_checks_run_at_the_same_time(project):
    meet = "import os, time\nopen('{}', 'w')\nwhile not os.path.exists('{}'): time.sleep(0.01)"
    configure(
        project,
        test=script(project, "a", meet.format("x", "y")),
        lint=script(project, "b", meet.format("y", "x")),
    )
    result = project.run("health", "--timeout", 30, "--min", 10)
    assert "[1/2]" in result.stderr and "[2/2]" in result.stderr


def hanging(project):
    child = "import os, time; open('pid', 'w').write(str(os.getpid())); time.sleep(600)"
    code = (
        f"import subprocess, sys\nsubprocess.run([sys.executable, '-c', {child!r}], start_new_session=True)"
    )
    configure(project, test=script(project, "hang", code))


def ends(project):
    pid, deadline = int(project.read("pid")), time.monotonic() + 10
    while is_running(pid) and time.monotonic() < deadline:
        time.sleep(0.05)
    return not is_running(pid)


def test_a_check_that_overruns_is_ended_with_its_children(project):
    hanging(project)
    report = project.json("health", "--timeout", 3)
    assert (found(report), report["score"]) == ({"test": ("timeout", None)}, 0)
    assert ends(project)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signals to send")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_stopping_cockpit_ends_the_checks_and_keeps_no_score(project, name):
    hanging(project)
    # A test run that was started in the background ignores SIGINT, and a child would inherit that.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen([*cockpit_argv(), "health"], stderr=subprocess.DEVNULL)
    signal.signal(signal.SIGINT, inherited)
    with process:
        while not ((project.root / "pid").exists() and project.read("pid")):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(getattr(signal, name))
        assert process.wait(30) == 1
    assert ends(project)
    assert Gstack(project).rows("health-history.jsonl") == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("CLAUDE.md", "## Health Stack\n- test: mkdir {}\n"),
        (".claude/cockpit.toml", '[health]\ntest = "mkdir {}"\n'),
        ("package.json", '{{"scripts": {{"pretest": "mkdir {}", "test": "exit 0"}}}}'),
    ],
)
def test_a_repositorys_commands_wait_for_trust(project, name, text):
    project.write(name, text.format("ran"))
    assert "cockpit trust" in project.run("health", code=1).stderr
    assert "mkdir ran" in project.run("trust", code=1).stdout
    project.run("health", "--print")
    assert not (project.root / "ran").exists()


def test_trust_ends_when_a_command_changes(project):
    project.write("CLAUDE.md", "## Health Stack\n- test: mkdir first\n")
    accept(project)
    project.write("CLAUDE.md", "Other words.\n## Health Stack\n- test: mkdir first\n")
    project.run("health")
    project.write("CLAUDE.md", "## Health Stack\n- test: mkdir second\n")
    project.run("health", code=1)
    assert [(project.root / name).exists() for name in ("first", "second")] == [True, False]


@pytest.mark.parametrize(
    ("files", "tools"),
    [
        (["Cargo.toml", "tools/x.py"], ["cargo test", "cargo check", "cargo clippy"]),
        (["go.mod"], ["go test", "go vet", "staticcheck ./...", "deadcode -test"]),
        (
            ["package.json", "pnpm-lock.yaml", "tsconfig.json", "eslint.config.js", "node_modules/a/x.sh"],
            ["pnpm run", "tsc --noEmit", "eslint .", "knip --no-progress"],
        ),
        (
            ["setup.py", "pyrightconfig.json", ".flake8", "env/pyvenv.cfg", "env/x.sh"],
            ["pytest", "pyright", "flake8 setup.py", "vulture setup.py"],
        ),
    ],
)
def test_detection(project, files, tools):
    for name in files:
        project.write(name, '{"scripts": {"test": "vitest"}}')
    checks = project.json("health", "--print")["checks"]
    assert [" ".join(check["command"].split()[:2]) for check in checks] == tools


def test_nothing_to_check_and_a_broken_manifest_say_so(project):
    assert "nothing to check" in project.run("health", code=1).stderr
    project.write("package.json", "{")
    assert "package.json: it is not a JSON object" in project.run("health", code=1).stderr
