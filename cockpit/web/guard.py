"""The lock in front of every route."""

import asyncio
import ipaddress
import time
from collections import deque
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cockpit.base.files.folders import key_for, state_folder
from cockpit.web import devices
from cockpit.web.rendering import render

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_FREE_TRIES, _TRIES_A_MINUTE = 5, 30
_LOCKED = "/locked"
_SIGN_IN = "Open a new sign-in link on this device, or paste it here. `cockpit web link` prints one."


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def pass_of(request: Request) -> devices.Pass:
    """A browser's stream of events can carry no header, so its key is in its address."""
    if request.scope["path"] == "/events":
        key = request.query_params.get("key", "")
    else:
        key = request.headers.get("cockpit-key", "")
    return devices.Pass(request.cookies.get(_cookie_name(), ""), key)


def _cookie_name() -> str:
    """Cookies know no ports, so the demo's must not replace the real one."""
    return f"cockpit-{key_for(state_folder())[-8:]}"


@dataclass(frozen=True)
class Door:
    address: str
    """What the sign-in link starts with."""
    read_only: bool = False


class Guard:
    def __init__(self, app: ASGIApp, door: Door) -> None:
        self._app, self._door, self._address = app, door, urlsplit(door.address.lower())
        self._wrong: deque[float] = deque(maxlen=_TRIES_A_MINUTE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (await self._instead(Request(scope)) or self._app)(scope, receive, with_headers)

    def _is_ours(self, host: str) -> bool:
        """Another name would be a site that has pointed itself at this machine."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        return "@" not in host and (is_loopback(name) or name == self._address.hostname)

    async def _instead(self, request: Request) -> Response | None:
        host, path = request.headers.get("host", "").lower(), request.scope["path"]
        if not self._is_ours(host):
            return _refusal(request, 400, "This is not Cockpit's address. If it should be, set web.address.")
        if path.startswith("/static/") and request.method in ("GET", "HEAD"):
            return None
        given = pass_of(request)
        if path.startswith("/sign-in/") and request.method == "GET":
            browser = request.headers.get("user-agent", "")
            if new := await asyncio.to_thread(devices.sign_in, path.removeprefix("/sign-in/"), browser):
                return self._welcome(new)
            if devices.knows_cookie(given.cookie):
                return RedirectResponse("/", 303)
            return await self._slowly(request, f"This link has been used, or has expired. {_SIGN_IN}")
        if not devices.is_signed_in(given):
            is_visit = request.method == "GET" and not given.key and path != _LOCKED
            if is_visit and devices.knows_cookie(given.cookie):
                return _opening(path, 401)
            return await self._slowly(request, f"This device is not signed in. {_SIGN_IN}")
        await asyncio.to_thread(devices.note_use, given)
        if request.method in ("GET", "HEAD"):
            return None
        own = (f"{request.scope['scheme']}://{host}", f"{self._address.scheme}://{self._address.netloc}")
        if request.headers.get("origin", "").lower() not in own:
            return _refusal(request, 403, "That came from another site.")
        return _refusal(request, 403, "This server is read-only.") if self._door.read_only else None

    def _welcome(self, new: devices.Pass) -> Response:
        response = _opening("/", 200, new.key)
        lasts, is_secure = int(devices.DEVICE_LASTS), self._address.scheme == "https"
        response.set_cookie(
            _cookie_name(), new.cookie, lasts, secure=is_secure, httponly=True, samesite="lax"
        )
        return response

    async def _slowly(self, request: Request, message: str) -> Response:
        """Only what has already failed waits, so that guessing cannot lock the user out."""
        now = time.monotonic()
        recent = sum(now - at < 60 for at in self._wrong)
        self._wrong.append(now)
        await asyncio.sleep(min(1, max(0, recent - _FREE_TRIES) / 20))
        return _refusal(request, 429 if recent >= _TRIES_A_MINUTE else 401, message)


def _opening(path: str, status: int, key: str = "") -> Response:
    """A link that the user follows carries no key, so it gets a frame that tells nothing."""
    blank = {"waiting": 0, "edition": "", "place": "", "demo": False, "read_only": False, "failures": {}}
    blank["is_reading"] = False
    return Response(render("opening", path=path, key=key, **blank), status, media_type="text/html")


def _refusal(request: Request, status: int, message: str) -> Response:
    if request.method == "GET":
        return Response(render("locked", message=message), status, media_type="text/html")
    return JSONResponse({"ok": False, "message": message}, status)
