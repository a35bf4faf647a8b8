"""A loopback proxy in front of the tests' own S3 server, which fails as it is told."""

import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.conduct(self)

    do_GET = do_HEAD = do_PUT = do_DELETE = serve  # noqa: N815

    def writes(self, ending):
        return self.command == "PUT" and self.path.endswith(ending)

    def forward(self):
        """The real server's status, headers and body."""
        headers = {name: value for name, value in self.headers.items() if name.lower() != "expect"}
        with closing(HTTPConnection(self.server.upstream)) as connection:
            connection.request(self.command, self.path, self.body, headers)
            reply = connection.getresponse()
            return reply.status, dict(reply.getheaders()), reply.read()

    def answer(self, status, headers, body):
        self.send_response_only(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            if name != "Transfer-Encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def pass_on(self):
        self.answer(*self.forward())

    def refuse(self, status, code):
        self.answer(status, {}, f"<Error><Code>{code}</Code><Message>{code}</Message></Error>".encode())

    def hang_up(self):
        self.close_connection = True


@contextmanager
def proxy(endpoint):
    """Yields the server. Set its `conduct` to a function of an Exchange."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Exchange) as server:
        server.upstream, server.conduct = urlsplit(endpoint).netloc, Exchange.pass_on
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
