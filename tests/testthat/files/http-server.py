"""Usage: http-server.py FOLDER CONTROL. Serves FOLDER on a free loopback port, with ranges.

CONTROL/port appears once it listens, and CONTROL/requests gets a line for each request. Each line
of CONTROL/faults is "SUFFIX ACTION [VALUE]", and is used up by one request for a path that ends so.
It runs until it is killed or its parent ends.
"""

import http.server
import os
import pathlib
import socketserver
import sys
import threading
import time
import urllib.parse

folder, control = map(pathlib.Path, sys.argv[1:3])
bookkeeping = threading.Lock()


def take_fault(path, start):
    with bookkeeping:
        with open(control / "requests", "a") as log:
            log.write(f"{path}\t{start}\n")
        file = control / "faults"
        lines = file.read_text().splitlines() if file.exists() else []
        for line in lines:
            suffix, action, value = (line.split() + [""])[:3]
            if path.endswith(suffix):
                lines.remove(line)
                file.write_text("".join(rest + "\n" for rest in lines))
                return action, value
    return "", ""


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        path = urllib.parse.unquote(urllib.parse.urlsplit(self.path).path)
        start = int(self.headers.get("Range", "bytes=0-")[6:].split("-")[0])
        action, value = take_fault(path, start)
        file = folder / path.lstrip("/")
        if action == "drop":
            return
        if action == "redirect":
            return self.answer(302, {"Location": value, "Content-Length": 0})
        if action == "status":
            return self.send_error(int(value))
        if ".." in path.split("/") or not file.is_file():
            return self.send_error(404)
        data = file.read_bytes()
        size = len(data)
        if action == "whole" or start == 0:
            self.answer(200, {"Content-Length": size})
        elif start >= size:
            return self.answer(416, {"Content-Range": f"bytes */{size}", "Content-Length": 0})
        else:
            data = data[start:]
            span = f"bytes {start}-{size - 1}/{size}"
            self.answer(206, {"Content-Range": span, "Content-Length": len(data)})
        if action == "cut":
            data = data[: int(value)]
        if action == "hold":
            self.wfile.write(data[: int(value)])
            data = data[int(value) :]
            while not (control / "release").exists():
                time.sleep(0.02)
        self.wfile.write(data)

    def answer(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *arguments):
        pass


class Server(socketserver.ThreadingTCPServer):
    """A client that hangs up ends only its own thread."""

    daemon_threads = True
    request_queue_size = 128
    parent = os.getppid()

    def service_actions(self):
        if os.getppid() != self.parent:
            os._exit(0)


server = Server(("127.0.0.1", 0), Handler)
(control / "draft").write_text(f"{server.server_address[1]}\n")
(control / "draft").rename(control / "port")
server.serve_forever()
