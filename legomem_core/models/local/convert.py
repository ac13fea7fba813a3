"""SmolLM3's safetensors as a 4-bit GGUF file, a few rows at a time and without torch."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Kind
from numpy.typing import NDArray

from legomem_core.records.errors import ModelError

_ROWS_AT_ONCE = 64
_LAYERS_PER_UNROTATED = 4


@dataclass(frozen=True)
class _Weight:
    name: str
    file: Path
    offset: int
    shape: tuple[int, ...]

    @property
    def kind(self) -> Kind:
        if len(self.shape) == 1:
            return Kind.F32
        # Q4_K reads faster, but rounded by a plain fit it made the model worse at its tasks.
        # The embedding is also the output layer, where rounding hurts most.
        return Kind.Q8_0 if "embed_tokens" in self.name else Kind.Q4_0

    def bfloat16(self) -> NDArray[np.uint16]:
        count = math.prod(self.shape)
        return np.fromfile(self.file, "<u2", count, offset=self.offset).reshape(self.shape)


def convert(source: Path, target: Path, progress: Callable[[int, int], None]) -> None:
    """Write the model in the folder `source` to `target`. `progress` counts weights."""
    config = json.loads((source / "config.json").read_bytes())
    weights = [w for file in sorted(source.glob("*.safetensors")) for w in _weights_in(file)]
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.SMOLLM3, config["num_hidden_layers"])
    writer = gguf.GGUFWriter(target, "smollm3")
    try:
        _describe_network(writer, config)
        _describe_tokenizer(writer, json.loads((source / "tokenizer.json").read_bytes()), config)
        for weight in weights:
            name = names.get_name(weight.name, try_suffixes=[".weight"])
            if name is None:
                raise ModelError(f"The model holds a tensor that is not SmolLM3's: {weight.name}")
            size = math.prod(gguf.quant_shape_to_byte_shape(weight.shape, weight.kind))
            writer.add_tensor_info(name, weight.shape, np.dtype(np.float32), size, weight.kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        done, total = 0, sum(math.prod(weight.shape) for weight in weights)
        for weight in weights:
            writer.write_tensor_data(_quantized(weight, config))
            done += math.prod(weight.shape)
            progress(done, total)
    finally:
        writer.close()


def _weights_in(file: Path) -> list[_Weight]:
    """The `safetensors` package gives bfloat16 only to torch, so the header is read here."""
    with file.open("rb") as stream:
        length = int.from_bytes(stream.read(8), "little")
        header = json.loads(stream.read(length))
    header.pop("__metadata__", None)
    if any(entry["dtype"] != "BF16" for entry in header.values()):
        raise ModelError(f"{file.name} does not hold bfloat16 weights.")
    return [
        _Weight(name, file, 8 + length + entry["data_offsets"][0], tuple(entry["shape"]))
        for name, entry in header.items()
    ]


def _quantized(weight: _Weight, config: dict[str, Any]) -> NDArray[Any]:
    rows = weight.bfloat16()
    if weight.kind == Kind.F32:
        return _float32(rows)
    if "q_proj" in weight.name:
        rows = _interleaved(rows, config["num_attention_heads"])
    elif "k_proj" in weight.name:
        rows = _interleaved(rows, config["num_key_value_heads"])
    packed = np.empty(gguf.quant_shape_to_byte_shape(weight.shape, weight.kind), np.uint8)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        packed[part] = gguf.quantize(_float32(rows[part]), weight.kind)
    return packed


def _float32(bfloat16: NDArray[np.uint16]) -> NDArray[np.float32]:
    return (bfloat16.astype(np.uint32) << 16).view(np.float32)


def _interleaved(rows: NDArray[np.uint16], heads: int) -> NDArray[np.uint16]:
    """Transformers rotates a head's two halves against each other; llama.cpp, adjacent rows."""
    return rows.reshape(heads, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    if config["no_rope_layer_interval"] != _LAYERS_PER_UNROTATED:
        raise ModelError("llama.cpp expects every fourth layer of SmolLM3 to have no rotation.")
    writer.add_name("SmolLM3")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_vocab_size(config["vocab_size"])


def _describe_tokenizer(
    writer: gguf.GGUFWriter, tokenizer: dict[str, Any], config: dict[str, Any]
) -> None:
    tokens = {n: (text, gguf.TokenType.NORMAL) for text, n in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    ordered = [tokens[n] for n in range(config["vocab_size"])]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("llama-bpe")
    writer.add_token_list([text for text, _ in ordered])
    writer.add_token_types([kind for _, kind in ordered])
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)  # Llama 3's pre-tokenizer would otherwise add one
