"""What a fresh thread is given by the hook and the catch-up together."""

import re

import pytest

from support.project import ago
from support.rollout import Rollout

BUDGET = 16_000
KEY = "sk-ant-api03-" + "a1B2" * 10


def entry(number):
    words = "and this part of the line only makes it as long as a real one would be"
    return (
        f"Did part {number}.\n\n**User said**\n- Wish{number} holds.\n\n"
        f"**Decisions**\n- Choice{number} on topic{number}x {words}, {words}.\n"
        f"- Also{number} {words}, {words}.\n\n"
        f"**Open loops**\n- Loop{number} is open {words}, {words}.\n\n**Next action:** Do part {number + 1}."
    )


def hook_text(project, thread, source="startup"):
    said = project.hook("SessionStart", thread, source=source, env={"COCKPIT_SESSION": "32"})
    return said["hookSpecificOutput"]["additionalContext"]


def given(project):
    fresh = project.thread()
    return hook_text(project, fresh), project.run("catch-up", "32", thread=fresh).stdout


def test_a_line_is_given_once_at_the_start_and_again_after_a_compaction(project):
    project.session(banks=[(ago(60 - n), entry(n)) for n in range(6)])
    fresh = project.thread()
    text = hook_text(project, fresh) + project.run("catch-up", "32", thread=fresh).stdout
    assert [text.count(words) for words in ("\n- Wish0 holds.", "\n> - Choice0", "\n> - Loop0")] == [1, 1, 1]
    assert "Wish0" not in hook_text(project, fresh, "resume")
    assert "Wish0" in hook_text(project, fresh, "compact")
    assert "Wish0" in project.run("catch-up", "32").stdout


def test_a_retired_line_comes_back_by_no_other_way(project):
    project.session(banks=[(ago(60), entry(1) + " Switch on the UK ad group."), (ago(50), entry(2))])
    assert "Wish1" in "".join(given(project))
    lines = project.json("standing", "list", "32", "1")["lines"]
    project.run("standing", "retire", "32", *(line["id"] for line in lines))
    assert not re.search("Wish1|Loop1|Choice1", "".join(given(project)))


def test_at_sixty_banks_wishes_and_loops_come_first_and_the_rest_is_counted(project):
    project.session(banks=[(ago(90 - n), entry(n)) for n in range(60)])
    hook, catch_up = given(project)
    text = hook + catch_up
    assert len(text) < BUDGET
    assert all(f"Wish{n} holds." in text and f"Loop{n} is open" in text for n in range(60))
    shown = len(re.findall(r"> - (?:Choice|Also)\d", text))
    assert "Choice59" in text
    assert re.search(f"Not shown here: {120 - shown} decisions.*`cockpit standing list 32`", catch_up)
    assert "Choice3 " not in text
    assert "Choice3 " in project.run("standing", "list", "32", "topic3x").stdout
    project.run("standing", "add", "32", "--kind", "task", "Go back to topic3x")
    assert "Also3 " in "".join(given(project))


def test_a_crowded_session_and_a_long_unbanked_thread_share_the_budget(project):
    thread = project.thread()
    for place in range(200):
        thread.prompt(ago(20) + 2 * place, f"Now look at part{place} of the shop")
        thread.reply(ago(20) + 2 * place + 1, f"I changed file{place}.py, and its tests pass.")
    project.session(threads=[thread], banks=[(ago(90 - n), entry(n)) for n in range(60)])
    text = "".join(given(project))
    assert len(text) < BUDGET
    assert [w for w in ("Wish0 holds", "Loop59", "Choice59", "part199", "file199") if w not in text] == []
    assert re.search(r"Not shown here: \d+ decisions, the end of", text.partition("## What stands")[2])


