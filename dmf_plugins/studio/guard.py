"""Decides who may ask anything of the studio, and gives each visitor a secret name."""

import base64
import re
import secrets
import time
from collections import deque
from contextlib import suppress

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dmf_plugins.studio.options import StudioOptions, is_loopback

COOKIE = "dmf-visitor"
GUESSES_A_MINUTE = 10
HEADERS = {
    # The page can run no script but its own, and can reach no other host.
    "Content-Security-Policy": "default-src 'self'; object-src 'none'; form-action 'none'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """ASGI middleware. Behind it, `scope["visitor"]` is the visitor's name."""

    def __init__(self, app: ASGIApp, options: StudioOptions) -> None:
        self._app, self._options = app, options
        self._wrong_guesses: deque[tuple[float, str]] = deque(maxlen=10_000)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = Request(scope)
        if refusal := self._other_site(request) or self._without_password(request):
            return await refusal(scope, receive, send)
        cookie = request.cookies.get(COOKIE, "")
        visitor = cookie if re.fullmatch("[0-9a-f]{32}", cookie) else secrets.token_hex(16)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if visitor != cookie:
                    flags = "Path=/; HttpOnly; SameSite=Lax" + "; Secure" * (scope["scheme"] == "https")
                    headers.append("Set-Cookie", f"{COOKIE}={visitor}; {flags}")
            await send(message)

        await self._app({**scope, "visitor": visitor}, receive, send_with_headers)

    def _other_site(self, request: Request) -> Response | None:
        headers, host = request.headers, request.headers.get("host", "")
        # A site can point a name of its own at 127.0.0.1, and its pages then count as ours.
        if not self._options.shared and not is_loopback(re.sub(r":\d+\Z", "", host).strip("[]")):
            return PlainTextResponse("Behind a proxy, start the studio with --password or --public.", 403)
        follows_link = (request.method, request.scope["path"]) == ("GET", "/")
        ours = headers.get("sec-fetch-site", "none") in ("same-origin", "none")
        if follows_link or (ours and headers.get("origin", f"://{host}").partition("://")[2] == host):
            return None
        return PlainTextResponse("Other websites may not use the studio.", 403)

    def _without_password(self, request: Request) -> Response | None:
        if not self._options.password:
            return None
        client, now = request.client.host if request.client else "", time.monotonic()
        while self._wrong_guesses and self._wrong_guesses[0][0] < now - 60:
            self._wrong_guesses.popleft()
        if sum(guesser == client for _, guesser in self._wrong_guesses) >= GUESSES_A_MINUTE:
            return PlainTextResponse("Too many wrong passwords. Try again in a minute.", 429)
        if header := request.headers.get("authorization"):
            with suppress(ValueError):
                given = base64.b64decode(header.partition(" ")[2]).partition(b":")[2]
                if secrets.compare_digest(given, self._options.password.encode()):
                    return None
            self._wrong_guesses.append((now, client))
        challenge = {"WWW-Authenticate": 'Basic realm="dmf studio", charset="UTF-8"'}
        return PlainTextResponse("This page needs its password, with any user name.", 401, challenge)
