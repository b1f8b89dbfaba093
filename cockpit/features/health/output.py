"""This module counts what a tool reported.

A command may wrap any tool, so the output decides how it is read.
"""

import re
from collections import Counter
from dataclasses import replace

from cockpit.base.files import phrases
from cockpit.features.health.check import CheckResult, HealthCheck

_EXAMPLES = 3
_LOCATED = re.compile(r"(?:vet: )?((?:[A-Za-z]:)?[^\s:][^:]*\.\w+)(?::\d+(?::\d+)*(?::| -) |\(\d+,\d+\): )")
_ARROW = re.compile(r"(?m)^[ \t]*--> (\S.*?:\d+:\d+)$")
_CRASH = re.compile(
    r"(?m)^(?:Traceback \(most recent call last\)|INTERNALERROR|Fatal Python error"
    r"|panic: |thread '.*' .*panicked"
    r"|Segmentation fault|Oops! Something went wrong|ruff failed|Node\.js v\d|error TS\d+: )"
    r"|error: INTERNAL ERROR|errors prevented further checking"
)
# How each tool says that it finished with findings. After any other status its count is incomplete.
_FINISHED = dict.fromkeys(("mypy", "ruff", "eslint", "shellcheck", "pyright", "knip", "pytest"), 1) | {
    "vulture": 3
}
_TOTALS = (
    r"(?m)^Found (\d+) (?:errors?|warnings?|diagnostics?)\b",
    r"(?m)^✖ (\d+) problems?",
    r"(?m)^(\d+) errors?, \d+ warnings?",
    r"(?m)^(?:Unused|Unlisted|Unresolved|Duplicate) [\w -]+ \((\d+)\)$",
)
_TEST_TOTALS = (
    r"(?m)^[= ]*(\d+ (?:passed|failed|errors?|skipped|deselected|xfailed)\b.*) in [\d.]+s",
    r"(?m)^[ \t]*Tests:? +(\d+ (?:passed|failed|skipped).*)$",
    r"(?m)^test result: \w+\. (.*)$",
    r"(?m)^[ \t]*(\d+ (?:pass|fail)(?:ing)?)(?: \(.*\))?$",
)
_NOT_INSTALLED = re.compile(
    r"(?m)^\S*sh: (?:(?:line )?\d+: )?([^\s:]+): (?:(?:command )?not found|No such file or directory)$"
    r"|^'(.+)' is not recognized as an|^.*python[\w.]*: No module named (\S+)$"
    r"|^error: no such (?:sub)?command: `(.+)`|^error: '(?:cargo-)?(.+?)' is not installed"
    r"|^error: Failed to spawn: `(.+)`"
)
_FAILED_TEST = re.compile(
    r"\s*(?:FAILED |ERROR:? |FAIL:? |--- FAIL|not ok |● |✖ (?!failing))|test .* FAILED$"
)


def _last_words(output: str) -> str:
    lines = [line for line in output.split("\n") if line.strip()]
    telling = [line for line in lines if re.search(r"(?i)error|fatal|cause:|invalid", line)]
    return phrases.shorten((telling or lines or ["no output"])[-1], 160)


def _missing(check: HealthCheck, output: str) -> str:
    """Return the tool's name, if a shell or a launcher says that it is not installed.

    The exit status cannot tell, since a pipe hides it. And a script that misses one of its own helpers
    has crashed: only a tool that the command names, or that a package script stands for, may be absent.
    """
    said = _NOT_INSTALLED.search(output)
    name = next(filter(None, said.groups())) if said else ""
    return name if name in check.line or re.search(r"\b(?:p?npm|yarn|bun) ", check.line) else ""


