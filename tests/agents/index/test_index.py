"""The index reads each byte once, and is right with any number of readers."""

import json
import os
import shutil
import subprocess
import sys
import threading

import pytest

from cockpit.agents.claude.locate import encode_folder
from cockpit.agents.claude.reader import ClaudeReader
from cockpit.agents.index import update
from cockpit.agents.index.place import index_path
from cockpit.agents.index.sources import IndexedFile
from cockpit.core.board import feed
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.sessions.survey import Survey
from support.project import ago
from support.rows import Chain, filed, found, said


def test_every_report_shares_one_reading_of_each_line(project, monkeypatch):
    taken, take = [], ClaudeReader.take
    monkeypatch.setattr(
        ClaudeReader, "take", lambda self, lines: take(self, (taken.append(one) or one for one in lines))
    )
    chain = filed(project)
    for turn in range(2):
        chain.exchange(f"Step {turn}", "Done.")
        for command in (
            "status",
            "usage",
            "fanout",
            "recall step",
            "tool-map",
            "retro",
            "timeline",
            "catch-up 32",
        ):
            project.json(*command.split())
        project.json("calibration", "extract", chain.id)
    assert taken == chain.path.read_bytes().splitlines(keepends=True)


def test_a_half_written_line_waits_and_another_file_starts_over(project):
    project.configure("[threads]\nkeep = false")
    chain = filed(project)
    chain.exchange("First", "One.")
    chain.prompt("Second")
    whole = chain.path.read_bytes()
    for cut, expected in (
        (-40, ["First", "One."]),
        (-1, ["First", "One.", "Second"]),
        (None, ["First", "One.", "Second"]),
    ):
        chain.path.write_bytes(whole[:cut])
        assert said(project, chain) == expected
    chain.reply("Two words.")
    assert found(project, "words")[0]["line"] == 4
    chain.path.write_bytes(whole.replace(b"First", b"Other"))
    assert (said(project, chain), found(project, "first")) == (["Other", "One.", "Second"], [])


