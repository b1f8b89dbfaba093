"""Random stories of repositories and threads, in each of which every word and minute has one owner."""

import csv
import io
import os
import random
import re
import shutil
import sys
import time
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest

from cockpit.agents.claude.sample import Transcript
from cockpit.base.workspace.workspace import open_workspace
from cockpit.core.actions.filing import file_under
from cockpit.core.sessions.survey import Survey
from cockpit.features.handoff.catch_up import join_session

SEEDS = int(os.environ.get("COCKPIT_TEST_STORIES", 4))
STEPS_IN_A_MONTH = 14


@dataclass(eq=False)
class Repository:
    root: Path
    words: set[str] = field(default_factory=set)
    """These are all the words that were said or noted in it."""
    threads: list[Transcript] = field(default_factory=list)
    bills: dict[tuple[date, date], list] = field(default_factory=dict)


class Story:
    """Folders move by the real clock. The work is done by the story's own, some months ahead of it."""

    def __init__(self, project, seed):
        self.project, self.random = project, random.Random(seed)
        self.repositories, self.vacated, self.prompts = [], [], []
        self.now = self.month_after(time.time() + 40 * 86_400)
        self.closed_months, self.count = [], 0

    @staticmethod
    def month_after(ts):
        later = datetime.fromtimestamp(ts).replace(day=1, hour=9, minute=0, second=0) + timedelta(days=32)
        return later.replace(day=1).timestamp()

    def run(self, repository, *arguments):
        return self.project.run(*arguments, "--root", repository.root).stdout

    def word(self, repository):
        self.count += 1
        repository.words.add(word := f"zq{self.count}qz")
        return word

    def free_path(self, not_in=None):
        """The path is new, or lies inside a repository, or is one that another repository has left."""
        self.count += 1
        name = self.random.choice(["site", f"repo{self.count}"])
        places = [self.project.root / f"client{self.count}" / name, self.project.root / name]
        places += [one.root / name for one in self.repositories[:2]] + self.vacated * 2
        return self.random.choice(
            [p for p in places if not p.exists() and not (not_in and p.is_relative_to(not_in))]
        )

    def within(self, root):
        return [one for one in self.repositories if one.root.is_relative_to(root)]

    def make(self, path=None):
        made = Repository(path or self.free_path())
        (made.root / ".git").mkdir(parents=True)
        (made.root / ".git/HEAD").write_text("ref: refs/heads/main\n")
        self.repositories.append(made)
        if self.random.random() < 0.5:
            self.run(made, "init", "--private")
        for name in ("First", "Second"):
            self.run(made, "new", name)
        self.run(made, "learnings", "add", "lesson", self.word(made))

    def enlist(self, one):
        self.project.run("workspaces", "add", one.root)

    def move(self, one):
        old, new = one.root, self.free_path(not_in=one.root)
        new.parent.mkdir(parents=True, exist_ok=True)
        old.rename(new)
        self.vacated.append(old)
        for inner in self.within(old):
            inner.root = new / inner.root.relative_to(old)

    def copy(self, one):
        new = self.free_path(not_in=one.root)
        shutil.copytree(one.root, new)
        for inner in self.within(one.root):
            self.repositories.append(made := Repository(new / inner.root.relative_to(one.root)))
            while len(Survey(open_workspace(made.root)).sessions) < 2:
                self.run(made, "new", "More")

    def replace(self, one):
        shutil.rmtree(one.root)
        self.repositories = [other for other in self.repositories if other not in self.within(one.root)]
        self.make(one.root)

    def start_thread(self, one):
        open_workspace(one.root)
        thread = Transcript(self.project.claude, one.root)
        thread.row("system", time.time())
        one.threads.append(thread)
        self.work(one, thread)
        if self.random.random() < 0.7:
            self.file(one, thread)

    def work(self, one, thread=None):
        present = [thread for thread in one.threads if thread.path.exists()]
        if thread := thread or (present and self.random.choice(present)):
            for _ in range(self.random.randint(1, 3)):
                self.now += self.random.choice([20, 200, 800, 4000])
                thread.prompt(self.now, f"remember {self.word(one)}")
                thread.reply(self.now + 5, "Done.")
                self.prompts.append(self.now)
            self.now += 10
            os.utime(thread.path, (self.now, self.now))

    def file(self, one, thread=None):
        survey = Survey(open_workspace(one.root), self.now)
        if thread := thread or (one.threads and self.random.choice(one.threads)):
            session = self.random.choice(survey.sessions)
            if self.random.random() < 0.5:
                file_under(survey, thread.id, session)
            else:
                join_session(survey, session, thread.id)

    def expire(self, one):
        self.run(one, "usage")
        if one.threads:
            self.random.choice(one.threads).path.unlink(missing_ok=True)

    def step(self):
        events = [self.start_thread] * 4 + [self.work, self.file, self.move] * 2
        event = self.random.choice([*events, self.enlist, self.copy, self.replace, self.expire, self.make])
        one = self.random.choice(self.repositories)
        print(event.__name__, one.root.relative_to(self.project.root))
        # The file system's clock is coarser than that of a transcript's rows.
        time.sleep(0.02)
        event() if event == self.make else event(one)

    def bill(self, one, *days):
        return list(csv.DictReader(io.StringIO(self.run(one, "usage", "--csv", *days))))

    def check(self):
        hours = 0
        for one in self.random.sample(self.repositories, len(self.repositories)):
            text = self.run(one, "recall", "remember", "--transcripts", "--limit", 500, "--budget", 99_999)
            text += self.run(one, "status", "--json") + self.run(one, "learnings")
            assert set(re.findall(r"zq\d+qz", text)) <= one.words, one.root
            rows = self.bill(one)
            hours += sum(float(row["hours"]) for row in rows)
            replies = sum(int(row["output"]) for row in rows) // 400
            assert replies == len(one.words) - ("zq" in self.run(one, "learnings"))
            for first, last in self.closed_months:
                # The story's days all lie after the last real move, so they have no name of their own.
                month = [row | {"workspace": ""} for row in rows if str(first) <= row["day"] <= str(last)]
                assert one.bills.setdefault((first, last), month) == month
        gaps = [later - ts for ts, later in zip([0, *self.prompts], self.prompts, strict=False)]
        at_the_desk = sum(gap if gap <= 900 else 60 for gap in gaps) / 3600
        assert hours <= at_the_desk + 0.002

    def close_month(self):
        first, self.now = date.fromtimestamp(self.now).replace(day=1), self.month_after(self.now)
        self.closed_months.append((first, date.fromtimestamp(self.now) - timedelta(days=1)))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not keep the time of a folder's last move")
@pytest.mark.parametrize("seed", range(SEEDS))
def test_words_stay_in_their_workspace_and_each_minute_is_billed_once_for_good(project, monkeypatch, seed):
    monkeypatch.chdir(project.home)
    if seed % 2:
        (project.claude / "skills/gstack").mkdir(parents=True)
    story = Story(project, seed)
    story.make(), story.make()
    for _ in range(3):
        for _ in range(STEPS_IN_A_MONTH):
            story.step()
        story.close_month()
        story.check()
