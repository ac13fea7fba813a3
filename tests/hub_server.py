"""A model hub on loopback, and a tiny SmolLM3 with random weights to put on it."""

import hashlib
import json
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from tokenizers.pre_tokenizers import ByteLevel

from legomem_core.models.embedding.choose import default_embedder
from legomem_core.models.embedding.onnx import FILES
from legomem_core.models.local.prepare import WEIGHTS_FILES

WIDTH, HEADS, KEY_HEADS, LAYERS = 128, 4, 2, 4
EMBEDDER = {
    f"{part.name}/{name}": b"stand-in" for part in default_embedder().shares for name in FILES
}


def tiny_weights():
    random = np.random.default_rng(0)
    shapes = {"model.embed_tokens": (288, WIDTH), "model.norm": (WIDTH,)}
    for layer in range(LAYERS):
        shapes |= {
            f"model.layers.{layer}.{name}": shape
            for name, shape in {
                **dict.fromkeys(["input_layernorm", "post_attention_layernorm"], (WIDTH,)),
                **dict.fromkeys(["self_attn.q_proj", "self_attn.o_proj"], (WIDTH, WIDTH)),
                **dict.fromkeys(["self_attn.k_proj", "self_attn.v_proj"], (WIDTH // 2, WIDTH)),
                **{f"mlp.{part}_proj": (WIDTH, WIDTH) for part in ("gate", "up", "down")},
            }.items()
        }
    return {f"{name}.weight": random.normal(size=s).astype("f4") / 9 for name, s in shapes.items()}


def tiny_model():
    """The files of the real repository, by name."""
    words = [*sorted(ByteLevel.alphabet()), "ab"]
    special = ["<|im_start|>", "<|im_end|>", *(f"<|spare_{n}|>" for n in range(29))]
    tokenizer = {
        "model": {"vocab": {word: n for n, word in enumerate(words)}, "merges": [["a", "b"]]},
        "added_tokens": [
            {"id": n, "content": text, "special": True} for n, text in enumerate(special, 257)
        ],
    }
    config = {
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS,
        "num_key_value_heads": KEY_HEADS,
        "max_position_embeddings": 8192,
        "rms_norm_eps": 1e-6,
        "rope_theta": 5e6,
        "no_rope_layer_interval": 4,
        "vocab_size": 288,
        "bos_token_id": 257,
        "eos_token_id": 258,
    }
    weights = list(tiny_weights().items())
    contents = [json.dumps(config).encode(), json.dumps(tokenizer).encode()]
    contents += [_safetensors(weights[:20]), _safetensors(weights[20:])]
    return dict(zip(WEIGHTS_FILES, contents, strict=True))


def _safetensors(weights):
    header, data = {}, b""
    for name, values in weights:
        packed = (values.view("u4") >> 16).astype("<u2").tobytes()
        offsets = [len(data), len(data) + len(packed)]
        header[name] = {"dtype": "BF16", "shape": values.shape, "data_offsets": offsets}
        data += packed
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


class HubServer:
    """`files` are by `owner/repository/path`. Any other is answered with 403.

    A file in `busy` is first answered with 503, that many times.
    """

    def __init__(self, files, folder):
        self.files, self.gets, self.busy = files, [], Counter()
        self.bytes_per_answer, self.obeys_range = None, True
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.hub = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        self.env = {
            "HF_ENDPOINT": self.url,
            "HF_HUB_CACHE": str(folder / "hub"),
            "LEGOMEM_MODELS": str(folder / "models"),
        }

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self._start()

    def do_GET(self):
        hub = self.server.hub
        hub.gets.append((self.path, self.headers["Range"]))
        self.wfile.write(self._start()[: hub.bytes_per_answer])

    def _start(self):
        hub = self.server.hub
        repository, _, rest = self.path[1:].partition("/resolve/")
        name = f"{repository}/{rest.partition('/')[2]}"
        if hub.busy[name]:
            hub.busy[name] -= 1
            self.send_error(503)
            return b""
        whole = hub.files.get(name)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.obeys_range else 0
        data = (whole or b"")[start:]
        self.send_response(403 if whole is None else 206 if start else 200)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("ETag", f'"{hashlib.sha256(whole or b"").hexdigest()}"')
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()
        return data

    def log_message(self, *_):
        pass
