import json
import shutil
import subprocess
import sys

import pytest

from benchmarks.audit import outcomes, play, quality
from cockpit.agents.claude.eval_cases import trusted_cases
from cockpit.agents.claude.tail import read_head
from cockpit.base.workspace import migrations
from cockpit.features.audit.shell import commands_in
from support import model_api
from support.pilot import driving
from support.project import ago

api, model = model_api.api, model_api.model
RELEASE = "user: Bump the version, update the changelog from git, build the wheel and tag release {n}"
QUERY = (
    "shell: adreport --format csv --account shop-main --columns spend,clicks,orders --sort spend "
    "--day 2026-0{n}-01"
)
RETRY = "\n".join(f"fails: terraform apply -var size={n}" for n in range(6))


def habit(project, script, days_ago=1, times=3):
    threads = [project.thread() for _ in range(times)]
    for n, thread in enumerate(threads, 1):
        play(thread, script.replace("{n}", str(n)), ago(days_ago * 1440 - 10 * n))
    return threads


def only(project):
    (finding,) = project.json("audit")["findings"]
    return finding


def test_each_labelled_case_gives_its_finding_and_no_other():
    for case, found in outcomes("tuning"):
        assert found == [case["expect"]] * (case["expect"] != "none"), case


def test_the_cases_set_aside_reach_the_targets():
    assert [figure for figure in quality(None) if figure.value < figure.at_least] == []


def test_ordinary_work_is_no_habit(project):
    habit(
        project, "user: yes\nshell: git status\nuser: continue\nshell: pytest -q tests/test_{n}.py", times=9
    )
    assert project.json("audit")["findings"] == []


def test_a_finding_has_evidence_and_a_trend_and_stays_dismissed(project):
    habit(project, RELEASE, days_ago=40, times=4)
    project.session(threads=habit(project, RELEASE))
    found = only(project)
    assert (found["kind"], found["count"], found["before"]) == ("repeated-prompt", 3, 4)
    assert found["sessions"] == ["32"] and "tag release 3" in found["evidence"][-1]
    project.run("audit", "dismiss", found["id"])
    habit(project, RELEASE + " please", times=2)
    assert project.json("audit")["findings"] == []
    assert len(project.json("audit", "--all")["findings"]) == 1


def test_a_habit_that_the_last_release_dismissed_stays_dismissed(project):
    habit(project, RELEASE)
    project.run("audit", "dismiss", only(project)["id"])
    state = project.workspace.state
    habits = json.loads((state / "dismissed.json").read_text())
    old = {"version": habits.pop("version"), "dismissed": habits, "wrappers": {"a.sh": 1}}
    (state / "audit.json").write_text(json.dumps(old))
    (state / "dismissed.json").unlink()
    (state / migrations.DONE).unlink(missing_ok=True)
    done = project.json("audit")
    assert (done["findings"], done["wrappers"]) == ([], [{"path": "a.sh", "uses": 0}])


def test_a_skill_is_shown_first_and_comes_with_cases(project):
    habit(project, RELEASE + " !`date` for @notes.md")
    command = ("audit", "skill", only(project)["id"], "--name", "release")
    assert "Bump the version" in project.run(*command).output
    assert not (project.root / ".claude").exists()
    project.run(*command, "--yes")
    body = project.read(".claude/skills/release/SKILL.md")
    assert "!`" not in body and "@notes" not in body
    assert len(trusted_cases(project.workspace, "skills/release")) == 3


def test_a_skill_never_replaces_a_file(project):
    habit(project, RELEASE)
    project.write(".claude/skills/release/SKILL.md", "Mine")
    said = project.run("audit", "skill", only(project)["id"], "--name", "release", "--yes", code=1).output
    assert "exists already" in said and project.read(".claude/skills/release/SKILL.md") == "Mine"


def test_a_wrapper_takes_what_varied_and_its_use_is_counted(project):
    habit(project, QUERY, times=5)
    project.run("audit", "wrapper", only(project)["id"], "--name", "spend", "--yes")
    play(project.thread(), "shell: bash .claude/scripts/spend.sh 2026-07-01", ago(-0.1))
    assert project.json("audit")["wrappers"] == [{"path": ".claude/scripts/spend.sh", "uses": 1}]
    if sys.platform != "win32" and shutil.which("bash"):
        script = 'adreport() { echo "${@: -1}"; }; source .claude/scripts/spend.sh "a; b"'
        assert subprocess.run(["bash", "-c", script], capture_output=True).stdout == b"a; b\n"


async def test_the_app_turns_a_retry_loop_into_a_pitfall(project):
    habit(project, RETRY, times=1)
    async with driving(project.workspace) as app:
        await app.press("L", "Z")
        await app.sees("to draft a pitfall")
        await app.press("enter")
        await app.sees("Write this pitfall?")
        await app.press("y")
        await app.sees("No habit is worth changing.")
    assert "terraform" in project.run("recall", "terraform").output


