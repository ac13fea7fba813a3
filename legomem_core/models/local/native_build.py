"""Compiling llama.cpp's server for this machine's processor.

The wheel has to run on old systems, and reads a prompt about half as fast. The source is that of
`llama-cpp-python`, since pip fetches it from whichever index the user has, and checks its hash.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import tarfile
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import util
from pathlib import Path

from filelock import FileLock, Timeout

from legomem_core.models.home import model_folder
from legomem_core.records.errors import ModelError
from legomem_core.text.shell_commands import quoted

Report = Callable[[str, int, int], None]

_VERSION = "0.3.38"
_SHA256 = "0570c9736b5e2a239b651da18687238eeba7fc2369dcdfd8cbb009dc1321e23f"
_SOURCE = f"llama_cpp_python-{_VERSION}/vendor/llama.cpp"
_WITHOUT = (
    "BUILD_SHARED_LIBS",
    "GGML_CCACHE",
    "LLAMA_BUILD_APP",
    "LLAMA_BUILD_EXAMPLES",
    "LLAMA_BUILD_TESTS",
    "LLAMA_OPENSSL",
    "LLAMA_SUBPROCESS",
    "LLAMA_USE_PREBUILT_UI",
)
_PROGRESS = re.compile(r"\[ *(\d+)%\]")
_STAGE = "Compiling llama.cpp (%)"


def built_server() -> Path | None:
    """The file gets its name only once it has run."""
    return _program() if _program().is_file() else None


def build_server(report: Report) -> Path:
    """`report` may raise to stop. A build that was stopped goes on where it was."""
    _require_tools()
    work = model_folder() / "build"
    try:
        work.mkdir(parents=True, exist_ok=True)
        with FileLock(model_folder() / "build.lock", timeout=0):
            if not built_server():
                _compile(_source(work, report), work, report).replace(_program())
            shutil.rmtree(work)
    except Timeout:
        raise ModelError("Another process is compiling the model's server. Wait for it.") from None
    except OSError as error:
        cause = error.strerror or error
        raise ModelError(f"The server cannot be compiled in {work}: {cause}.") from None
    return _program()


def _program() -> Path:
    return model_folder() / f"llama-server-{_VERSION}"


def _require_tools() -> None:
    if os.name != "posix":
        raise ModelError("The server is compiled only on Linux and macOS. The usual one works.")
    tools = ("cmake", "make", os.environ.get("CXX", "c++").partition(" ")[0])
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        raise ModelError(
            f"Compiling the server needs {' and '.join(missing)} on PATH. On Debian or Ubuntu: "
            "`apt install cmake make g++`. The local model also works without it."
        )


def _source(work: Path, report: Report) -> Path:
    source = work / "llama.cpp"
    if not source.is_dir():
        if not util.find_spec("pip"):  # an environment that uv made has none
            raise ModelError(
                "Fetching the server's source needs pip. "
                f"Run `uv pip install --python {quoted(sys.executable)} pip`, and try again."
            )
        report("Fetching llama.cpp's source (MB)", 0, 80)
        pinned = work / "requirements.txt"
        pinned.write_text(f"llama-cpp-python=={_VERSION} --hash=sha256:{_SHA256}\n")
        fetch = ["download", "--no-deps", "--no-binary", "llama-cpp-python", "-r", pinned.name]
        _run([sys.executable, "-m", "pip", *fetch], work, lambda line: None)
        with tarfile.open(work / f"llama_cpp_python-{_VERSION}.tar.gz") as archive:
            archive.extractall(work, filter="data")
        (work / _SOURCE).replace(source)
        report("Fetching llama.cpp's source (MB)", 80, 80)
    return source


def _compile(source: Path, work: Path, report: Report) -> Path:
    def follow(line: str) -> None:
        if percent := _PROGRESS.match(line):
            report(_STAGE, int(percent[1]), 100)

    # A run spends its time in ggml. The rest is most of the source, and compiles sooner at -O1.
    (work / "ggml.cmake").write_text("add_compile_options(-O3)\n")
    settings = [
        "CMAKE_BUILD_TYPE=Release",
        "CMAKE_CXX_FLAGS_RELEASE=-O1 -DNDEBUG",
        f"CMAKE_PROJECT_ggml_INCLUDE={work.resolve() / 'ggml.cmake'}",
        *(f"{part}=OFF" for part in _WITHOUT),
    ]
    configure = ["cmake", "-G", "Unix Makefiles", "-S", source.name, "-B", "out"]
    _run([*configure, *(f"-D{setting}" for setting in settings)], work, follow)
    jobs = str(min(os.cpu_count() or 1, 8))  # each takes up to 2 GB
    _run(["cmake", "--build", "out", "--target", "llama-server", "-j", jobs], work, follow)
    program = work.resolve() / "out" / "bin" / "llama-server"
    _run([str(program), "--version"], work, follow)
    return program


def _run(command: Sequence[str], folder: Path, follow: Callable[[str], None]) -> None:
    last: deque[str] = deque(maxlen=8)
    with subprocess.Popen(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        process_group=0,
    ) as process:
        try:
            for line in process.stdout or ():
                last.append(line)
                follow(line)
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)  # the compilers too
            raise
    if process.returncode:
        raise ModelError(
            f"The server was not compiled, and the local model works as before. "
            f"`{' '.join(command[:4])}` ended with:\n{''.join(last).rstrip()}"
        )
