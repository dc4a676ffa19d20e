"""Converts a SmolLM2 model from safetensors to the GGUF file that Ollama and llama.cpp serve, without torch.

    pip install gguf ml_dtypes safetensors
    python examples/smollm2_to_gguf.py MODEL_FOLDER OUT.gguf

docs/local_model.md has the whole recipe.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy the bfloat16 that the weights are stored in)
import numpy as np
from safetensors.numpy import load_file

NEEDED_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
SMOLLM2_VOCABULARY = 49_152
EIGHT_BITS = gguf.GGMLQuantizationType.Q8_0


def describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def describe_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text("utf-8"))
    tokens = [token for token, _ in sorted(tokenizer["model"]["vocab"].items(), key=lambda pair: pair[1])]
    special = {added["content"] for added in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)  # and the chat template


def interleaved(weight: np.ndarray, heads: int) -> np.ndarray:
    """Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbouring rows."""
    rows = np.arange(len(weight)).reshape(heads, 2, -1)  # [head, half, pair]
    return weight[rows.transpose(0, 2, 1).ravel()]


def add_weights(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for key, stored in load_file(folder / "model.safetensors").items():
        weight = stored.astype(np.float32)
        if key.endswith("q_proj.weight"):
            weight = interleaved(weight, config["num_attention_heads"])
        elif key.endswith("k_proj.weight"):
            weight = interleaved(weight, config["num_key_value_heads"])
        name = names.get_name(key, try_suffixes=(".weight",))
        if weight.ndim == 1:  # the norms stay in float32
            writer.add_tensor(name, weight)
        else:
            writer.add_tensor(name, gguf.quantize(weight, EIGHT_BITS), raw_dtype=EIGHT_BITS)


def main() -> None:
    parser = argparse.ArgumentParser(description="Convert a SmolLM2 model to GGUF, in 8 bits.")
    parser.add_argument("folder", type=Path, help=f"holds {', '.join(NEEDED_FILES)}")
    parser.add_argument("out", type=Path, help="the GGUF file to write")
    arguments = parser.parse_args()
    folder, out = arguments.folder, arguments.out
    if missing := [name for name in NEEDED_FILES if not (folder / name).is_file()]:
        parser.error(f"{folder} lacks {', '.join(missing)}")
    if out.exists():
        parser.error(f"{out} exists; remove it, or choose another name")
    config = json.loads((folder / "config.json").read_text("utf-8"))
    if (config.get("model_type"), config.get("vocab_size")) != ("llama", SMOLLM2_VOCABULARY):
        parser.error(f"{folder} is not a SmolLM2 model; use llama.cpp's own converter for it")

    writer = gguf.GGUFWriter(out, "llama")
    describe_network(writer, config)
    describe_tokenizer(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    print(f"Wrote {out}: {out.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
