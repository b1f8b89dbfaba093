"""The inbox: a loopback HTTP endpoint that stores what dashboards post, and acts on none of it."""

import hashlib
import json
import os
import re
import secrets
import socket
import time
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from cockpit.base.files.atomic import create
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.json_text import parse_json, plain_keys
from cockpit.base.files.lock import Lock
from cockpit.base.workspace.workspace import Workspace

MAX_BODY = 1024 * 1024
PER_MINUTE = 30
REPEAT_SECONDS = 300
_SLUG = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


def token_path(workspace: Workspace) -> Path:
    """The file that holds the token, made on first use and readable by the user alone."""
    path = workspace.state / "inbox-token"
    try:
        with Lock(path):
            if not (path.exists() and path.read_bytes().strip()):
                path.parent.mkdir(parents=True, exist_ok=True)
                with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
                    file.write(secrets.token_urlsafe(32))
            path.chmod(0o600)
    except OSError as error:
        raise FileError(path, error) from error
    return path


class _Inbox:
    def __init__(self, workspace: Workspace, clock: Callable[[], float]) -> None:
        self._config, self._clock = workspace.config, clock
        self._folder = workspace.path(workspace.config.inbox_folder)
        self._token = token_path(workspace).read_bytes().strip()
        # Counted apart, so that guessing at the token cannot lock the real dashboards out.
        self._recent: dict[bool, deque[float]] = {True: deque(), False: deque()}
        self._stored: dict[bytes, float] = {}

    def _admit(self, request: Request) -> None:
        known = secrets.compare_digest(request.headers.get("x-api-token", "").encode("latin-1"), self._token)
        recent, now = self._recent[known], self._clock()
        while recent and now - recent[0] >= 60:
            recent.popleft()
        if len(recent) >= PER_MINUTE:
            raise HTTPException(429, "too many requests", {"Retry-After": str(int(61 - now + recent[0]))})
        recent.append(now)
        if not known:
            raise HTTPException(401, "x-api-token is missing or wrong")
        if "origin" in request.headers and request.headers["origin"] not in self._config.inbox_origins:
            raise HTTPException(403, "this origin is not in inbox.origins")

    async def _body(self, request: Request) -> bytes:
        body = b""
        try:
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY:
                    raise HTTPException(413, f"the body is over {MAX_BODY} bytes")
        except ClientDisconnect:
            raise HTTPException(400, "the body was cut short") from None
        return body

    def _slug(self, body: bytes) -> str:
        try:
            envelope = parse_json(body.decode(json.detect_encoding(body)))
        except ValueError as error:
            raise HTTPException(400, f"the body is not JSON that can be read: {error}") from None
        envelope = plain_keys(envelope) if isinstance(envelope, dict) else {}
        slug = envelope.get("dashboard", envelope.get("slug"))
        if not (isinstance(slug, str) and _SLUG.fullmatch(slug)):
            raise HTTPException(400, "dashboard must be a slug of letters, digits, - and _")
        if slug not in self._config.inbox_dashboards:
            raise HTTPException(403, "this dashboard is not in inbox.dashboards")
        decisions = envelope.get("decisions")
        listed = isinstance(decisions, list) and all(isinstance(entry, dict) for entry in decisions)
        if envelope.get("kind", "decisions") == "decisions" and not listed:
            raise HTTPException(400, "decisions must be a list of objects")
        return slug

    def _write(self, slug: str, body: bytes) -> Path:
        while True:
            path = self._folder / slug / f"{datetime.now(UTC):%Y%m%dT%H%M%S%fZ}.json"
            if create(path, body):
                return path

    async def jobs(self, request: Request) -> JSONResponse:
        self._admit(request)
        body = await self._body(request)
        slug, digest, now = self._slug(body), hashlib.sha256(body).digest(), self._clock()
        self._stored = {key: at for key, at in self._stored.items() if now - at < REPEAT_SECONDS}
        if digest in self._stored:
            return JSONResponse({"ok": True, "duplicate": True})
        self._stored[digest] = now
        try:
            path = await run_in_threadpool(self._write, slug, body)
        except FileError as error:
            self._stored.pop(digest, None)
            raise HTTPException(507, f"it could not be stored: {error.cause}") from None
        return JSONResponse({"ok": True, "duplicate": False, "file": f"{slug}/{path.name}"})


async def _health(_: Request) -> JSONResponse:
    return JSONResponse({"ok": True})


async def _refusal(_: Request, error: Exception) -> JSONResponse:
    assert isinstance(error, HTTPException)
    return JSONResponse({"ok": False, "error": error.detail}, error.status_code, error.headers)


def inbox_server(workspace: Workspace, clock: Callable[[], float] = time.monotonic) -> uvicorn.Server:
    cors = Middleware(
        CORSMiddleware,
        allow_origins=workspace.config.inbox_origins,
        allow_methods=["GET", "POST"],
        allow_headers=["x-api-token", "content-type"],
    )
    routes = [Route("/jobs", _Inbox(workspace, clock).jobs, methods=["POST"]), Route("/health", _health)]
    app = Starlette(routes=routes, middleware=[cors], exception_handlers={HTTPException: _refusal})
    # No access log: a careless client could put the token in the address.
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, server_header=False))


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise CockpitError(
            f"Port {port} on 127.0.0.1 is busy or not allowed ({error}). If your own inbox server has it, "
            "keep that one: Cockpit reads the inbox folder whoever writes it. Otherwise pass --port."
        ) from error
