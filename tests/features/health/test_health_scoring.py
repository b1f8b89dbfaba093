"""From a tool's output to a count, and from counts to the score."""

import pytest

from cockpit.core.timeline.scores import composite
from cockpit.features.health.check import CheckResult, HealthCheck
from cockpit.features.health.checkup import category_score
from cockpit.features.health.output import read_output

TRACEBACK = "Traceback (most recent call last):\n  File 'x', line 1\nKeyError: 1\n"


def read(category, output, code, command="check"):
    return read_output(HealthCheck(category, command, "config"), output, code)


@pytest.mark.parametrize(
    ("category", "output", "code", "count"),
    [
        ("typecheck", "a.ts(1,14): error TS2322: No.\n  More.\nb c.ts(2,1): error TS2322: No.", 2, 2),
        ("typecheck", "\x1b[96ma.ts\x1b[0m:1:14 - error TS2322: No.\r\nFound 1 error in a.ts:1\r\n", 2, 1),
        ("typecheck", "  C:\\s\\a.py:1:2 - error: No\n1 error, 4 warnings, 0 informations", 1, 1),
        ("typecheck", "a.py:3: note: By the way\nSuccess: no issues found in 1 source file", 0, 0),
        ("typecheck", "src/a.rs:2:4: warning: unused\nsrc/a.rs:3:1: error[E0308]: mismatched", 101, 1),
        ("typecheck", "# shop\nvet: ./main.go:3:2: undefined: x", 1, 1),
        ("lint", "/s/a.js\n  1:1  warning  No  eqeqeq\n\n✖ 3 problems (0 errors, 3 warnings)", 0, 3),
        ("lint", "warning: unneeded\n --> src/a.rs:1:3\nwarning: unused\n  --> src/a.rs:2:4\n", 0, 2),
        ("lint", "Found 2 errors.\nFound 1 warning.", 1, 3),
        ("deadcode", "Unused files (1)\na.js\nUnused exports (2)\nx  b.js:1:2\ny  b.js:2:2", 1, 3),
        ("shell", "In a.sh line 2:\necho $1\n     ^-- SC2086 (info): Quote.\n  https://x/SC2086 -- Q", 1, 1),
    ],
)
def test_findings_are_counted(category, output, code, count):
    assert read(category, output, code).findings == count


@pytest.mark.parametrize(
    ("output", "passed", "failed"),
    [
        ("=== 1 failed, 9 passed, 2 skipped, 3 xfailed, 1 error in 0.12s ===", 9, 2),
        (" Test Files  1 failed (1)\n      Tests  1 failed | 2 passed (3)", 2, 1),
        ("Test Suites: 1 failed, 1 total\nTests:       2 failed, 5 passed, 7 total", 5, 2),
        ("  12 passing (30ms)\n  1 failing", 12, 1),
        ("# tests 4\n# pass 3\n# fail 1", 3, 1),
        ("Ran 9 tests in 0.1s\n\nFAILED (failures=1, errors=1, skipped=2, expected failures=1)", 5, 2),
        ("test result: FAILED. 2 passed; 1 failed; 0 ignored\ntest result: ok. 4 passed; 0 failed;", 6, 1),
        ("=== RUN   A\n--- PASS: A (0s)\n--- FAIL: B (0s)\n    --- FAIL: B/sub (0s)\nFAIL", 1, 1),
    ],
)
def test_tests_are_counted(output, passed, failed):
    result = read("test", output, 1)
    assert (result.passed, result.findings) == (passed, failed)


@pytest.mark.parametrize(
    ("category", "command", "output", "code"),
    [
        ("lint", "check", "", 1),
        ("lint", "check", "a.py:1:1: E1 bad", -11),
        ("lint", "check | tail", TRACEBACK, 0),
        ("lint", "check", "a.py:1:1: E1 bad\n" + TRACEBACK, 1),
        ("lint", "./all.sh", "sh: 3: helper: not found", 127),
        ("lint", "./all.sh | tail", "sh: 3: helper: not found", 0),
        ("typecheck", "tsc", "error TS18003: No inputs were found in config file", 2),
        ("deadcode", "vulture .", "a.py:1: invalid syntax", 1),
        ("test", "suite | tail", TRACEBACK, 0),
        ("test", "pytest", "Interrupted\n9 passed in 0.1s", 2),
        ("test", "cargo test", "error: could not compile `shop`", 101),
    ],
)
def test_a_crash_scores_nothing(category, command, output, code):
    result = read(category, output, code, command)
    assert (result.status, category_score(category, [result])) == ("crashed", 0)


@pytest.mark.parametrize(
    ("command", "output", "code", "detail"),
    [
        ("cd web && jest | tail", "/bin/sh: 1: jest: not found", 0, "jest is not installed"),
        ("npm test", "> vitest\nsh: vitest: command not found", 127, "vitest is not installed"),
        ("jest", "'jest' is not recognized as an internal or external command,", 1, "jest is not installed"),
        ("cargo nextest run", "error: no such command: `nextest`", 101, "nextest is not installed"),
        ("pytest", "=== no tests ran in 0.01s ===", 5, "it found no tests"),
        ("go test -v ./...", "?   \tshop\t[no test files]", 0, "it found no tests"),
    ],
)
def test_what_could_not_check_anything_is_skipped(command, output, code, detail):
    result = read("test", output, code, command)
    assert (result.status, result.detail) == ("skipped", detail)


def scored(category, findings, passed=None):
    return category_score(
        category, [CheckResult(HealthCheck(category, "x", "config"), "findings", "", findings, passed)]
    )


def test_the_bands():
    assert [scored("typecheck", n) for n in (9, 10, 49, 50)] == [7, 4, 4, 0]
    assert [scored("lint", n) for n in (4, 5, 19, 20)] == [7, 4, 4, 0]
    assert [scored("shell", n) for n in (4, 5, 5000)] == [7, 4, 4]
    assert [scored("test", n, 100 - n) for n in (4, 5, 19, 20)] == [7, 4, 4, 0]


def test_passing_tests_with_a_failing_status_are_not_clean():
    assert category_score("test", [read("test", "Coverage is too low\n9 passed in 1.0s", 1)]) == 4


def test_the_score_is_the_weighted_mean_of_what_ran():
    assert composite({"typecheck": 10, "lint": 4, "test": 10, "shell": 10}) == 8.6
    assert composite({}) is None
