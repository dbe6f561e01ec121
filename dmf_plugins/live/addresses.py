"""Stream URLs. They hold passwords and stream keys, so no message shows more than the server."""

import os
import re
import ssl
import tempfile
import warnings
import weakref
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

import av

from dmf_core import DmfError

# Without "file", so that a playlist on a server cannot put a local video on air.
_PROTOCOLS = "rtmp,rtmps,rtp,srtp,http,https,httpproxy,crypto,tcp,tls,udp"


def is_url(text: str) -> bool:
    return "://" in text


class Address:
    def __init__(self, url: str, schemes: Collection[str], role: str) -> None:
        self.url, self.scheme = url, url.partition("://")[0]
        if not is_url(url) or self.scheme not in schemes:
            raise DmfError(f"The {role}'s URL must start with one of: {' '.join(f'{s}://' for s in schemes)}")
        try:
            parts = urlsplit(url)
            host, _ = parts.hostname, parts.port
        except ValueError:
            host = None
        if not host or re.search(r"[\x00-\x1f]", url):
            raise DmfError(f"The {role}'s URL needs the form {self.scheme}://HOST[:PORT]/PATH")
        # A later @ may end a password that holds a slash, whose start would pass for the host.
        server = "" if "@" in parts.path + parts.query + parts.fragment else parts.netloc.rpartition("@")[2]
        self.name = f"{self.scheme}://{server}{'/' * bool(server)}..."

    def protocol_options(self, timeout: float) -> dict[str, str]:
        options = {"protocol_whitelist": _PROTOCOLS, "rw_timeout": str(round(timeout * 1e6))}
        options |= {"tcp_nodelay": "1", "tls_verify": "1"}
        return options | ({"ca_file": self._authorities} if self._authorities else {})

    @cached_property
    def _authorities(self) -> str | None:
        """FFmpeg takes one file of certificates, where Python trusts a file and a folder."""
        trusted = ssl.get_default_verify_paths()
        if not trusted.capath:
            return trusted.cafile
        files = [*Path(trusted.capath).glob("????????.[0-9]"), *map(Path, filter(None, [trusted.cafile]))]
        handle, name = tempfile.mkstemp(".pem")
        weakref.finalize(self, Path(name).unlink, missing_ok=True)
        with os.fdopen(handle, "wb") as bundle:
            bundle.write(b"\n".join(file.read_bytes() for file in files if os.access(file, os.R_OK)))
        return name


def spare_options() -> AbstractContextManager[None]:
    """A redirect or a playlist picks the protocol only later, so we give the options of all."""
    return warnings.catch_warnings(action="ignore", category=av.error.UnusedOptionWarning)


@contextmanager
def explained_discreetly(problem: str, advice: str = "") -> Iterator[None]:
    """Like `explained`, without the library's exception, which repeats the URL."""
    try:
        yield
    except (av.FFmpegError, OSError) as error:
        reason = "no answer in time" if isinstance(error, av.ExitError) else error.strerror
        raise DmfError(f"{problem}: {reason}. {advice}".strip()) from None