def test_many_processes_read_growing_files_at_once(project):
    chains = [Chain(project.thread()) for _ in range(8)]
    project.session(threads=chains)
    commands = [["status"], ["usage"], ["recall", "step"], ["fanout"]] * 2
    running = [
        subprocess.Popen(
            [sys.executable, "-m", "cockpit", *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        for words in commands
    ]
    turns = 0
    while turns < 3 or (turns < 2000 and any(process.poll() is None for process in running)):
        for chain in chains:
            chain.now = ago(60)
            chain.exchange(f"Step {turns}", "Done.", 100)
        turns += 1
    assert [(process.communicate()[1], process.returncode) for process in running] == [(b"", 0)] * 8
    assert project.json("usage")["totals"]["input"] == 800 * turns
    assert project.status()["unbanked"]["prompts"] == 8 * turns


def test_it_answers_where_no_cache_can_be_written(project):
    chain = filed(project)
    chain.exchange("Price the mugs", "Done.")
    os.makedirs(index_path())
    assert (project.status()["unbanked"]["prompts"], said(project, chain)[0]) == (1, "Price the mugs")


def test_a_long_first_reading_shows_how_much_is_left(project, monkeypatch):
    chains = [Chain(project.thread()) for _ in range(3)]
    project.session(threads=chains)
    for chain in chains:
        chain.exchange("Go", "Done.")
    clock, boards = iter(range(0, 10**6, 6)), []
    monkeypatch.setattr(update, "_BATCH", 1)
    monkeypatch.setattr(
        feed, "time", type("Slow", (), {"monotonic": lambda: next(clock), "thread_time": float})
    )
    feed._Followed(BoardBuilder(project.workspace), threading.Event())._build(boards.append)
    assert [board.complete for board in boards] == [False, False, True]
    assert boards[0].unread > boards[1].unread > boards[2].unread == 0


def reports(project):
    """How many threads each report takes for the workspace's."""
    board = project.json("status")
    return (
        sum(bool(row["context"]) for row in board["sessions"] + board["unfiled"]),
        project.json("usage")["totals"]["input"] // 1000,
        len(found(project, "mugs")),
        project.json("tool-map")["threads"],
    )


@pytest.mark.parametrize(
    "how", ["linked folder", "moved with its transcripts", "moved and linked", "renamed"]
)
def test_one_rule_says_which_threads_are_the_workspaces(project, monkeypatch, how):
    if "linked" in how and sys.platform == "win32":
        pytest.skip("a link needs a privilege")
    old, new = project.root, project.root.with_name("store")
    threads = [filed(project), *(Chain(project.thread(cwd=old / folder)) for folder in ("", "site"))]
    threads += [
        Chain(project.thread(cwd=old.with_name(name))) for name in ("shop-two", "shop.site", "store-two")
    ]
    for chain in threads:
        chain.exchange("Price the mugs", "Done.")
    assert reports(project) == (3, 3, 3, 3)
    projects = project.claude / "projects"
    if how == "linked folder":
        (projects / encode_folder(old)).rename(project.home / "shared")
        (projects / encode_folder(old)).symlink_to(project.home / "shared")
    else:
        monkeypatch.chdir(project.home)
        project.root = old.rename(new)
        monkeypatch.chdir(new)
    if how == "moved and linked":
        old.symlink_to(new)
    elif how == "moved with its transcripts":
        threads[4].path.unlink()
        for folder in ("", "site"):
            (projects / encode_folder(old / folder)).rename(projects / encode_folder(new / folder))
    assert reports(project) == (3, 3, 3, 3)
    shutil.rmtree(project.home / "cockpit/cache")
    assert reports(project) == (3, 3, 3, 3)


def test_each_account_has_its_own_limits_in_every_workspace(project):
    second = project.home / ".claude-b"
    project.configure(f"[paths]\nclaude = [{json.dumps(str(second))}]")
    chain = filed(project)
    for folder, percent, hours in ((project.claude, 92, 1), (second, 4, 4), (project.claude, 95, 1)):
        limits = {"five_hour": {"used_percentage": percent, "resets_at": ago(-60 * hours)}}
        project.hook(
            "Status", chain, "statusline", env={"CLAUDE_CONFIG_DIR": str(folder)}, rate_limits=limits
        )
    for root in (project.root, project.home):
        limits = project.json("usage", "--root", root)["limits"]
        assert [(one["account"], one["percent"]) for one in limits] == [
            (str(project.claude), 95),
            (str(second), 4),
        ]


def test_surveys_share_what_has_not_changed_and_see_what_has(project):
    chain = filed(project)
    chain.exchange("First", "One.")
    workspace = project.workspace
    (path,) = workspace.root.rglob("session-32*.md")
    os.utime(path, (ago(5), ago(5)))

    def held():
        survey = Survey(workspace)
        return survey.session("32"), *survey.threads.sources(chain.id).values()

    before = held()
    assert all(one is other for one, other in zip(before, held(), strict=True))
    chain.exchange("Second", "Two.")
    with path.open("a", encoding="utf-8") as file:
        file.write("\n### Bank entry — 2020-01-01 10:00\nLater.\n")
    session, source = held()
    assert (len(session.banks), len(source.history.prompts)) == (len(before[0].banks) + 1, 2)
    assert len(before[1].history.prompts) == 1


def test_hours_are_the_same_from_a_record_whose_times_are_not_packed(project, monkeypatch):
    def leave_unpacked(source, summary):
        source.summary = summary

    filed(project).exchange("Go", "Done.")
    packed = project.json("usage")
    os.remove(index_path())
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(IndexedFile, "summarize", leave_unpacked)
        project.json("usage")
    assert project.json("usage") == packed
    assert packed["hours"] > 0 < packed["agent_hours"]


def test_a_process_that_starts_later_cuts_the_same_batches():
    sizes = dict(enumerate([30 << 20, 5 << 20, 4 << 20, *[1 << 20] * 9, *[10] * 70]))
    batches = list(update._batches(sizes))
    assert [file for batch in batches for file in batch] == list(sizes)
    assert [len(batch) for batch in batches] == [1, 2, 8, 29, 32, 10]
    left = {file: size for file, size in sizes.items() if file not in batches[0] + batches[2]}
    assert list(update._batches(left)) == [batches[1], *batches[3:]]
