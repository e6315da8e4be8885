"""A stand-in for EVE-NG, built from the replies that its API's how-to documents."""

import contextlib
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import router

ACCOUNT = {"username": "automation", "password": "eve-Pa55"}
LAB = "/IaC/my lab.unl"
OTHER_LAB = "/copy.unl"


def titled(name, typed=None):
    """A console as EVE-NG's wrappers serve it. `who` prints its name."""

    def script(connection):
        connection.sendall(b"\x1b]0;" + name.encode() + b"\x07")
        router({b"who": name.encode() + b"\r\n"}, typed)(connection)

    return script


class Eve(contextlib.AbstractContextManager):
    def __init__(self, tls=None):
        self.nodes, self.requests, self.session, self.logins = {}, [], None, 0
        # A function of the handler, to answer in the API's place.
        self.instead = None
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.eve, self.server.handle_error = self, lambda *_: None
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*tls)
            self.server.socket = context.wrap_socket(self.server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def put(self, number, name, console, status=2, **more):
        kind, port = console.split(":")[0], console.split(":")[-1]
        # The URL's host is the server's name for itself, which clients may not know.
        url = f"{kind}://eve-ng.invalid:{port}"
        self.nodes[str(number)] = {"id": number, "name": name, "status": status, "console": kind, "url": url, **more}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        eve, body = self.server.eve, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        eve.requests.append(self.path)
        if eve.instead:
            return eve.instead(self)
        if self.path != "/api/auth/login" or body != {**ACCOUNT, "html5": "-1"}:
            return self.reply(400, "fail", "Cannot authenticate (90014).")
        eve.logins += 1
        eve.session = f"unetlab_session=session-{eve.logins}"
        self.reply(200, "success", "User logged in (90013).", cookie=f"{eve.session}; path=/api/")

    def do_GET(self):
        eve = self.server.eve
        eve.requests.append(self.path)
        if eve.instead:
            eve.instead(self)
        elif self.headers["Cookie"] != eve.session:
            self.reply(412, "unauthorized", "User is not authenticated or session timed out (90001).")
        elif self.path not in ("/api/labs/IaC/my%20lab.unl/nodes", f"/api/labs{OTHER_LAB}/nodes"):
            self.reply(404, "fail", "Lab does not exist (60000).")
        else:
            self.reply(200, "success", "Successfully listed nodes (60026).", data=eve.nodes or [])

    def reply(self, code, status, message, cookie=None, **more):
        body = json.dumps({"code": code, "status": status, "message": message, **more})
        self.page(code, body, {"Set-Cookie": cookie} if cookie else {})

    def page(self, code, body, headers=None):
        self.send_response(code)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
