"""The process that runs llama.cpp's server, until its standard input closes.

It reads its orders as a line of JSON, which keeps the key out of the list of processes, and
answers with its address. The server is the wheel's, or a program that was compiled here.
"""

import json
import os
import platform
import re
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any, NoReturn, TextIO

CONTEXT_TOKENS = 8192
_CACHE_MIB = 2048
_NO_ORIGIN = "http://none.invalid"
# Replies copy much from their prompts. Guessed from there, four tokens are checked in little more
# time than one takes to write.
_MATCHED_TOKENS, _GUESSED_TOKENS = 2, 3

# SmolLM3's own template adds a preamble with today's date, which costs tokens, contradicts a
# task's date and changes a seeded run from day to day. It also obeys "/think" in a prompt.
# This is the form it takes under "/system_override /no_think". The zero-width space keeps
# a "<|im_end|>" in somebody's text from being read as the control token.
_TEMPLATE = (
    "{% for message in messages %}"
    "{{ '<|im_start|>' + message.role + '\\n' }}"
    "{% if message.role == 'assistant' %}{{ '<think>\\n\\n</think>\\n' }}{% endif %}"
    "{{ (message.content | replace('<|', '<\u200b|')) + '<|im_end|>\\n' }}"
    "{% endfor %}"
    # Not under `add_generation_prompt`: the server would hold these words to the schema too.
    "{{ '<|im_start|>assistant\\n<think>\\n\\n</think>\\n' }}"
)


def _reads_in_tiles(file: str) -> bool:
    """On x86, llama.cpp reads a prompt faster from Q4_K weights that it has not repacked.

    The published file has such weights. Checking four guessed tokens then takes almost as long as
    writing them, so none are guessed.
    """
    return "Q4_K" in Path(file).name and platform.machine() in ("x86_64", "AMD64")


def _start_wheel(file: str, key: str, threads: int) -> Any:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = file
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [key]
    params.cors_origins = _NO_ORIGIN
    params.cors_credentials = False
    params.ui = False
    params.endpoint_slots = False
    params.verbosity = 1
    params.warmup = False
    params.chat_template = _TEMPLATE
    params.force_pure_content_parser = True
    params.n_ctx = CONTEXT_TOKENS
    # One slot, whose state is put aside before every request, and the best match taken back.
    # A slot for each role would hold 600 MB each, and two runs of one role would still collide.
    # Eight slots do not speed a study up: on a CPU, attention over long prompts gains nothing.
    params.n_parallel = 1
    params.slot_prompt_similarity = 0.0
    params.cache_ram_mib = _CACHE_MIB
    if _reads_in_tiles(file):
        params.no_extra_bufts = True
    else:
        params.speculative.types = [
            xllamacpp.common_speculative_type.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE
        ]
        params.speculative.ngram_simple.size_n = _MATCHED_TOKENS
        params.speculative.ngram_simple.size_m = _GUESSED_TOKENS
    if threads:
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    return xllamacpp.Server(params)


def _start_program(program: str, file: str, key: str, threads: int) -> "subprocess.Popen[str]":
    """With the wheel's settings."""
    valued = {
        "model": file,
        "host": "127.0.0.1",
        "port": 0,
        "cors-origins": _NO_ORIGIN,
        "chat-template": _TEMPLATE,
        "ctx-size": CONTEXT_TOKENS,
        "parallel": 1,
        "slot-prompt-similarity": 0,
        "cache-ram": _CACHE_MIB,
        "flash-attn": "off",  # on a CPU it slows reading
        "threads": threads or -1,
    }
    switches = "jinja skip-chat-parsing offline no-cors-credentials no-ui no-slots no-warmup"
    if _reads_in_tiles(file):
        switches += " no-repack"
        valued["load-mode"] = "none"
    else:
        valued["spec-type"] = "ngram-simple"
        valued["spec-ngram-simple-size-n"] = _MATCHED_TOKENS
        valued["spec-ngram-simple-size-m"] = _GUESSED_TOKENS
    flags = [f"--{name}" for name in switches.split()]
    flags += [word for name, value in valued.items() for word in (f"--{name}", str(value))]
    # The program reads every flag from the environment too, and some give it a shell.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("LLAMA_")}
    return subprocess.Popen(
        [program, *flags],
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        env=inherited | {"LLAMA_API_KEY": key},
    )


def _serve_program(server: "subprocess.Popen[str]", answer: TextIO) -> NoReturn:
    def end_with_the_parent() -> None:
        sys.stdin.read()
        server.kill()

    threading.Thread(target=end_with_the_parent, daemon=True).start()
    log = iter(server.stderr or ())
    for line in log:
        print(line, end="", file=sys.stderr, flush=True)
        if listening := re.search(r"listening on (http://127\.0\.0\.1:\d+)", line):
            print(listening[1], file=answer, flush=True)
            break
    for _ in log:  # nobody reads the log of a server that has started
        pass
    os._exit(abs(server.wait()))


def main() -> None:
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever llama.cpp prints goes to the log
    orders = json.loads(sys.stdin.readline())
    if program := orders.pop("program"):
        _serve_program(_start_program(program, **orders), answer)
    server = _start_wheel(**orders)
    print(server.listening_address, file=answer, flush=True)
    sys.stdin.read()
    os._exit(0)  # the server's destructor would wait for a reply that nobody wants


if __name__ == "__main__":
    main()
