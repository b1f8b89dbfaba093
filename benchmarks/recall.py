"""Recall's quality on public notes, and its speed on generated ones."""

import itertools
import json
import math
import os
import random
import shutil
import statistics
import subprocess
import time
import tomllib
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.figures import Figure, Invalid
from benchmarks.rig import own_home
from cockpit.base.search.words import query_words
from cockpit.base.workspace.workspace import Workspace, open_workspace
from cockpit.features.memory.recall.engine import Recall

HERE = Path(__file__).resolve().parent
_NOTES = 10_000
_HEADER = ("name", "description", "supersedes")


def workspace_in(folder: Path, model: Path | None) -> Workspace:
    for name in ("cockpit", "shop/memory"):
        (folder / name).mkdir(parents=True)
    if model:
        (folder / "cockpit/config.toml").write_text(f"[recall]\nmodel = '{model}'\n", "utf-8")
    return open_workspace(folder / "shop")


def _engines(workspace: Workspace, model: Path | None) -> Iterator[tuple[str, Recall, float]]:
    """Each kind of search, with the seconds that its first index took."""
    for meaning in (False, True) if model else (False,):
        engine, began = Recall(workspace, meaning=meaning), time.perf_counter()
        engine.refresh(math.inf)
        if engine.by_meaning != meaning:
            raise Invalid(engine.warning)
        yield "Words and meaning" if meaning else "Words", engine, time.perf_counter() - began


def grep(folder: Path, question: str) -> list[Path]:
    """grep at its best: one `grep -rilF` for each word that is no stop word, and files by words matched."""
    counts = Counter()
    for word in query_words(question):
        found = subprocess.run(["grep", "-rilF", "--", word, folder], capture_output=True, text=True)
        counts.update(map(Path, found.stdout.splitlines()))
    return sorted(counts, key=lambda path: (-counts[path], path))


def quality(options: Namespace) -> Iterator[Figure]:
    if not options.data:
        return
    with own_home() as folder:
        workspace = workspace_in(folder, options.model)
        memory = workspace.root / "memory"
        for repository in (options.data / "memory").iterdir():
            (memory / repository.name.partition("+")[2]).mkdir()
            for note in repository.rglob("*.md"):
                shutil.copy(note, memory / repository.name.partition("+")[2])
        labels = tomllib.loads((HERE / "recall_questions.toml").read_text("utf-8"))
        questions = [(question, memory / name) for name, asked in labels.items() for question in asked]

        def shares(search: Callable[[str], list[Path]]) -> list[float]:
            answers = [(right, search(question)) for question, right in questions]
            return [100 * sum(right in found[:n] for right, found in answers) / len(answers) for n in (3, 1)]

        grep_top, grep_first = shares(lambda question: grep(memory, question))
        for name, engine, _ in _engines(workspace, options.model):
            top, first = shares(lambda asked, engine=engine: [hit.path for hit in engine.search(asked, 3)])
            floor = 85 if engine.by_meaning else 70
            yield Figure(
                f"{name}: the right note is in the top 3", top, "%", grep_top, "grep", at_least=floor
            )
            yield Figure(f"{name}: it comes first", first, "%", grep_first, "grep")
    yield from hard_questions(options.model)


def hard_shares(model: Path | None, half: int) -> Iterator[tuple[str, dict[str, list[bool]]]]:
    """For each kind of question, whether the right note was in the top 3. Half 0 was tuned on."""
    labelled, now = tomllib.loads((HERE / "recall_hard.toml").read_text("utf-8")), time.time()
    with own_home() as folder:
        workspace = workspace_in(folder, model)
        for note in labelled["note"]:
            path, then = workspace.root / f"memory/{note['name']}.md", now - 86400 * note["days_ago"]
            fields = (f"{key}: {json.dumps(note[key])}\n" for key in _HEADER if key in note)
            path.write_text(f"---\n{''.join(fields)}---\n\n{note['text']}\n", "utf-8")
            os.utime(path, (then, then))
        for name, engine, _ in _engines(workspace, model):
            kinds = defaultdict(list)
            for asked in labelled["questions"][half::2]:
                found = [hit.path.stem for hit in engine.search(asked["text"], 3)]
                kinds[asked["kind"]].append(asked["note"] in found)
            yield name, kinds


def hard_questions(model: Path | None) -> Iterator[Figure]:
    for name, kinds in hard_shares(model, 1):
        share = 100 * statistics.mean(found for answers in kinds.values() for found in answers)
        yield Figure(f"{name}: hard questions, top 3", share, "%", at_least=60 if name == "Words" else 88)


def speed(options: Namespace) -> Iterator[Figure]:
    # Real words with Zipf's frequencies, so that a common one is in most notes.
    text = " ".join(path.read_text("utf-8") for path in sorted((HERE.parent / "cockpit").rglob("*.py")))
    words = [word for word, _ in Counter(filter(str.isalpha, text.lower().split())).most_common()]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    chance = random.Random(1)

    def prose(length: int) -> str:
        return " ".join(chance.choices(words, cum_weights=weights, k=length))

    with own_home() as folder:
        workspace = workspace_in(folder, options.model)
        paths = [workspace.root / f"memory/project_{number}.md" for number in range(_NOTES)]
        for path in paths:
            header = f"---\nname: {prose(3)}\ndescription: {prose(12)}\ntype: project\n---\n"
            path.write_text(f"{header}\n{prose(50)}\n\n**Why:** {prose(40)}\n", "utf-8")
        queries = [prose(chance.randint(2, 12)) for _ in range(300)]
        for name, engine, indexed in _engines(workspace, options.model):
            times = []
            for query in queries:
                began = time.perf_counter()
                engine.search(query, 40, typing=True)
                times.append(time.perf_counter() - began)
            yield Figure(f"{name}: a query's median", statistics.median(times), at_most=0.05)
            yield Figure(f"{name}: its 95th percentile", statistics.quantiles(times, n=20)[-1], at_most=0.05)
            yield Figure(f"{name}: the worst", max(times))
            with paths[7].open("a", encoding="utf-8") as file:
                file.write(f"\n{prose(20)}\n")
            began = time.perf_counter()
            if (changed := len(engine.refresh(math.inf))) != 1:
                raise Invalid(f"one file changed, and {changed} were read again")
            yield Figure(
                f"{name}: one changed file", time.perf_counter() - began, "s", indexed, "The first index"
            )
