"""The routes of `cockpit web`, and running them."""

import asyncio
import contextlib
import json
import socket
import time
from collections.abc import AsyncIterator, Callable
from types import FrameType

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.paths import stamp
from cockpit.base.files.phrases import clean
from cockpit.features.calibration.places import store_path
from cockpit.web import decisions, devices
from cockpit.web.boards import Boards
from cockpit.web.buttons import NeedsYes
from cockpit.web.guard import Door, Guard, pass_of
from cockpit.web.pages import Pages, waiting
from cockpit.web.presses import Presses
from cockpit.web.rendering import render
from cockpit.web.work_buttons import BUTTONS, WorkPress

LARGEST_BODY = 256 * 1024
_PULSE = 3
"""A page takes silence for a lost connection."""
_RESTARTED = "Cockpit restarted while that was being sent, so it may have arrived. Look before you try again."


class _Routes:
    def __init__(self, boards: Boards, door: Door, demo: bool) -> None:
        self._boards, self._door, self._demo, self.pages = boards, door, demo, Pages(boards)
        self._rendering: dict[tuple[int, str], asyncio.Future[Response]] = {}
        self._presses = Presses()
        self._run, self._preferences = f"{time.time_ns():x}", stamp(store_path())

    def _render(self, path: str, query: QueryParams, edition: int) -> Response:
        boards, read = self._boards, self.pages.by_path[path]
        frame = {"path": path, "now": time.time(), "waiting": len(waiting(boards)), "demo": self._demo}
        frame |= {"read_only": self._door.read_only, "failures": dict(boards.failures)}
        frame |= {"place": "All workspaces" if any(boards.workspaces) else boards.whole.root.name}
        frame |= {"edition": f"{self._run}-{edition}", "is_reading": boards.is_reading}
        try:
            return Response(render(read.__name__, **frame, **read(query)), media_type="text/html")
        except (CockpitError, OSError) as error:
            return Response(render("missing", **frame, message=str(error)), 404, media_type="text/html")

    async def page(self, request: Request) -> Response:
        """Every open copy of a page asks for it at the same moment, and they share one rendering."""
        path, edition = request.scope["path"], self._boards.edition
        query = request.query_params
        if path == "/devices":
            query = QueryParams(this=devices.id_of(pass_of(request)))
        key = edition, f"{path}?{query}"
        if key not in self._rendering:
            work = run_in_threadpool(self._render, path, query, edition)
            self._rendering[key] = asyncio.ensure_future(work)
            self._rendering[key].add_done_callback(lambda _: self._rendering.pop(key))
        shared = await asyncio.shield(self._rendering[key])
        return Response(shared.body, shared.status_code, media_type="text/html")

    async def events(self, request: Request) -> Response:
        boards, given = self._boards, pass_of(request)

        async def editions() -> AsyncIterator[str]:
            while not boards.stopping.is_set() and devices.is_signed_in(given):
                # No board holds the preferences.
                before, self._preferences = self._preferences, stamp(store_path())
                if before != self._preferences:
                    boards.note_change()
                edition = boards.edition
                yield f"data: {self._run}-{edition}\n\n"
                if progress := dict(self._presses.progress):
                    yield f"event: progress\ndata: {json.dumps(progress)}\n\n"
                await boards.change_after(edition, _PULSE)

        return StreamingResponse(
            editions(), media_type="text/event-stream", headers={"X-Accel-Buffering": "no"}
        )

    async def press(self, request: Request) -> Response:
        body, name = b"", request.scope["path"].rpartition("/")[2]
        try:
            async for chunk in request.stream():
                if len(body := body + chunk) > LARGEST_BODY:
                    return JSONResponse({"ok": False, "message": "That is too long to send."}, 413)
        except ClientDisconnect:
            return Response(status_code=400)
        form = QueryParams(body)
        if name == "decision":
            return await self._decide(form)
        if form.get("tried_in", self._run) != self._run:
            return JSONResponse({"ok": False, "message": _RESTARTED}, 409)
        return await self._presses.once(form.get("once", ""), lambda: self._carry_out(name, form))

    async def _decide(self, form: QueryParams) -> Response:
        try:
            receipt = await run_in_threadpool(decisions.settle, self._boards, form)
        except CockpitError as error:
            receipt = decisions.Receipt("waiting", str(error))
        if receipt.state != "waiting":
            self._boards.note_change()
        message = clean(receipt.message)
        return JSONResponse({"state": receipt.state, "message": message, "is_final": receipt.is_final})

    def _work(self, name: str, form: QueryParams) -> str:
        if name == "sign-out":
            devices.sign_out(form.get("device", ""))
            return "That device is signed out."
        press, progress = form.get("once", ""), self._presses.progress

        def on_progress(message: str) -> None:
            progress[press] = clean(message)
            self._boards.tell()

        try:
            return WorkPress(self._boards, form, on_progress, demo=self._demo).carry_out(BUTTONS[name])
        finally:
            progress.pop(press, None)

    async def _carry_out(self, name: str, form: QueryParams) -> Response:
        try:
            message = await run_in_threadpool(self._work, name, form)
        except NeedsYes as need:
            question = {"title": need.question.title, "text": need.question.text, "verb": need.question.verb}
            return JSONResponse({"ok": False, "question": question, "fields": need.fields})
        except (CockpitError, OSError) as error:
            return JSONResponse({"ok": False, "message": clean(str(error))}, 409)
        self._boards.note_change()
        return JSONResponse({"ok": True, "message": clean(message)})


class WebServer(uvicorn.Server):
    def __init__(
        self, boards: Boards, door: Door, tls: tuple[str, str] | None = None, demo: bool = False
    ) -> None:
        """`tls` names the certificate's file and the key's."""
        own, self._boards = _Routes(boards, door, demo), boards
        routes = [
            *(Route(path, own.page) for path in own.pages.by_path),
            *(
                Route(f"/do/{name}", own.press, methods=["POST"])
                for name in (*BUTTONS, "decision", "sign-out")
            ),
            Route("/events", own.events),
            # Pages are not compressed, since a page's size could then give its words away.
            Mount("/static", GZipMiddleware(StaticFiles(packages=[("cockpit.web", "static")]))),
        ]
        certificate, key = tls or (None, None)
        # No access log, since a sign-in link is in the address.
        config = uvicorn.Config(
            Guard(Starlette(routes=routes), door),
            ssl_certfile=certificate,
            ssl_keyfile=key,
            lifespan="off",
            ws="none",
            log_level="warning",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        try:
            config.load()
        except OSError as error:
            raise CockpitError(f"The TLS files cannot be used: {error}") from error
        super().__init__(config)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._boards.stopping.set()
        super().handle_exit(sig, frame)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._boards.stopping.set()
        self._boards.note_change()
        await super().shutdown(sockets)

    def serve_on(self, listener: socket.socket, ready: Callable[[], object]) -> None:
        async def run() -> None:
            async with self._boards.following():
                ready()
                await self.serve([listener])

        with contextlib.suppress(KeyboardInterrupt):
            asyncio.run(run())
