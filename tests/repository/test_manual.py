"""Every command in the README and docs/ is real, and runs in the demo's workspace."""

import json
import re
import shutil
import subprocess
import time
from itertools import pairwise

import click
import pytest
from click.testing import CliRunner

from cockpit.base.system.programs import cockpit_argv
from cockpit.base.workspace.workspace import open_workspace
from cockpit.cli.launch import resume
from cockpit.cli.main import cockpit
from cockpit.core.actions.findings import Finding
from cockpit.demo.generate import Shop
from cockpit.demo.habits import add_habits
from support import model_api
from support.manual import Example, all_examples, examples_in
from support.memory import MODEL

api, model = model_api.api, model_api.model

CANNOT_RUN = {
    "": "it opens the app, which needs a terminal; test_in_a_terminal.py runs it",
    "demo": "it opens the app, which needs a terminal; .ci/packaging runs it",
    "web": "it serves until it is stopped; tests/web runs the server",
    "web link": "it needs a server; tests/web runs it with one",
    "web sign-out": "it needs a device; tests/web runs it with one",
    "inbox serve": "it serves until it is stopped; test_inbox.py runs the server",
    "calibration import-cairn": "it needs Cairn's database; test_calibration_imports.py runs it with one",
    "forget": "it needs a thread's id; test_kept.py runs it with one",
    **dict.fromkeys(
        ("evals run", "evals compare", "evals improve", "evals apply"),
        "it needs the real claude; end_to_end/test_evals.py runs it",
    ),
    "workspaces claim": "it needs a deleted repository; test_identity.py runs it with one",
    "jobs decide": "it needs an upstream repository; test_jobs.py runs it with one",
}
# What a command is given as well, so that it starts no thread and asks no question.
ADDED = {
    **dict.fromkeys(("resume", "launch", "cycle", "restore"), ("--print",)),
    **dict.fromkeys(("install", "uninstall", "triage inbox", "review score", "supervise"), ("--yes",)),
    **dict.fromkeys(("bank", "wrap-up"), ("--note", "Bids capped.")),
    "memory remember": ("--as", "fact"),
    "answer": ("--allow",),
    "calibration edit": ("--content", "Be brief."),
    "checkpoint save": ("--entry", "checkpoint.md"),
    "memory add": ("--text", "Green tea keeps for a year.", "--duplicate"),
}
# Where the right answer in the demo is exit status 1, with the words that say why.
REFUSALS = {"memory lint": "error", **dict.fromkeys(("answer", "reply", "stop"), "CLAUDE_CODE_SESSION_ID")}
REFUSALS |= dict.fromkeys(("standing correct", "standing retire"), "No line with the id")
REFUSALS["end"] = "Only a person may merge"
# The examples run as if inside a thread, except for these, which reach beyond its workspace.
A_PERSONS = {"-A", "--all-workspaces", "--global", "export", "cron", "selfmod"}
AS_A_PERSON = {"CLAUDE_CODE_SESSION_ID": None}
SAMPLES = {
    "N": "32",
    "DAY": "2099-01-01",
    ("memory retire", "NOTE"): "tea",
    "M": "38",
    "H": "40",
    "D": "200",
    "YYYY-MM-DD": "2026-01-01",
    "FILE": "entry.md",
    "DIR": "out",
    "FOLDER": "cases",
    "DATE": "2099-01-01",
    "1-10": "7",
    "/path/to/workspace": ".",
    ("checkpoint save", "FILE"): "checkpoint.md",
    ("calibration mode", "novice|expert|none"): "expert",
    ("supervise", "ID"): Finding("absorption", "", sessions=("29", "32")).id,
    ("ask", "NAME"): "haiku",
    ("jobs run", "NAME"): "weekly-triage",
}
ANSWER = {
    "items": [{"source": "S1", "title": "Check the bids"}],
    **{name: [] for name in ("arc", "claims", "keywords", "prompts")},
    "findings": [],
    "classes": ["follow-up"],
    "writes": [{"destination": "pending", "title": f"Audit campaign {name}"} for name in "ABCDE"],
}


def find(words):
    """The command that the words name: its path, itself, and the options of it and its groups."""
    command, path = (resume, ["resume"]) if words[0] == "claude-resume" else (cockpit, [])
    known = {"--help", "-h"}
    for word in [*words[1:], ""]:
        known.update(
            name for parameter in command.params for name in parameter.opts + parameter.secondary_opts
        )
        if isinstance(command, click.Group) and (below := command.get_command(click.Context(command), word)):
            command, path = below, [*path, word]
    if path == ["review"] and words[2:]:
        return find([*words[:2], "send", *words[2:]])
    return " ".join(path), command, known


