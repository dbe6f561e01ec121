"""A web server on loopback, with or without TLS."""

import ssl
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serving(folder, keys=None, name=None):
    """Gives the port, and a list that gains an entry for each client that sends something."""
    heard = []

    class Handler(SimpleHTTPRequestHandler):
        def handle(self):
            if first := self.rfile.peek(1)[:1]:
                heard.append(first)
            if first == b"G":
                super().handle()

        def do_GET(self):
            if self.path == "/moved/in.m3u8":
                self.send_response(302)
                self.send_header("Location", "/in.m3u8")
                self.end_headers()
            else:
                super().do_GET()

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        if name:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(keys / name / "certificate.pem", keys / f"{name}.key")
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield server.server_port, heard
        finally:
            server.shutdown()
