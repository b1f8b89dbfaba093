"""Checkpoints, recovery and the timeline with the real `claude`."""

import re

from support.gstack import Gstack, on_branch
from support.mock_api import say, use

CHECKPOINT = """## Working on: cart's "rounding"

### Done
- One
- Two
- Three

### Remaining Work
1. Four
2. Five
"""


def saving(text):
    draft = re.findall(r"Draft file: (.+)", text)[-1]
    program = re.findall(r"`(\S*cockpit) checkpoint save", text)[-1]
    run = f'{program} checkpoint save --entry "{draft}"'
    return [use("Write", file_path=draft, content=CHECKPOINT), use("Bash", command=run), say("Saved it.")]


def start(project, lab, *arguments):
    on_branch(project, "feat/cart")
    project.session()
    project.run("install", "--yes")
    pane = lab.open("COCKPIT_SESSION=32", "claude", "--permission-mode", *(arguments or ["manual"]))
    lab.thread(pane)
    return pane, Gstack(project)


def entries(project, kind):
    found = project.json("timeline", "--kind", kind)["entries"][::-1]
    return [(e["skill"], e["branch"], e["session"], e["outcome"]) for e in found]


def test_after_a_compaction_the_next_request_names_the_checkpoint_and_the_plan(project, lab):
    pane, gstack = start(project, lab)
    lab.api.scenes["put the checkpoint in the draft file"] = saving
    lab.exchange(pane, "Some work")
    plan = gstack.write("ceo-plans/2026-06-01-cart.md", "# CEO Plan: cart\nBranch: feat/cart\n")
    lab.exchange(pane, "/save-checkpoint it's a test; echo")
    lab.sees(pane, "Saved it")
    assert plan.name not in lab.api.conversations()[-1]
    (checkpoint,) = (gstack.folder / "checkpoints").iterdir()

    lab.type(pane, "/compact")
    lab.until(lambda: project.status()["context"]["compacted"], "the compaction")
    seen = lab.exchange(pane, "After the compaction")
    assert "The story so far." in seen
    assert f"> Checkpoint: {checkpoint}" in seen
    assert f"> Plan: {plan}" in seen
    assert seen.count("""Last session: cart's "rounding", 3/5 tasks done""") == 1
    assert entries(project, "compaction") == [(None, "feat/cart", "32", "success")]
    assert entries(project, "skill") == [("save-checkpoint", "feat/cart", "32", "success")]
    assert "> 2. Five" in lab.exchange(pane, "/restore-checkpoint")


def test_hooks_record_each_skill_once(project, lab):
    for name in ("tidy", "review", "slow"):
        head = f"---\nname: {name}\ndescription: A skill\n---\n"
        project.write(f".claude/skills/{name}/SKILL.md", f"{head}Do the {name} job.\n")
    project.write(".claude/settings.json", '{"permissions": {"allow": ["Skill", "Bash(sh log.sh)"]}}')
    pane, gstack = start(project, lab)
    row = '{"skill":"review","event":"completed","branch":"feat/cart","outcome":"clean","ts":"%s"}'
    log = gstack.write("timeline.jsonl", "")
    project.write("log.sh", f"printf '{row}\\n' $(date -u +%FT%TZ) >> {log}\n")
    lab.api.scenes["Do the review job"] = lambda _: [use("Bash", command="sh log.sh"), say("Reviewed.")]
    lab.api.scenes["Use a skill"] = lambda _: [use("Skill", skill="tidy")]
    lab.api.scenes["Do the slow job"] = lambda _: [use("Bash", command="touch never")]

    lab.exchange(pane, "/tidy")
    lab.exchange(pane, "/review")
    lab.sees(pane, "Reviewed")
    lab.exchange(pane, "Use a skill")
    lab.type(pane, "/slow")
    lab.thread(pane, "waiting")
    lab.sees(pane, "touch never")
    lab.press(pane, "Escape")
    lab.until(lambda: len(gstack.rows()) >= 7, "every run in the log")
    assert len(gstack.rows()) == 7
    assert entries(project, "skill") == [
        (skill, "feat/cart", "32", outcome)
        for skill, outcome in (
            ("tidy", "success"),
            ("review", "clean"),
            ("tidy", "success"),
            ("slow", "abort"),
        )
    ]


def test_a_plan_approved_in_plan_mode_is_kept(project, lab):
    def planning(_):
        request = lab.api.conversations()[-1]
        path = re.search(r"\S+/plans/[\w-]+\.md", request)[0]
        plan = use("Write", file_path=path, content="# Round once\n\n- [ ] Move the rounding\n")
        return [plan, use("ExitPlanMode"), say("Approved, then.")]

    pane, gstack = start(project, lab, "plan")
    lab.api.scenes["Plan it"] = planning
    lab.type(pane, "Plan it")
    lab.thread(pane, "waiting")
    lab.sees(pane, "manually approve")

    def approved():
        """The dialog ignores keys for a moment after it opens."""
        if "manually approve" in lab.screen(pane):
            lab.press(pane, "2")
        return "Approved, then" in lab.screen(pane)

    lab.until(approved, "the approval")
    (plan,) = (gstack.folder / "plans").iterdir()
    assert "- [ ] Move the rounding" in plan.read_text()
    assert entries(project, "plan") == [(None, "feat/cart", "32", None)]