def _tests(output: str) -> tuple[int, int] | None:
    """Return how many passed and how many failed."""
    summary = " ".join(part for form in _TEST_TOTALS for part in re.findall(form, output))
    if summary:
        passed, failed = (
            sum(map(int, re.findall(rf"(\d+) (?:{word})", summary))) for word in ("pass", "fail|error")
        )
        return passed, failed
    if counts := dict(re.findall(r"(?m)^[#ℹ] (pass|fail) (\d+)$", output)):
        return int(counts.get("pass", 0)), int(counts.get("fail", 0))
    if ran := re.search(r"(?m)^Ran (\d+) tests? in .*\n+(?:OK|FAILED|NO TESTS RAN)(.*)", output):
        kinds = Counter({kind: int(n) for kind, n in re.findall(r"(?:\(|, )([a-z ]+)=(\d+)", ran[2])})
        failed = kinds["failures"] + kinds["errors"]
        return max(0, int(ran[1]) - failed - kinds["skipped"]), failed
    verdicts = Counter(re.findall(r"(?m)^--- (PASS|FAIL): ", output))
    # Without -v, go names only the failures, and their share cannot be known.
    return (verdicts["PASS"], verdicts["FAIL"]) if "=== RUN" in output else None


def _read_tests(check: HealthCheck, output: str, code: int) -> CheckResult | None:
    counts = _tests(output)
    nothing_ran = counts == (0, 0) or re.search(r"(?m)^[= ]*no tests ran|^\?.*\[no test files\]", output)
    if nothing_ran and not any(counts or ()) and code in (0, 5) and not re.search(r"(?m)^ok\s", output):
        return CheckResult(check, "skipped", "it found no tests")
    if counts is None:
        broken = _CRASH.search(output) or re.search(r"could not compile|\[(?:build|setup) failed\]", output)
        if broken or _NOT_INSTALLED.search(output):
            return None
        return (
            CheckResult(check, "findings", f"failed with status {code}")
            if code
            else CheckResult(check, "clean", "passed")
        )
    passed, failed = counts
    examples = tuple(dict.fromkeys(line.strip() for line in output.split("\n") if _FAILED_TEST.match(line)))
    if failed:
        detail = f"{failed} of {phrases.count(passed + failed, 'test')} failed"
        return CheckResult(check, "findings", detail, failed, passed, examples[:_EXAMPLES])
    if code:
        return CheckResult(
            check, "findings", f"{passed} passed, but it failed with status {code}", None, passed
        )
    return CheckResult(check, "clean", f"{passed} passed", 0, passed)


def _read_findings(check: HealthCheck, output: str, code: int) -> CheckResult | None:
    if _CRASH.search(output):
        return None
    located = list(dict.fromkeys(line.strip() for line in output.split("\n") if _LOCATED.match(line.strip())))
    if check.category == "typecheck":
        located = [
            line for line in located if not re.search(r"(?:: | - )(?:warning|note|information)\b", line)
        ]
    totals = next(filter(None, (re.findall(form, output) for form in _TOTALS)), None)
    arrows = [] if check.category == "typecheck" and not code else _ARROW.findall(output)
    listed = located or arrows or re.findall(r"(?m)\^-*\^? (SC\d{4}.*)", output)
    found = sum(map(int, totals)) if totals else len(listed)
    if not found:
        return (
            None if code or _NOT_INSTALLED.search(output) else CheckResult(check, "clean", "no findings", 0)
        )
    detail = phrases.count(found, "error" if check.category == "typecheck" else "finding")
    files = Counter(match[1] for match in map(_LOCATED.match, located) if match).most_common(1)
    if files:
        detail += f" in {files[0][0]}" if files[0][1] == found else f", {files[0][1]} in {files[0][0]}"
    return CheckResult(check, "findings", detail, found, examples=tuple(listed[:_EXAMPLES]))


def read_output(check: HealthCheck, output: str, code: int) -> CheckResult:
    output = phrases.without_colours(output).replace("\r\n", "\n")
    read = _read_tests if check.category == "test" else _read_findings
    result = read(check, output, code)
    # A line that ran one tool and then missed another has findings, or passes, that must not vanish.
    if not (result and (result.findings or result.passed)) and (tool := _missing(check, output)):
        return CheckResult(check, "skipped", f"{tool} is not installed")
    words = set(re.split(r"[\s/\\\"']+|\.exe\b", check.line))
    usual = [status for tool, status in _FINISHED.items() if tool in words]
    died = code < 0 or code > 125 or (code and usual and code not in usual)
    if result and (result.status == "skipped" or not died):
        return replace(result, examples=tuple(phrases.shorten(line, 200) for line in result.examples))
    return CheckResult(check, "crashed", f"crashed (status {code}): {_last_words(output)}")
