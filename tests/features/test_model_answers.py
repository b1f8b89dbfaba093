"""Each prompt that Cockpit sends gets the unedited answer of a model that had seen only that prompt.

The answers are model-written, and lie in tests/labelled/model_answers. They name sources by their ids, so
when a test's material changes, its answer must be asked for again.
"""

import re
import shlex
from pathlib import Path

import click
import pytest

from cockpit.agents.llm.caller import Caller
from cockpit.agents.llm.script import read_reply
from cockpit.cli.main import cockpit
from cockpit.features.evals.improve import model_proposer
from support import model_api
from support.project import ago

ANSWERS = Path(__file__).parents[1] / "labelled/model_answers"
api, model = model_api.api, model_api.model
REFUNDS = """\
def refund(order, amount, db):
    if amount > order.total:
        amount == order.total
    db.execute(f"UPDATE orders SET note = '{order.note}' WHERE id = {order.id}")
    return amount / len(order.payments)
"""
ENTRY = """\
Refunds now go through the gateway's v2 endpoint.

**Decisions**
- Partial refunds round down to the cent, because the gateway rejects fractions.

**Open loops**
- The client still has to confirm the 30-day refund limit.

Staging sent real refund emails twice, since it shares the live mail key. Use the sandbox key there.
"""


@pytest.fixture
def answers(monkeypatch, model):
    """Call with the names of the answers that the next calls get. The last one is repeated."""

    def give(*names):
        left = list(names)

        def call(caller, to, request, show=len):
            name = left.pop(0) if left[1:] else left[0]
            route = (caller.routes(to) if isinstance(to, str) else to)[0]
            reply = read_reply(request, (ANSWERS / f"{name}.txt").read_text("utf-8"), route.name)
            show(reply.text)
            return reply

        monkeypatch.setattr(Caller, "call", call)

    return give


def talk(project):
    thread = project.thread()
    for minutes, asked, said in [
        (50, "Add refunds to the checkout. Always run the tests before you tell me it's done.", "Added."),
        (40, "You didn't run them! And stop writing long summaries, two lines is plenty.", "Sorry. 41 pass."),
        (30, "We chose the v2 endpoint since v1 has no partial refunds. Carry on.", "It now calls v2."),
    ]:
        thread.prompt(ago(minutes), asked)
        thread.reply(ago(minutes - 1), said)
    return thread


def test_the_ranked_brief(project, answers):
    pending = "- [ ] File the VAT return, due tomorrow\n- [ ] Tidy the logo\n- [ ] Renew the certificate"
    project.session(banks=[(ago(5), "Bids capped at 2.10.")], pending=pending)
    answers("ranking")
    brief = project.json("brief", "--ranked")
    assert (brief["dropped"], brief["warning"]) == (0, None) and "VAT" in brief["ranked"][0]["title"]


def test_insights(project, answers):
    for name, text in [
        ("checkout", "The payment gateway times out above 30 requests a second"),
        ("refunds", "Refunds retry the payment gateway five times with no pause"),
        ("sale", "The spring sale doubled calls to the payment gateway"),
    ]:
        project.write(f"memory/project_{name}.md", f"# {name}\n{text}.\n")
    answers("insights")
    found = project.json("memory", "insights")
    assert found["claims"] and found["dropped"] == 0


def test_a_question(project, answers):
    project.session(banks=[(ago(5), "Bids capped at 2.10.")])
    answers("ask", "ask-again")
    assert "2.10" in project.json("ask", "What happened last in Targeting?")["answer"]


def test_the_funnel(project, answers):
    project.write("refunds.py", REFUNDS)
    answers("finder", "finder", "finder", "judge")
    done = project.json("review", "--funnel", "refunds.py")
    assert done["failures"] == [] and 3 in [finding["line"] for finding in done["findings"]]


def test_a_reviewer(project, answers):
    project.write("plan.md", "1. Drop the old orders table.\n2. Copy its rows to the new one.\n")
    answers("reviewer")
    assert project.json("review", "plan.md", "--reviewer", "judge")["verdict"] in ("revise", "reject")


def test_the_analyser(project, answers):
    thread = talk(project)
    project.session(threads=[thread])
    answers("analyser")
    (found,) = project.json("calibration", "analyse", thread.id, "--force")["threads"]
    assert len(found["rows"]) >= 2 and not [one for one in found["dropped"] if "malformed" in one["reason"]]


def test_an_expansion(project, answers):
    answers("expansion")
    adding = ("--content", "Make every migration reversible.", "--scope", "migration", "--expand")
    project.run("calibration", "add", *adding)
    assert "rollback" in project.run("calibration", "export").stdout


def test_a_full_bank(project, answers):
    project.session()
    answers("full-bank", "reviewer")
    done = project.json("bank-full", "32", "--entry", "-", input=ENTRY)
    assert done["dropped"] == [] and "sandbox" in str(done)


def test_an_edit_to_instructions(project, answers):
    answers("improve")
    material = (
        "The file:\n> # Rules\n> Be helpful.\n\nA run that fell short:\n> It said done without testing."
    )
    edit = model_proposer(Caller(project.workspace, "evals"))(material)
    assert "test" in edit.new and edit.old in "# Rules\nBe helpful."


def test_a_reflection(project, answers):
    project.session(threads=[talk(project)])
    answers("reflection")
    assert "test" in project.read(project.json("jobs", "run", "reflection")["runs"][0]["draft"])


def test_a_review_of_the_audit(project, answers):
    thread = talk(project)
    thread.call(ago(9), "Bash", {"command": "git commit --no-verify -m Refunds"})
    answers("audit")
    assert "--no-verify" in project.run("audit", "--review").stdout


@pytest.mark.parametrize("path", sorted(ANSWERS.glob("skill-*.txt")), ids=lambda path: path.stem)
def test_each_command_that_a_model_ran_for_a_skill_is_accepted(path):
    lines = re.findall(r"(?m)^\$ (cockpit .*)", path.read_text("utf-8"))
    assert lines
    for line in lines:
        command, words = cockpit, shlex.split(line)[1:]
        context = click.Context(command)
        while (
            isinstance(command, click.Group) and words and (inner := command.get_command(context, words[0]))
        ):
            command, words = inner, words[1:]
        given, left, _ = command.make_parser(click.Context(command)).parse_args(words)
        missing = [
            one.name
            for one in command.params
            if one.required and not isinstance(given.get(one.name), str | tuple | list)
        ]
        assert (left, missing) == ([], []), line
