"""A raw client, which can also misbehave."""
import importlib
import os
import socket
import subprocess
import sys
import tempfile

from google.protobuf import text_format

from harness import SOURCE

with tempfile.TemporaryDirectory() as generated:
    subprocess.run(["protoc", f"--python_out={generated}", f"-I{SOURCE / 'proto'}",
                    *(SOURCE / "proto/counters/v1").glob("*.proto")], check=True)
    sys.path.insert(0, generated)
    service = importlib.import_module("counters.v1.service_pb2")
    schema = importlib.import_module("counters.v1.run_pb2")
    sys.path.pop(0)

Error = schema.Error
QUICK_SPEC = "spec { sum { variants: 'scalar' sizes: 4096 } repeat: 3 }"


def framed(payload):
    length, prefix = len(payload), b""
    while length > 127:
        prefix += bytes([length & 127 | 128])
        length >>= 7
    return prefix + bytes([length]) + payload


def request(text):
    return framed(text_format.Parse(text, service.Request()).SerializeToString())


class Client:
    def __init__(self, site, uid=None):
        self.socket = socket.socket(socket.AF_UNIX)
        own = os.geteuid()
        os.seteuid(own if uid is None else uid)
        try:
            self.socket.connect(str(site.socket))
        finally:
            os.seteuid(own)
        self.socket.settimeout(120)
        self.stream = self.socket.makefile("rb")

    def close(self):
        self.stream.close()
        self.socket.close()

    def send(self, text):
        self.socket.sendall(request(text))

    def receive(self):
        """The next frame's response, or None at the end of the stream."""
        length = shift = 0
        try:
            while byte := self.stream.read(1):
                length |= (byte[0] & 127) << shift
                shift += 7
                if byte[0] < 128:
                    payload = self.stream.read(length)
                    return service.Response.FromString(payload) if len(payload) == length else None
        except ConnectionResetError:
            pass
        return None

    def answer(self):
        """The next response that is not progress."""
        while (response := self.receive()) and response.HasField("progress"):
            pass
        return response

    def ask(self, text):
        self.send(text)
        return self.answer()

    def lease(self, placement=""):
        response = self.ask(f"lease {{ placement {{ {placement} }} }}")
        assert response.HasField("lease"), response
        return list(response.lease.cpus)

    def queue_for(self, text):
        """Sends a request that has to wait, and returns its progress."""
        self.send(text)
        while (response := self.receive()).HasField("accepted"):
            pass
        assert response.progress.HasField("queue_position"), response
        return response.progress

    def detach(self):
        response = self.ask(f"submit {{ {QUICK_SPEC} detach: true label: 'private' }}")
        assert response.HasField("accepted"), response
        return response.accepted.id
