"""The web page with 150 sessions: its weight, how soon a change shows, and what open pages cost."""

import contextlib
import http.client
import re
import subprocess
import threading
import time
from argparse import Namespace
from collections.abc import Iterator
from statistics import median
from urllib.parse import urlsplit

import psutil

from benchmarks.figures import Figure
from benchmarks.rig import rigged

_PAGES, _IDLE = 10, 60
_STATIC = ("cockpit.css", "cockpit.js", "key.js", "live.js", "sending.js", "triage.js", "icon.svg")


class _Page(threading.Thread):
    """What the page's script does: it fetches itself whenever the stream names a new edition."""

    def __init__(self, port: int, cookie: str, key: str) -> None:
        super().__init__(daemon=True)
        self._key = key
        self._port, self._cookie, self.text, self.fetched = port, cookie, b"", threading.Event()

    def get(self, path: str) -> http.client.HTTPResponse:
        connection = http.client.HTTPConnection("127.0.0.1", self._port)
        connection.request("GET", path, headers={"Cookie": self._cookie, "Cockpit-Key": self._key})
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


def open_pages(options: Namespace) -> Iterator[Figure]:
    command = ["cockpit", "web", "--port", "0"]
    with (
        rigged(options.corpus, 10) as rig,
        subprocess.Popen(command, env=rig.env, cwd=rig.root, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            link = urlsplit(next(line for line in server.stdout or () if line.startswith("http")).strip())
            welcome = _Page(link.port or 0, "", "").get(link.path)
            cookie = welcome.getheader("Set-Cookie", "").partition(";")[0]
            key = welcome.read().decode().partition('id="key" value="')[2].partition('"')[0]
            pages = [_Page(link.port or 0, cookie, key) for _ in range(_PAGES)]
            for page in pages:
                page.start()
            pages[0].wait_for("unbanked")
            for name, path in (("The first page", "/"), ("The Sessions page", "/sessions")):
                size = sum(
                    len(pages[0].get(p).read()) for p in (path, *(f"/static/{one}" for one in _STATIC))
                )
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
            process = psutil.Process(server.pid)
            time.sleep(6)
            before = sum(process.cpu_times()[:4])
            time.sleep(_IDLE)
            used = 100 * (sum(process.cpu_times()[:4]) - before) / _IDLE
            yield Figure("The server, idle for a minute with those pages", used, "% of a core", at_most=2)
        finally:
            server.terminate()
