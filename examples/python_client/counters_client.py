"""A client of countersd, after docs/protocol.md.

It needs the protobuf runtime, and the modules that protoc makes from the installed schema:

    protoc -I/usr/share/counters/proto --python_out=. \\
        /usr/share/counters/proto/counters/v1/*.proto
"""
from __future__ import annotations

import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from counters.v1.run_pb2 import Error, Placement, Run, RunSpec, RunSummary
from counters.v1.service_pb2 import (Empty, Lease, LeaseRequest, ListRequest, Progress, Request,
                                     Response, RunName, SubmitRequest)

SYSTEM_SOCKET = "/run/counters/countersd.sock"


class ServiceError(Exception):
    """The service's refusal of a request. `code` is the name of an Error.Code."""

    def __init__(self, error: Error) -> None:
        self.code: str = Error.Code.Name(error.code)
        super().__init__(f"{self.code}: {error.message}")


class Client:
    """One connection, which serves one request at a time. Not thread-safe."""

    def __init__(self, path: str, on_progress: Callable[[Progress], None] = lambda _: None) -> None:
        self._on_progress = on_progress
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
        self._socket.connect(path)
        self._stream = self._socket.makefile("rb")

    def close(self) -> None:
        """Also cancels a pending `run`, and ends a lease."""
        self._stream.close()
        self._socket.close()

    def ask(self, request: Request) -> Response:
        """Returns the next answer that calls for the caller, or raises ServiceError.

        That is the last one, except for the `lease` and `stop` within a command's `submit`.
        """
        self._send(request)
        while True:
            response = self._receive()
            kind = response.WhichOneof("response")
            if kind == "error":
                raise ServiceError(response.error)
            if kind == "progress":
                self._on_progress(response.progress)
            elif kind != "accepted" or request.submit.detach:
                return response

    def abandon(self) -> None:
        """Gives up the request that `ask` is waiting for. Call it from `on_progress`."""
        self._send(Request(abandon=Empty()))

    def run(self, spec: RunSpec, label: str = "") -> Response:
        """The answer's `run` has ended, in any state. `store_error` says if it was not kept."""
        return self.ask(Request(submit=SubmitRequest(spec=spec, label=label)))

    def get(self, name: str) -> Run:
        return self.ask(Request(get=RunName(name=name))).run

    def runs(self, page_size: int = 100) -> Iterator[RunSummary]:
        """All of the caller's runs, newest first."""
        request = Request(list=ListRequest(limit=page_size))
        while True:
            page = self.ask(request).runs
            yield from page.runs
            if not page.HasField("next_page"):
                return
            request.list.page = page.next_page

    @contextmanager
    def lease(self, cores: int = 1) -> Iterator[Lease]:
        """Keeps other runs off some cores. Moving there is up to the caller."""
        lease = self.ask(Request(lease=LeaseRequest(placement=Placement(cores=cores)))).lease
        try:
            yield lease
        finally:
            # This raises if the lease ran out first, so that the work is not taken as undisturbed.
            self.ask(Request(release=Empty()))

    def _send(self, request: Request) -> None:
        message = request.SerializeToString()
        length, prefix = len(message), bytearray()
        while length >= 0x80:
            prefix.append(length & 0x7F | 0x80)
            length >>= 7
        prefix.append(length)
        # A service that has closed the connection has left its reason to be read.
        with suppress(BrokenPipeError, ConnectionResetError):
            self._socket.sendall(prefix + message)

    def _receive(self) -> Response:
        pieces = bytearray()
        while (response := Response.FromString(self._read_frame())).HasField("part"):
            pieces += response.part.data
            if response.part.last:
                return Response.FromString(bytes(pieces))
        return response

    def _read_frame(self) -> bytes:
        length = shift = 0
        while (byte := self._read(1)[0]) >= 0x80:
            length |= (byte & 0x7F) << shift
            shift += 7
        return self._read(length | byte << shift)

    def _read(self, count: int) -> bytes:
        data = self._stream.read(count)
        if len(data) < count:
            raise ConnectionError("the service ended before it answered")
        return data
