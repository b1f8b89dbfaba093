"""What outlives a transcript, and forgetting it."""

import io
import os
import shutil
import sys

import pytest
import zstandard

from cockpit.agents.index.packing import pack
from cockpit.features.calibration import deliveries
from cockpit.features.calibration.records import Delivery, Preference
from cockpit.features.calibration.store import writing
from cockpit.features.memory.insights import Insight, add_insights
from support.project import ago
from support.rows import Chain, filed, found, said

WORDS = ["What is the zebrawood postage?", "It is 3.20 for zebrawood."]


@pytest.fixture
def chain(project):
    chain = filed(project)
    chain.prompt(WORDS[0])
    chain.call("Bash", "quokka in the output")
    chain.reply(WORDS[1])
    return chain


def kept_files(project):
    return sorted((project.home / "cockpit/state/kept").glob("*/*"))


def expire(project, *chains):
    for chain in chains:
        chain.path.unlink()
    shutil.rmtree(project.home / "cockpit/cache", ignore_errors=True)


def holders(project, word):
    """Every file of Cockpit's that has the word, compressed or not."""

    def has(data):
        starts = [at for at in range(len(data)) if data.startswith(b"\x28\xb5\x2f\xfd", at)]
        frames = (zstandard.ZstdDecompressor().stream_reader(io.BytesIO(data[at:])) for at in starts)
        return word.encode() in data or any(word.encode() in frame.read(1 << 20) for frame in frames)

    return [
        path.name
        for path in (project.home / "cockpit").rglob("*")
        if path.is_file() and has(path.read_bytes())
    ]


@pytest.mark.parametrize("reader", ["status", "usage", "recall postage", "catch-up 32", "the Stop hook"])
def test_words_and_tokens_outlive_the_transcript_and_the_cache(project, chain, reader):
    project.hook("Stop", chain) if "hook" in reader else project.run(*reader.split())
    expire(project, chain)
    assert said(project, chain) == said(project, chain.id[:8]) == WORDS
    assert [turn["text"] for turn in project.json("catch-up", "32")["said"]] == WORDS
    assert [(hit["session"], hit["thread"]) for hit in found(project, "postage")] == [("32", chain.id)]
    assert [(row["id"], row["input"]) for row in project.json("usage")["sessions"]] == [("32", 2000)]
    assert not holders(project, "quokka")


def test_of_an_unfiled_thread_only_the_tokens_are_kept_until_it_is_filed(project):
    project.session()
    loose, later = Chain(project.thread()), Chain(project.thread())
    loose.exchange("About the quokka", "Yes.")
    later.exchange(*WORDS)
    assert found(project, "quokka")
    project.run("adopt", later.id, "32")
    loose.path.unlink(), later.path.unlink()
    assert (said(project, loose), said(project, later)) == ([], WORDS)
    assert not holders(project, "quokka")
    expire(project)
    assert [project.json("usage", *more)["totals"]["input"] for more in ((), ("--all",))] == [2000, 2000]


def test_a_kept_reply_is_not_counted_again_in_its_fork(project, chain):
    fork = chain.fork(project)
    fork.exchange("Bank", "Banked.", 5)
    before = project.json("usage")
    for gone in (chain, fork):
        expire(project, gone)
        assert project.json("usage") == before


def test_a_reading_from_another_workspace_keeps_the_words(project, chain):
    project.run("status")
    expire(project)
    project.run("usage", "--all", "--root", project.home)
    expire(project, chain)
    assert said(project, chain) == WORDS


@pytest.mark.parametrize("cache", ["stays", "goes"])
def test_a_thread_that_runs_on_after_a_clean_up_loses_nothing(project, chain, cache):
    project.run("status")
    expire(project, chain) if cache == "goes" else chain.path.unlink()
    chain.exchange("And abroad?", "It is 9.")
    assert said(project, chain) == [*WORDS, "And abroad?", "It is 9."]
    assert project.json("usage")["totals"]["input"] == 3000


def bill(project):
    usage = project.json("usage")
    return usage["totals"], usage["hours"], usage["agent_hours"]


@pytest.mark.parametrize("noticed", ["while the transcript is there", "once it is gone"])
@pytest.mark.parametrize("fault", ["emptied", "cut", "changed unseen"])
def test_a_damaged_kept_file_is_written_again(project, chain, fault, noticed):
    before = bill(project)
    (path,) = kept_files(project)
    data, status = path.read_bytes(), path.stat()
    path.write_bytes({"emptied": b"", "cut": data[:-9], "changed unseen": data[:-9] + bytes(9)}[fault])
    if fault == "changed unseen":
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    if noticed == "once it is gone":
        chain.path.unlink()
        assert project.json("status")["problems"] == []
    else:
        project.run("status")
        assert path.read_bytes() == data or fault == "changed unseen"
        chain.path.unlink()
        project.run("usage")
    expire(project)
    assert (bill(project), said(project, chain), kept_files(project)) == (before, WORDS, [path])


