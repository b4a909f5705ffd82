"""Convert SmolLM2's published weights to 8-bit GGUF, since conda-forge's llama.cpp cannot."""

import json

import gguf
import numpy as np

_ORDINARY_TOKEN, _CONTROL_TOKEN = gguf.TokenType.NORMAL, gguf.TokenType.CONTROL
_EIGHT_BITS = gguf.GGMLQuantizationType.Q8_0


def convert(folder, target):
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    _add_shape(writer, config)
    _add_tokenizer(writer, folder)
    _add_tensors(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    added = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([_CONTROL_TOKEN if t in added else _ORDINARY_TOKEN for t in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    writer.add_add_bos_token(False)


def _add_tensors(writer, folder, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in _read_bfloat16(folder / "model.safetensors"):
        if "q_proj" in name:
            tensor = _interleaved(tensor, config["num_attention_heads"])
        elif "k_proj" in name:
            tensor = _interleaved(tensor, config["num_key_value_heads"])
        known_as = names.get_name(name, try_suffixes=[".weight"])
        if tensor.ndim == 1:
            writer.add_tensor(known_as, tensor)
        else:
            writer.add_tensor(known_as, gguf.quantize(tensor, _EIGHT_BITS), raw_dtype=_EIGHT_BITS)


def _read_bfloat16(path):
    """A safetensors file is a length, a JSON header and the data. NumPy has no bfloat16."""
    data = np.memmap(path, mode="r")
    header_end = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(bytes(data[8:header_end]))
    header.pop("__metadata__", None)
    for name, entry in header.items():
        start, end = (header_end + offset for offset in entry["data_offsets"])
        upper_halves = np.asarray(data[start:end]).view(np.uint16).astype(np.uint32)
        yield name, (upper_halves << 16).view(np.float32).reshape(entry["shape"])


def _interleaved(tensor, heads):
    """llama.cpp rotates neighbouring rows of a head, where the weights pair its two halves."""
    return tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
