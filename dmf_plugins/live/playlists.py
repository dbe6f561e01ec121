"""Fetching an HLS stream's parts with Python's TLS.

FFmpeg does not pass our authorities on from a playlist to its segments, and on Linux PyAV's own TLS library
finds the system's only where Red Hat keeps them.
"""

import base64
import re
import ssl
from http.client import HTTPException
from io import BytesIO
from urllib import request
from urllib.parse import unquote, urljoin, urlsplit

from dmf_core import DmfError

OPTIONS = {"http_persistent": "0", "http_multiple": "0"}  # both need FFmpeg's own connections
_LARGEST_PART = 2**28
_REFERENCE = re.compile(r'(?<=URI=")[^"]+|^[^#\s].*?(?=\s*$)', re.MULTILINE)


class Fetcher:
    """An `io_open` for PyAV. It speaks only HTTP, so that a playlist cannot put a local video on air."""

    def __init__(self, name: str, timeout: float) -> None:
        self._name, self._timeout = name, timeout
        self._opener = request.OpenerDirector()
        for handler in (
            request.ProxyHandler(),
            request.HTTPHandler(),
            request.HTTPSHandler(context=ssl.create_default_context()),
            request.HTTPCookieProcessor(),
            request.HTTPRedirectHandler(),
            request.HTTPErrorProcessor(),
            request.HTTPDefaultErrorHandler(),
            request.UnknownHandler(),
        ):
            self._opener.add_handler(handler)

    def __call__(self, url: str, flags: int, options: dict[str, str]) -> BytesIO:
        if url.startswith("crypto"):
            raise DmfError(f"Cannot read {self._name}: its segments are encrypted.")
        try:
            asked = _request(url, options)
            with self._opener.open(asked, timeout=self._timeout) as response:
                data, place = response.read(_LARGEST_PART + 1), response.url
            if data.startswith(b"#EXTM3U") and place != asked.full_url:  # FFmpeg cannot see the redirect
                data = _REFERENCE.sub(lambda found: urljoin(place, found[0]), data.decode()).encode()
        except OSError as error:
            raise DmfError(f"Cannot read {self._name}: {str(error).strip('<>')}") from None
        except (HTTPException, ValueError):  # their messages may repeat the URL
            raise DmfError(f"Cannot read {self._name}: its playlist or its server is faulty.") from None
        if len(data) > _LARGEST_PART:
            raise DmfError(
                f"Cannot read {self._name}: a segment is past the limit of {_LARGEST_PART:,} bytes."
            )
        return BytesIO(data)


def _request(url: str, options: dict[str, str]) -> request.Request:
    parts = urlsplit(url)
    login, _, server = parts.netloc.rpartition("@")
    asked = request.Request(parts._replace(netloc=server).geturl())
    if login:
        asked.add_unredirected_header(
            "Authorization", f"Basic {base64.b64encode(unquote(login).encode()).decode()}"
        )
    if "end_offset" in options:
        asked.add_header("Range", f"bytes={options.get('offset', 0)}-{int(options['end_offset']) - 1}")
    return asked
