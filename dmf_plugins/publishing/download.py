"""Fetches a registry or a wheel over HTTP."""

import time
from http.client import HTTPException
from urllib.request import urlopen

from dmf_core.errors import DmfError, explained

SILENCE_SECONDS = 30
TOTAL_SECONDS = 1800


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def download(url: str, max_bytes: int) -> bytes:
    """The body at an http(s) URL, refused as soon as it passes `max_bytes`."""
    body, deadline = bytearray(), time.monotonic() + TOTAL_SECONDS
    with (
        explained(f"Could not download {url}", HTTPException, ValueError),
        urlopen(url, timeout=SILENCE_SECONDS) as response,
    ):
        while block := response.read1(1 << 16):
            body += block
            if len(body) > max_bytes:
                raise DmfError(f"{url}: larger than the limit of {max_bytes:,} bytes")
            if time.monotonic() > deadline:
                raise DmfError(f"{url}: still not complete after {TOTAL_SECONDS // 60} minutes")
        if response.length:
            raise DmfError(f"{url}: the connection closed {response.length:,} bytes before the end")
    return bytes(body)
