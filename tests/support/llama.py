"""Runs llama.cpp's real server, with a real model, on a loopback port."""

import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection

import pytest

from tests.support.components import file_named_by

HOST = "127.0.0.1"
START_TIMEOUT_S = 120


@dataclass(frozen=True)
class TokenCounts:
    prompt: int
    generated: int


@dataclass(frozen=True)
class LlamaServer:
    port: int

    @property
    def base_url(self) -> str:
        return f"http://{HOST}:{self.port}/v1"

    def tokens_served(self) -> TokenCounts:
        """The server's own totals since it started."""
        samples = dict(line.split() for line in self._get("/metrics").splitlines() if line.startswith("llamacpp:"))
        return TokenCounts(
            prompt=int(samples["llamacpp:prompt_tokens_total"]),
            generated=int(samples["llamacpp:tokens_predicted_total"]),
        )

    def is_ready(self) -> bool:
        try:
            self._get("/health")
        except OSError:
            return False
        return True

    def _get(self, path: str) -> str:
        with closing(HTTPConnection(HOST, self.port, timeout=30)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            if response.status != HTTPStatus.OK:
                raise ConnectionError(f"llama-server answered {path} with status {response.status}")
            return response.read().decode()


@contextmanager
def llama_server() -> Iterator[LlamaServer]:
    """Start the server, wait until its model is loaded, and stop it on the way out."""
    executable = file_named_by("GONOGO_LLAMA_SERVER", "llama.cpp's llama-server")
    model = file_named_by("GONOGO_LLAMA_MODEL", "SmolLM2-135M-Instruct as a GGUF file")
    server = LlamaServer(_free_port())
    command = [
        executable,
        *("--model", model, "--ctx-size", "2048", "--offline"),
        *("--host", HOST, "--port", str(server.port)),
        # Its threads spin while they wait for one another, which is very slow on cores shared with other tests.
        *("--threads", "1"),
        # The metrics leave out prompt tokens that were reused from an earlier request, so reuse none.
        *("--metrics", "--no-cache-prompt"),
        *("--embeddings", "--pooling", "mean"),
    ]
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as process,
    ):
        try:
            deadline = time.monotonic() + START_TIMEOUT_S
            while not server.is_ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    pytest.fail(f"llama-server did not start:\n{log.read().decode(errors='replace')}", pytrace=False)
                time.sleep(0.1)
            yield server
        finally:
            process.kill()  # it has nothing to save


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]