@pytest.mark.parametrize("times", [0, 3])
def test_a_review_is_asked_for_only_if_there_is_something_to_review(project, model, times):
    habit(project, RELEASE, times=times)
    project.run("audit")
    assert not model.requests
    model.answer = lambda request: "Keep going."
    assert (project.json("audit", "--review")["review"] == "Keep going.") == bool(times)
    assert not times or only(project)["id"] in model.sent()


def test_a_wrapper_keeps_its_folder_and_is_never_drafted_from_part_of_a_line(project):
    habit(project, QUERY.replace("shell: ", "shell: cd site/dist && "), times=4)
    habit(project, "shell: cd a/long/way/down && mirror " + "--option{n}=value " * 60, times=4)
    (file,) = project.json("audit", "wrapper", only(project)["id"])["files"]
    assert "\ncd site/dist && adreport" in file["text"]


def test_a_commit_message_about_a_flag_is_no_bypass():
    line = """git commit -m "$(cat <<'EOF'\nForbid "--no-verify"\nEOF\n)" && git push --no-verify"""
    assert commands_in(line) == ["git commit -m ''", "git push --no-verify"]


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("bash"), reason="it runs the script")
def test_a_wrapper_runs_as_its_example_says_and_holds_no_secret(project):
    line = (
        "shell: PGPASSWORD=hunter22 upload --host db.internal --format custom"
        " -H 'Authorization: Bearer sk-12345'"
        " --file out/{n}-$(echo x).dump --retries 3 --quiet --verify pics{n}/*.png"
    )
    habit(project, line, times=4)
    (file,) = project.json("audit", "wrapper", only(project)["id"])["files"]
    assert "hunter22" not in file["text"] and "sk-12345" not in file["text"]
    for name in (file["path"], "pics4/a.png", "pics4/b.png"):
        project.write(name, file["text"])
    example = file["text"].split("\n")[1].removeprefix("# Example: bash ")
    script = f'SECRET_1=p SECRET_2=t; upload() {{ echo "$PGPASSWORD" "${{@:6}}"; }}; source {example}'
    said = subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout
    rest = "--file out/4-x.dump --retries 3 --quiet --verify pics4/a.png pics4/b.png"
    assert said == f"p Authorization: Bearer t {rest}\n"


@pytest.mark.parametrize("lead", ["source .venv/bin/activate && ", "export A=b; ", "timeout 60 ", "time "])
def test_a_retry_loop_blames_the_program_and_not_what_prepares_for_it(project, lead):
    habit(project, "\n".join(f"fails: {lead}tool{n} go" for n in range(6)), times=1)
    habit(project, RETRY.replace("fails: ", f"fails: {lead}"), times=1)
    assert only(project)["message"].startswith("terraform failed")


@pytest.mark.parametrize(
    "script",
    [
        "user: Implement the following plan: # Plan {n}: move billing, update the changelog, build the wheel",
        "user: Operation stopped by hook: another session {n} is active, so checkpoints from both get mixed",
        "user: see https://example.com/shop/billing/pull/{n}/files/review/comments/latest/thread",
        "shell: mise run test:integration -- -run TestSessionConflict{n} -v 2>&1 | grep FAIL | tail -50",
        "shell: go doc -all example.com/shop/billing/invoices/ledger Entry{n} 2>/dev/null | head -20",
    ],
)
def test_a_programs_text_and_routine_commands_are_no_habit(project, script):
    habit(project, script, times=5)
    assert project.json("audit")["findings"] == []


def test_many_ways_of_asking_one_program_are_one_finding(project):
    habit(project, QUERY, times=5)
    habit(
        project,
        "shell: id=$(adreport campaigns list --paused --owner me --as-table --page {n} --wide)",
        times=4,
    )
    found = only(project)
    assert found["count"] == 5 and "4 more commands" in found["message"]


def test_a_thread_that_starts_on_a_plan_is_named_after_the_plan(project):
    thread = project.thread()
    thread.prompt(ago(5), "Implement the following plan:\n\n# Plan: Split the invoices\n\n## Steps")
    assert read_head(thread.path).title == "Split the invoices"


@pytest.mark.parametrize(
    "script",
    [
        "user: Implement the following plan: split the module\nread: shop/orders.py 300",
        "user: compare the two\nread: shop/orders.py 300\nuser: now merge them\nedit: shop/orders.py",
    ],
)
def test_reading_the_code_that_the_work_is_about_is_no_big_read(project, script):
    habit(project, script, times=1)
    assert project.json("audit")["findings"] == []