def test_instructions_that_do_not_all_fit_fill_the_budget_with_rules_and_recent_requests_first(project):
    words = "for the reasons that we went through together when we last spoke of the shop"
    said = "Did it.\n\n**User said**\n- Use tool{0}, not sed.\n" + "".join(
        f"- Look at {thing}{{0}} {words}.\n" for thing in ("page", "form", "list")
    )
    banks = [(ago(90 - n), said.format(n)) for n in range(60)]
    correction = (
        "Move the shop off yarn and over to pnpm for its packages, " + "as we agreed, " * 5 + "today."
    )
    banks[:0] = [
        (ago(99), "x\n\n**User said**\n- Use yarn for packages."),
        (ago(98), f"x\n\n**User said**\n- {correction}"),
    ]
    project.session(banks=banks)
    text = "".join(given(project))
    assert BUDGET - 400 < len(text) < BUDGET
    assert all(f"Use tool{n}, not sed." in text for n in range(60))
    assert all(f"{thing}{n} {words}" in text for thing in ("page", "form", "list") for n in range(55, 60))
    assert correction in text
    assert f"Not shown here: {180 - text.count(words)} instructions." in text


def test_a_rule_that_the_entries_left_out_comes_from_the_threads_until_its_bank_is_outdated(project):
    thread = project.thread(9000, at=ago(95))
    thread.prompt(ago(90), "Never deploy on a Friday.")
    project.session(threads=[thread], banks=[(ago(60), "It works.\n\n**Done**\n- The export")])
    for command in (["catch-up", "32"], ["bank-diff", "32", "--skill"]):
        text = project.run(*command).stdout
        assert ("User 1: Never deploy on a Friday." in text, "Please start" in text) == (True, False)
    project.session(threads=[thread], banks=[(ago(60), entry(1))])
    assert "Friday" not in project.run("bank-diff", "32", "--skill").stdout
    assert "Friday" in project.run("catch-up", "32").stdout
    (wish,) = project.json("standing", "list", "32", "Wish1")["lines"]
    project.run("standing", "retire", "32", wish["id"])
    assert "Friday" not in project.run("catch-up", "32").stdout


def test_however_long_an_entry_is_its_decisions_and_loops_arrive(project):
    done = "".join(f"- Step {n} of the work was done and checked.\n" for n in range(3000))
    project.session(banks=[(ago(9), entry(1).replace("**User said**", f"**Done**\n{done}\n**User said**"))])
    text = "".join(given(project))
    assert len(text) < BUDGET
    assert all(words in text for words in ("Choice1", "Loop1", "Step 1 ", "All of it is at `memory/"))


def test_codex_is_told_what_stands_when_it_starts_and_when_it_banks(project):
    rollout = Rollout(project)
    rollout.turn("Go on")
    rollout.line(
        "response_item",
        type="function_call",
        name="update_plan",
        arguments='{"plan": [{"step": "Read", "status": "completed"}, '
        '{"step": "Ship", "status": "pending"}]}',
    )
    project.session(threads=[rollout], banks=[(ago(60), entry(1))])
    assert "\n- Wish1 holds." in project.json("resume", "32", "--print")["argv"][-1]
    asked = project.json("launch", "bank", "32", "--print")["argv"][-1]
    assert re.search(r"(?s)\[\w{7}\] Wish1 holds.*\*\*Settled\*\*", asked)
    assert re.findall("Still to do: .*", project.run("catch-up", "32").stdout) == ["Still to do: Ship"]


def test_the_preview_is_what_the_thread_then_gets(project):
    project.session(threads=[project.thread(9000, at=ago(5))], banks=[(ago(60), entry(1))])
    before = project.read("memory/working-context/session-32-work.md")
    shown = project.json("cycle", "32", "--preview", "--task", "Cap the bids")
    assert project.read("memory/working-context/session-32-work.md") == before
    project.run("standing", "add", "32", "--kind", "task", "Cap the bids")
    hook, catch_up = given(project)
    assert (shown["at_start"], shown["catch_up"]) == (hook, catch_up.rstrip("\n"))
    assert shown["tokens"] == round(len(hook + catch_up.rstrip("\n")) / 3.2)
    project.run("bank", "32", "--note", "Lunch.")
    assert "task for this thread:\n- Cap the bids" in project.json("cycle", "32", "--preview")["at_start"]


