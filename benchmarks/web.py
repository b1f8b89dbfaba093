"""The web page with 150 sessions: its weight, how soon a change shows, and what open pages cost."""

import contextlib
import http.client
import re
import subprocess
import tempfile
import threading
import time
from argparse import Namespace
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import psutil

from benchmarks.figures import Figure, Invalid
from benchmarks.rig import rigged, scratch_environment
from cockpit.agents.claude.sample import Transcript

_PAGES, _IDLE = 10, 60
_STATIC = [
    one.name for one in files("cockpit.web.static").iterdir() if one.name.endswith((".css", ".js", ".svg"))
]
_LONG, _SHORT = 5000, 20


class _Page(threading.Thread):
    """What the page's script does: it fetches itself whenever the stream names a new edition."""

    def __init__(self, port: int, cookie: str, key: str) -> None:
        super().__init__(daemon=True)
        self._key = key
        self._port, self._cookie, self.text, self.fetched = port, cookie, b"", threading.Event()

    def get(self, path: str) -> http.client.HTTPResponse:
        connection = http.client.HTTPConnection("127.0.0.1", self._port)
        headers = {"Cookie": self._cookie, "Cockpit-Key": self._key, "Accept-Encoding": "gzip"}
        connection.request("GET", path, headers=headers)
        return connection.getresponse()

    def run(self) -> None:
        with contextlib.suppress(OSError, http.client.HTTPException):
            for line in self.get(f"/events?key={self._key}"):
                if line.strip() and b'"%s"' % line.split()[1] not in self.text:
                    self.text = self.get("/sessions").read()
                    self.fetched.set()

    def wait_for(self, text: str) -> None:
        while text.encode() not in self.text:
            if not self.fetched.wait(60):
                raise TimeoutError(f"{text} never reached the page")
            self.fetched.clear()


@contextlib.contextmanager
def _serving(env: dict[str, str], root: Path) -> Iterator[tuple[int, list[_Page]]]:
    """This gives the server's process id, and pages that have signed in to it."""
    command = ["cockpit", "web", "--port", "0"]
    with subprocess.Popen(command, env=env, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = urlsplit(next(line for line in server.stdout or () if line.startswith("http")).strip())
            welcome = _Page(link.port or 0, "", "").get(link.path)
            cookie = welcome.getheader("Set-Cookie", "").partition(";")[0]
            key = welcome.read().decode().partition('id="key" value="')[2].partition('"')[0]
            yield server.pid, [_Page(link.port or 0, cookie, key) for _ in range(_PAGES)]
        finally:
            server.terminate()


def _write_conversation(claude: Path, root: Path, number: int, turns: int) -> None:
    thread, start = Transcript(claude, root), time.time() - 3 * turns - 600
    for turn in range(turns):
        name = f"{number}.{turn}"
        thread.prompt(start + 3 * turn, f"Look at part {name}.")
        thread.call(start + 3 * turn + 1, "Bash", {"command": f"make part-{name}"})
        thread.reply(start + 3 * turn + 2, f"Part {name} is **sound**.\n\n" + "- One `detail` of it.\n" * 12)
    header = f"---\nsession: {number}\nname: Talk\ncontinuationSessionIds:\n  - {thread.id}\n---\n"
    (root / f"memory/working-context/session-{number}-talk.md").write_text(header)


def _opening_a_conversation(runs: int) -> Figure:
    """Long and short ones take turns. Each is opened once, so that nothing is drawn from a cache."""
    times: dict[int, list[float]] = {_LONG: [], _SHORT: []}
    lengths = dict(enumerate([_LONG, _SHORT] * runs, 1))
    with tempfile.TemporaryDirectory() as name:
        root, home = Path(name).resolve() / "work", Path(name).resolve() / "home"
        (root / "memory/working-context").mkdir(parents=True)
        for number, turns in lengths.items():
            _write_conversation(home / "claude", root, number, turns)
        with _serving(scratch_environment(home, home / "claude"), root) as (_, (page, *_)):
            page.start()
            page.wait_for("unbanked")
            for number, turns in lengths.items():
                began = time.perf_counter()
                text = page.get(f"/session?n={number}").read().decode()
                times[turns].append(time.perf_counter() - began)
                if f"Part {number}.{turns - 1} is" not in text:
                    raise Invalid("a conversation opened without its last answer")
    long, short = median(times[_LONG]), median(times[_SHORT])
    return Figure("Open a conversation of 5,000 turns", long, "s", short, "One of 20 turns", within=1.5)


def open_pages(options: Namespace) -> Iterator[Figure]:
    yield _opening_a_conversation(3 * options.runs)
    with rigged(options.corpus, 10) as rig, _serving(rig.env, rig.root) as (pid, pages):
        for page in pages:
            page.start()
        pages[0].wait_for("unbanked")
        for name, path in (("The first page", "/"), ("The Sessions page", "/sessions")):
            size = sum(len(pages[0].get(p).read()) for p in (path, *(f"/static/{one}" for one in _STATIC)))
            yield Figure(f"{name}, with its style and scripts", size / 1000, "KB", at_most=100)
        changes, path = [], rig.session(0)
        for run in range(options.runs):
            time.sleep(2)
            began = time.perf_counter()
            path.write_text(re.sub("name: .*", f"name: Renamed{run}", path.read_text("utf-8")), "utf-8")
            for page in pages:
                page.wait_for(f"Renamed{run}")
            changes.append(time.perf_counter() - began)
        yield Figure("A change reaches all ten open pages", median(changes), at_most=0.5)
        process = psutil.Process(pid)
        time.sleep(6)
        before = sum(process.cpu_times()[:4])
        time.sleep(_IDLE)
        used = 100 * (sum(process.cpu_times()[:4]) - before) / _IDLE
        yield Figure("The server, idle for a minute with those pages", used, "% of a core", at_most=2)