def test_a_kept_file_is_on_the_disk_before_it_takes_its_name(project, chain, monkeypatch):
    synced, sync = [], os.fsync

    def noting(descriptor):
        synced.append((os.fstat(descriptor).st_size, len(list(project.home.rglob("*.zst")))))
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", noting)
    project.run("usage")
    assert (kept_files(project)[0].stat().st_size, 0) in synced


@pytest.mark.parametrize("cache", ["stays", "goes"])
@pytest.mark.parametrize("left", [slice(0, 2), slice(4, None), slice(0, 0)], ids=["start", "end", "nothing"])
def test_a_transcript_that_comes_back_shorter_takes_nothing_away(project, chain, left, cache):
    chain.now += 300
    chain.exchange("And abroad?", "It is 9.")
    before = bill(project), said(project, chain)
    chain.path.write_bytes(b"".join(chain.path.read_bytes().splitlines(keepends=True)[left]))
    if cache == "goes":
        expire(project)
    assert (bill(project), said(project, chain)) == before
    expire(project, chain)
    assert (bill(project), said(project, chain)) == before


def test_a_thread_that_begins_again_keeps_its_hours(project, chain):
    _, hours, agent_hours = bill(project)
    chain.path.unlink()
    chain.now += 1800
    chain.exchange("And abroad?", "It is 9.")
    assert bill(project)[1:] == pytest.approx((hours + 60 / 3600, agent_hours + 5 / 3600), abs=0.0002)


def test_a_kept_file_holds_no_secret(project):
    chain = filed(project)
    chain.exchange("Log in with password=quokka-42", "I sent Bearer quokka-42.")
    project.run("status")
    expire(project, chain)
    assert holders(project, "quokka") == []
    assert said(project, chain) == ["Log in with password=[masked]", "I sent Bearer [masked]"]


def test_the_hooks_alone_keep_the_hours_and_tokens_of_unfiled_threads(project):
    project.session()
    own, cut_off = Chain(project.thread()), Chain(project.thread(), start=3000)
    for chain in (own, cut_off):
        chain.exchange(*WORDS)
    os.utime(cut_off.path, (cut_off.now, cut_off.now))
    project.hook("Stop", own)
    expire(project, own, cut_off)
    tokens, hours, _ = bill(project)
    assert (tokens["input"], hours) == (2000, pytest.approx(2 / 60, abs=0.0001))


@pytest.mark.parametrize(("days", "warns"), [(20, False), (29, True)])
def test_the_brief_warns_before_an_unfiled_threads_words_expire(project, days, warns):
    project.session()
    chain = Chain(project.thread(), start=days * 1440)
    chain.exchange(*WORDS)
    os.utime(chain.path, (chain.now, chain.now))
    assert (f"cockpit adopt {chain.id[:8]} N" in project.run("brief").stdout) == warns
    project.run("adopt", chain.id[:8], "32")
    assert "cockpit adopt" not in project.run("brief").stdout
    expire(project, chain)
    assert said(project, chain) == WORDS


def test_one_setting_turns_keeping_off(project, chain):
    project.configure("[threads]\nkeep = false")
    assert found(project, "zebrawood")
    chain.path.unlink()
    assert project.json("usage")["totals"]["input"] == 0
    assert (kept_files(project), holders(project, "zebrawood")) == ([], [])


@pytest.mark.skipif(sys.platform == "win32", reason="there the profile folder is private")
def test_what_is_kept_is_private_to_the_account(project, chain):
    project.run("status")
    (path,) = kept_files(project)
    index = next((project.home / "cockpit/cache").glob("transcripts-*"))
    assert [one.stat().st_mode & 0o077 for one in (path, path.parent, path.parents[1], index)] == [0] * 4


@pytest.mark.parametrize("fault", ["cut", "newer"])
def test_a_kept_file_that_cannot_be_read_is_named_and_left_alone(project, chain, fault):
    project.run("status")
    (path,) = kept_files(project)
    data = path.read_bytes()[:-9] if fault == "cut" else pack({"version": 2})
    path.write_bytes(data)
    expire(project, chain)
    (problem,) = project.json("status")["problems"]
    assert (
        path.name in problem["path"]
        and ("damaged" if fault == "cut" else "newer Cockpit") in problem["message"]
    )
    assert (project.json("usage")["totals"]["input"], path.read_bytes()) == (2000 * (fault == "cut"), data)