def test_a_thread_that_died_leaves_its_orders_its_findings_and_its_state(project):
    thread = project.thread()
    thread.prompt(ago(60), f"Build the export. Keep prices in pence. The key is {KEY}")
    todos = [
        {"content": "Read", "status": "completed"},
        {"content": "Write the changelog", "status": "pending"},
    ]
    thread.call(ago(59), "TodoWrite", {"todos": todos})
    for number, subject in enumerate(("Draft", "Publish"), 7):
        thread.result(
            ago(58), thread.ask(ago(58), "TaskCreate", {"subject": subject}), f"Task #{number} created"
        )
    thread.call(ago(57), "TaskUpdate", {"taskId": "7", "status": "completed"})
    thread.reply(ago(56), "Shall I drop the legacy table?")
    thread.prompt(ago(55), "no")
    thread.reply(ago(19), "The cause is that `round_half` runs twice.\n\n```py\nif a:\n    b()\n```")
    thread.reply(ago(18), "Now let me commit:")
    thread.ask(ago(17), "Bash", {"command": "git commit -am wip"})
    thread.row("system", ago(17), gitBranch="export")
    project.session(threads=[thread])
    text = project.run("catch-up", "32").stdout
    assert "\nUser 1: Build the export. Keep prices in pence. The key is [masked]\n" in text
    assert "\nUser 2: (asked “Shall I drop the legacy table?”) no\n" in text
    assert re.findall("Still to do: (.*)", text) == ["Write the changelog", "Publish"]
    assert all(words in text for words in ("round_half", "> if a:\n>     b()", "Branch: export", "-am wip"))
    assert "None is needed." in text
    assert KEY not in project.run("catch-up", "32", "--json").stdout
    project.run("forget", thread.id, "--yes")
    assert not re.search("pence|changelog|wip", project.run("catch-up", "32").stdout)


def test_a_note_hides_neither_the_conversation_nor_the_entry_before_it(project):
    thread = project.thread(9000, at=ago(90))
    thread.prompt(ago(30), "Keep prices in pence.")
    project.session(threads=[thread], banks=[(ago(60), entry(1))])
    for note in ("Lunch.", "Stopping for today."):
        project.run("bank", "32", "--note", note)
    text = project.run("catch-up", "32").stdout
    assert ("pence" in text, "Did part 1." in text, "Please start" in text) == (True, True, False)
    project.run("bank", "32", "--entry", "-", input=entry(2))
    assert "pence" not in project.run("catch-up", "32").stdout.partition("## Earlier prompts")[0]


LOG = "".join(f"2026-01-01 worker {n} finished job{n} in {n * 7} ms\n" for n in range(1000))
FILLER = "".join(f"第{n}个模块已经检查完毕，结果正常。" for n in range(2500))


@pytest.mark.parametrize(
    ("prompts", "wanted"),
    [
        ([f"Now look at part{n} of the shop" for n in range(900)], "Never deploy on a Friday."),
        ([LOG], "\nNever deploy on a Friday.\n"),
        ([FILLER], "不要在周五部署。"),
    ],
    ids=["hundreds of prompts", "one long prompt", "no spaces"],
)
def test_a_wish_in_the_middle_of_too_much_is_kept(project, prompts, wanted):
    thread, half = project.thread(), len(prompts[0]) // 2
    if prompts[1:]:
        prompts = [*prompts[:450], wanted, *prompts[450:]]
    else:
        prompts = [prompts[0][:half] + wanted + prompts[0][half:]]
    for place, prompt in enumerate(prompts):
        thread.prompt(ago(60) + 2 * place, prompt)
        thread.reply(ago(60) + 2 * place + 1, f"I changed file{place}.py, and its tests pass.")
    project.session(threads=[thread])
    result = project.json("catch-up", "32")
    assert wanted.strip() in result["text"]
    assert prompts[0][:20] in result["text"]
    assert BUDGET * 0.8 < len(result["text"]) < BUDGET
    assert re.search(r"That is \d+% of what was said", result["text"])
    assert result["briefing"] is bool(prompts[1:])
    assert len(project.run("thread", thread.id, "--recap").stdout) > BUDGET