def unknown_words(example):
    words = example.spellings()[0]
    path, command, known = find(words)
    after = words[1 + len(path.split()) :][:1] if isinstance(command, click.Group) else []
    return [word for word in after if word[0] != "-"] + [o for o in example.options if o not in known]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """The demo, generated once. Its files name their own paths, so each copy must lie where it did."""
    folder = tmp_path_factory.mktemp("manual").resolve()
    shop = Shop(folder / "demo", time.time())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLAUDE_CONFIG_DIR", str(shop.claude))
        patch.setenv("COCKPIT_HOME", str(folder / "cockpit"))
        shop.generate()
    shutil.copytree(folder / "demo", folder / "original")
    return shop, folder


class Demo:
    def __init__(self, project, monkeypatch, shop, folder):
        (folder / "demo").rename(project.home / "used")
        shutil.copytree(folder / "original", folder / "demo")
        shutil.copytree(folder / "cockpit/state", project.home / "cockpit/state")
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(shop.claude))
        monkeypatch.chdir(shop.root)
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
        monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", shop.threads["32"].id)
        self.shop, self.project = shop, project
        project.root = shop.root
        # The copy takes the original's place, before an example can make a repository of it.
        open_workspace(shop.root)
        project.write("entry.md", "Bids capped.\n\n**Next action:** Watch the clicks.\n")
        project.write("checkpoint.md", "## Working on: Cart\n\n### Summary\n\nTotals are rounded once.\n")
        project.configure("[health]\nlint = 'exit 0'")
        project.write("cases/a.md", "---\nverdict: approve\n---\nCap the bids.\n")

    def prepare(self, path, words):
        """Do what a user would have done before. Returns the ids that they would have been shown."""
        project = self.project
        if "--semantic" in words:
            if not MODEL.is_dir():
                pytest.skip("it would download the model, and COCKPIT_TEST_MODEL names none")
            project.configure(f"[recall]\nmodel = {json.dumps(str(MODEL))}")
        if "--check" in words and path == "memory budget":
            project.run("memory", "budget", "--accept")
        if "--apply" in words and path == "bank-full":
            return {words[words.index("--apply") + 1]: project.json("bank-full", "32")["id"]}
        if path.startswith(("audit", "evals")):
            add_habits(self.shop, project.workspace)
            kind = {"audit wrapper": "repeated-command", "audit pitfall": "retry-loop"}.get(
                path, "repeated-prompt"
            )
            return {"ID": next(f["id"] for f in project.json("audit")["findings"] if f["kind"] == kind)}
        if path == "review took":
            return {"ID": project.json("review", "entry.md")["id"]}
        if path in ("resume", "launch"):
            self.shop.threads["32"].registry_path.unlink(missing_ok=True)
        if path == "checkpoint restore":
            project.run("checkpoint", "save", "--entry", "checkpoint.md")
        if path == "memory retire":
            project.write("memory/tea.md", "Green tea keeps for a year.")
        if path == "commit":
            project.git("init", "-q")
        if path.startswith("triage "):
            item = project.json("triage")["items"][0]["id"]
            if path == "triage undo":
                project.run("triage", "close", item)
            return {"ID": item}
        if path.startswith("calibration"):
            return self.prepare_calibration(path)
        if path == "diff" or "--worktree" in words:
            for step in (["init", "-q"], ["commit", "-qm", "Start", "--allow-empty"]):
                project.git("-C", str(self.shop.root), *step)
        if path.startswith("workspaces"):
            project.run("workspaces", "add", ".", "--name", "shop")
            return {"DIR": ".", "NAME": "shop"}
        if path == "thread":
            return dict.fromkeys(("FILE", "UUID"), str(self.shop.threads["32"].path))
        return {"UUID": self.shop.threads[""].id, **({"N": self.ended} if path == "reopen" else {})}

    def prepare_calibration(self, path):
        if path == "calibration backfill":
            self.prepare("", ["--semantic"])
        self.project.run("calibration", "pin", 2)
        self.project.run("calibration", "export", "profile.json", env=AS_A_PERSON)
        case = self.project.json("calibration", "--review")["items"][0]["id"]
        return {"ID": "2", "CASE": str(case), "FILE": "profile.json", "THREAD": self.shop.threads["32"].id}

    @property
    def ended(self):
        return next(spec["id"] for spec in self.shop.specs if spec.get("ended"))

    def filled(self, path, command, words):
        """The words, with a value for each placeholder."""
        samples = SAMPLES | self.prepare(path, words)
        for before, word in pairwise(words):
            named = (p for p in command.params if before in p.opts or word in (p.metavar, p.name.upper()))
            choices = getattr(next((p.type for p in named), None), "choices", ())
            if word.isupper() and word.isalpha() and choices:
                yield choices[0]
            else:
                yield samples.get((path, word)) or samples.get(
                    word, "Cart" if word.isupper() and word != "-A" else word
                )

    def run(self, words, is_mention):
        path, command, _ = find(words)
        arguments = [*self.filled(path, command, words)]
        arguments += ["32"] if arguments == ["launch", "resume"] else []
        added = ADDED.get(path, ())
        is_given = added and not {
            added[0],
            "--entry",
            "--summary",
            "--file",
            "--deny",
            "--choice",
            "--always",
        }.isdisjoint(words)
        arguments += () if is_given else added
        if path == "mcp":
            # It takes over the real standard streams, and ends with its input.
            done = subprocess.run([*cockpit_argv(), *arguments], input="", capture_output=True, text=True)
            code, output = done.returncode, done.stderr
        else:
            program = cockpit if words[0] == "cockpit" else resume
            is_persons = A_PERSONS.intersection(words) or (path == "usage" and "--all" in words)
            env = AS_A_PERSON if is_persons else {}
            result = CliRunner().invoke(program, arguments, "What is next?", env, catch_exceptions=False)
            code, output = result.exit_code, result.output
        assert "Traceback" not in output
        if code == 2 and is_mention:
            assert re.search("Missing (argument|option|command)|Commands:", output)
        elif code:
            assert (code, REFUSALS.get(path, "\0") in output) == (1, True), f"{arguments}\n{output}"