def kept_by_the_release(project, text):
    """This gives a thread that has only a kept file of version 1, and that file."""
    thread = "11111111-0000-4000-8000-000000000000"
    project.session(threads=[thread])
    summary = {"head": {"cwd": "/shop", "started": 1.7e9}, "last_active": 1.7e9 + 9}
    history = {"prompts": [["a", 1.7e9, "", "", "", False, 1]], "todos": [["", 1.7e9, text]]}
    header = {"version": 1, "thread": thread, "agent": "claude", "is_main": True, "session": "32"}
    lines = [
        header | {"summary": summary, "history": history},
        {"replies": [[7, 1.7e9, 1, 2, 3, 4, 8, False]]},
        {"said": [["You", 1.7e9, text, "a", 1, 1, False]]},
    ]
    folder = project.home / "cockpit/state/kept/-shop"
    folder.mkdir(parents=True)
    path = folder / f"{thread}.00000000-1700000000.jsonl.zst"
    path.write_bytes(b"".join(map(pack, lines)))
    return thread, path


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_secret_that_the_release_kept_is_masked_and_no_other_word_is_lost(project, is_damaged):
    thread, path = kept_by_the_release(project, "Log in with password=quokka-42 today")
    if is_damaged:
        path.write_bytes(path.read_bytes() + b"no frame")
    before, old_index = path.read_bytes(), project.home / "cockpit/cache/transcripts-1.sqlite"
    old_index.parent.mkdir(exist_ok=True)
    old_index.write_text("quokka-42")
    for command in (["recall", "log", "--transcripts"], ["catch-up", "32"]):
        shown = project.run(*command).stdout
        assert "password=[masked] today" in shown and "quokka" not in shown
    if is_damaged:
        assert path.read_bytes() == before
    else:
        assert holders(project, "quokka") == []
    expire(project)
    assert said(project, thread) == ["Log in with password=[masked] today"]
    assert list(project.json("usage")["totals"].values()) == [1, 2, 3, 4]


def test_version_1_of_the_kept_file_opens(project):
    thread, _ = kept_by_the_release(project, "Hello")
    assert (said(project, thread), project.status()["unbanked"]["prompts"]) == (["Hello"], 1)
    assert list(project.json("usage")["totals"].values()) == [1, 2, 3, 4]


@pytest.mark.parametrize("transcript", ["stays", "is gone"])
def test_forget_leaves_no_word_anywhere_for_good(project, chain, transcript):
    fork = chain.fork(project)
    fork.exchange("Carry on with the mugs", "Carrying on.")
    project.session("40", threads=[fork])
    add_insights(project.root, [Insight("fact", "Zebrawood: zebrawood ships at 3.20")], chain.id, ago(1))
    with writing() as store:
        row = store.insert(
            Preference("Give prices", "explicit", 0.9, uid="u", quote=WORDS[0], origin=chain.id)
        )
        deliveries.log(store, Delivery(row, chain.id, ago(1), "d", prompt=WORDS[0]))
    assert found(project, "zebrawood")
    assert len(holders(project, "zebrawood")) >= 6
    if transcript == "is gone":
        chain.path.unlink()
    assert "--yes" in project.run("forget", chain.id, code=1).stderr
    project.run("forget", chain.id, "--yes")
    for _ in range(2):
        assert holders(project, "zebrawood") == []
        assert (said(project, chain), project.json("recall", "zebrawood")["results"]) == ([], [])
        assert said(project, fork) == ["Carry on with the mugs", "Carrying on."]
        assert project.json("usage")["totals"]["input"] == 3000
        assert holders(project, "zebrawood") == []
        expire(project)


def test_the_board_shows_no_forgotten_word_until_the_thread_speaks_again(project):
    chain = Chain(project.thread())
    chain.exchange("My password is quokka", "I stored quokka.")
    assert project.run("status", "--json").stdout.count("quokka") >= 2
    project.run("forget", chain.id, "--yes")
    assert "quokka" not in project.run("status", "--json").stdout
    chain.now = ago(-1)
    chain.exchange("Go on", "About the mugs.")
    assert "About the mugs." in project.run("status", "--json").stdout


def test_forgetting_a_fork_leaves_its_parents_words(project, chain):
    fork = chain.fork(project)
    fork.exchange("About the quokka", "Yes.")
    project.run("forget", fork.id, "--yes")
    assert (said(project, chain), said(project, fork)) == (WORDS, [])


def test_kept_files_that_are_written_together_all_reach_the_disk_before_any_takes_its_name(
    project, chain, monkeypatch
):
    for _ in range(2):
        Chain(project.thread()).exchange("And abroad?", "It is 9.")
    synced, sync = [], os.fsync

    def noting(descriptor):
        synced.append((os.fstat(descriptor).st_ino, len(list(project.home.rglob("*.zst")))))
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", noting)
    project.run("usage")
    files = kept_files(project)
    assert len(files) == 3
    assert {(path.stat().st_ino, 0) for path in files} <= set(synced)
    if sys.platform != "win32":
        assert synced.count((files[0].parent.stat().st_ino, 3)) == 1
