"""Stream URLs. They hold passwords and stream keys, so no message shows more than the server."""

import re
import ssl
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import av

from dmf_core.errors import DmfError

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
        if authorities := ssl.get_default_verify_paths().cafile:
            options["ca_file"] = authorities
        return options


@contextmanager
def explained_discreetly(problem: str, advice: str = "") -> Iterator[None]:
    """Like `explained`, without the library's exception, which repeats the URL."""
    try:
        yield
    except (av.FFmpegError, OSError) as error:
        reason = "no answer in time" if isinstance(error, av.ExitError) else error.strerror
        raise DmfError(f"{problem}: {reason}. {advice}".strip()) from None