EXAMPLES = all_examples()
# Prose often names a command that a block or the reference shows as well; once is enough.
RUNS = {tuple(map(tuple, e.spellings())): e for e in sorted(EXAMPLES, key=lambda e: e.kind != "prose")}


def test_commands_are_found_wherever_a_page_shows_them():
    page = (
        'Run `cockpit a --b`, not `cockpit/c` or `cockpit-hook d`.\n\n```sh\ncd x && cockpit e "f | g" \\\n'
        '  --h > i  # j\neval "$(cockpit k)"\nother -- cockpit l   says m\n```\n\n'
        "| `cockpit …` | Does |\n| --- | --- |\n| `n {o\\|p} [--q R]...` | Like `claude-resume S` |\n"
    )
    found = list(examples_in(page))
    assert [example.text for example in found] == [
        *("cockpit a --b", 'cockpit e "f | g" --h', "cockpit k", "cockpit l"),
        *("cockpit n {o|p} [--q R]...", "claude-resume S"),
    ]
    assert found[4].spellings() == [["cockpit", "n", "o"]]
    assert {example.kind for example in EXAMPLES} == {"block", "prose", "reference"}


@pytest.mark.parametrize(
    ("text", "unknown"),
    [("bnak 3", ["bnak"]), ("triage clsoe x", ["clsoe"]), ("bank [--notes TEXT]", ["--notes"])],
)
def test_a_slip_in_a_page_would_be_noticed(text, unknown):
    assert unknown_words(Example(f"cockpit {text}", "block", "")) == unknown


def test_every_command_and_option_in_the_manual_exists():
    assert [(e.page, e.text, words) for e in EXAMPLES if (words := unknown_words(e))] == []


@pytest.mark.parametrize("example", RUNS.values(), ids=lambda example: example.text[:60])
def test_the_example_runs(example, project, model, monkeypatch, original):
    spellings = example.spellings()
    path = find(spellings[0])[0]
    if {"--help", "--version"}.isdisjoint(spellings[0]) and path in CANNOT_RUN:
        pytest.skip(CANNOT_RUN[path])
    if path == "new" and not {"--task", "--item"}.isdisjoint(spellings[0]):
        pytest.skip("it starts a thread; end_to_end/test_background_work.py runs it")
    model.answer = lambda _: f"```json\n{json.dumps(ANSWER)}\n```\nVERDICT: approve"
    demo = Demo(project, monkeypatch, *original)
    for words in spellings:
        # A name alone, in a sentence or as the head of a group, may lack what the command needs.
        demo.run(words, is_mention=example.kind != "block" and words[1:] in ([], path.split()))
