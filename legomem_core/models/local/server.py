"""Starts the local model's server, once for this process.

The server is a process of its own, so that a crash in llama.cpp is an error and not the end of
the app, and its log stays off our output. It ends with us, however we end.
"""

import atexit
import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from legomem_core.models.endpoint import Endpoint
from legomem_core.models.local import serve
from legomem_core.models.local.native_build import built_server
from legomem_core.models.openai_chat import OpenAIChat
from legomem_core.records.errors import ModelError
from legomem_core.records.strings import compact_json, one_line

_TIMEOUT = 3600.0
"""Reading a full context on one busy core takes most of this."""


class LocalServer:
    def __init__(self, file: Path, program: Path | None = None) -> None:
        """`program` is a server that was compiled here. Without one, the wheel's runs."""
        self._program = program
        key = secrets.token_urlsafe(32)
        orders = json.dumps(
            {"file": str(file), "key": key, "threads": _threads(), "program": str(program or "")}
        )
        with tempfile.TemporaryFile() as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", serve.__file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
                # Beside any busy process, threads that spin while they wait are far slower.
                env={"OMP_WAIT_POLICY": "passive", **os.environ},
            )
            atexit.register(self.stop)
            assert self._process.stdin and self._process.stdout
            with suppress(BrokenPipeError):
                print(orders, file=self._process.stdin, flush=True)
            with self._process.stdout as answer:
                address = answer.readline().strip()
            if not address:
                self.stop()
                log.seek(0)
                said = one_line(log.read()[-300:].decode(errors="replace"), 300)
                moved = f"If {program} was compiled on another machine, delete it. "
                raise ModelError(
                    f"The local model did not start (exit status {self._process.returncode}). "
                    f"If {file} is damaged, delete it and run `legomem prepare`. "
                    f"{moved * bool(program)}{said}".strip()
                )
        self.chat = OpenAIChat(
            Endpoint(f"{address}/v1", file.stem, key), timeout=_TIMEOUT, retries=0
        )

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def held_to(self, schema: dict[str, Any]) -> dict[str, Any]:
        """The options of a request whose reply has to fit `schema`."""
        if self._program:  # it lacks llguidance, which needs Rust to compile
            return {"json_schema": schema}
        # JSON on one line: indentation costs as much time to write as words do.
        layout = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
        guided = compact_json(schema | {"x-guidance": layout})
        return {"grammar": f"%llguidance {{}}\nstart: %json {guided}"}

    def stop(self) -> None:
        if self._program and self.running:
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.close()


_servers: dict[Path, LocalServer] = {}
_starting = threading.Lock()


def server_for(file: Path) -> LocalServer:
    """Started on first use, and again if it died."""
    with _starting:
        if file not in _servers or not _servers[file].running:
            _servers[file] = LocalServer(file, built_server())
        return _servers[file]


def _threads() -> int:
    """Zero leaves the choice to llama.cpp."""
    text = os.environ.get("LEGOMEM_THREADS", "").strip() or "0"
    if not text.isdecimal():
        raise ModelError(f"LEGOMEM_THREADS must be a number of threads, not '{text}'.")
    return min(int(text), os.cpu_count() or 1)
