"""Streams the answer of a small language model, written in plain JAX.

    pip install jax huggingface_hub safetensors tokenizers
    JAX_PLATFORMS=hlo python examples/chat.py "Why is the sky blue?"

With JAX_PLATFORMS=cpu it runs on XLA. The weights stay in bf16, and all arithmetic is in f32.
"""

import argparse
import functools
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SYSTEM = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"
# The question is read so many tokens at a time, and the cache grows in such steps, so that few shapes are compiled.
CHUNK = 32

Weights = dict[str, jax.Array]
# For each layer its keys and its values, as [head, position, feature].
Cache = list[tuple[jax.Array, jax.Array]]


class Shape(NamedTuple):
    layers: int
    heads: int
    shared_heads: int
    features: int
    epsilon: float
    rope_base: float

    @classmethod
    def of(cls, config: dict[str, Any]) -> "Shape":
        layers, heads, shared = (config[f"num_{it}"] for it in ("hidden_layers", "attention_heads", "key_value_heads"))
        return cls(layers, heads, shared, config["hidden_size"] // heads, config["rms_norm_eps"], config["rope_theta"])


@functools.partial(jax.jit, static_argnums=0, donate_argnums=2)
def advance(
    shape: Shape, weights: Weights, cache: Cache, tokens: jax.Array, start: int, last: int
) -> tuple[Cache, jax.Array]:
    """Reads `tokens`, which stand at `start` in the text, and picks the likeliest to follow the one at `last`."""
    positions, half = start + jnp.arange(len(tokens)), shape.features // 2
    turns = jnp.outer(positions, shape.rope_base ** (-np.arange(half, dtype=np.float32) / half))
    cos, sin = jnp.tile(jnp.cos(turns), 2), jnp.hstack([-jnp.sin(turns), jnp.sin(turns)])
    is_past = jnp.arange(cache[0][0].shape[1]) <= positions[:, None]

    def weight(name: str) -> jax.Array:
        return weights[f"model.{name}.weight"].astype(jnp.float32)

    def dense(name: str, x: jax.Array) -> jax.Array:
        return jnp.inner(x, weight(name))

    def normalize(name: str, x: jax.Array) -> jax.Array:
        return weight(name) * (x * jax.lax.rsqrt(jnp.square(x).mean(-1, keepdims=True) + shape.epsilon))

    def heads(name: str, x: jax.Array) -> jax.Array:
        return dense(name, x).reshape(len(tokens), -1, shape.features).swapaxes(0, 1)

    def turn(x: jax.Array) -> jax.Array:
        return x * cos + jnp.roll(x, half, -1) * sin

    def attend(name: str, x: jax.Array, keys: jax.Array, values: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
        keys = jax.lax.dynamic_update_slice_in_dim(keys, turn(heads(f"{name}.k_proj", x)), start, 1)
        values = jax.lax.dynamic_update_slice_in_dim(values, heads(f"{name}.v_proj", x), start, 1)
        queries = turn(heads(f"{name}.q_proj", x)).reshape(shape.shared_heads, -1, len(tokens), shape.features)
        scores = jnp.einsum("hgqf,hkf->hgqk", queries, keys) / np.float32(shape.features**0.5)
        mixed = jnp.einsum("hgqk,hkf->qhgf", jax.nn.softmax(jnp.where(is_past, scores, -jnp.inf)), values)
        return dense(f"{name}.o_proj", mixed.reshape(x.shape)), keys, values

    x = weights["model.embed_tokens.weight"][tokens].astype(jnp.float32)
    for at in range(shape.layers):
        with jax.named_scope(f"layer{at}/attention"):
            normal = normalize(f"layers.{at}.input_layernorm", x)
            change, keys, values = attend(f"layers.{at}.self_attn", normal, *cache[at])
            x, cache[at] = x + change, (keys, values)
        with jax.named_scope(f"layer{at}/mlp"):
            normal, mlp = normalize(f"layers.{at}.post_attention_layernorm", x), f"layers.{at}.mlp"
            x += dense(
                f"{mlp}.down_proj", jax.nn.silu(dense(f"{mlp}.gate_proj", normal)) * dense(f"{mlp}.up_proj", normal)
            )
    return cache, dense("embed_tokens", normalize("norm", x[last])).argmax()


def generate(shape: Shape, weights: Weights, prompt: list[int], count: int) -> Iterator[int]:
    """The likeliest token to follow the prompt, then the likeliest to follow that, and so on."""
    size = (shape.shared_heads, -(-(len(prompt) + count) // CHUNK) * CHUNK, shape.features)
    cache = jax.device_put([(np.zeros(size, np.float32), np.zeros(size, np.float32)) for _ in range(shape.layers)])
    for start in range(0, len(prompt), CHUNK):
        part = np.array(prompt[start : start + CHUNK], np.int32)
        cache, token = advance(shape, weights, cache, np.pad(part, (0, CHUNK - len(part))), start, len(part) - 1)
    for position in range(len(prompt), len(prompt) + count):
        yield int(token)
        cache, token = advance(shape, weights, cache, np.array([token], np.int32), position, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("question", nargs="?", default="Why is the sky blue?")
    parser.add_argument("--tokens", type=int, default=200, help="the most that the answer has")
    arguments = parser.parse_args()

    config = json.loads(Path(hf_hub_download(MODEL, "config.json")).read_text())
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    weights = jax.device_put(load_file(hf_hub_download(MODEL, "model.safetensors")))
    turns = "".join(f"<|im_start|>{it}<|im_end|>\n" for it in (f"system\n{SYSTEM}", f"user\n{arguments.question}"))
    prompt = tokenizer.encode(f"{turns}<|im_start|>assistant\n").ids

    stream, times = DecodeStream(skip_special_tokens=True), [time.perf_counter()]
    for token in generate(Shape.of(config), weights, prompt, max(arguments.tokens, 0)):
        times.append(time.perf_counter())
        if token == config["eos_token_id"]:
            break
        print(stream.step(tokenizer, token) or "", end="", flush=True)
    print()
    # The first two tokens each wait for a program to be compiled.
    if len(times) > 3:
        speed = (len(times) - 3) / (times[-1] - times[2])
        print(
            f"{jax.devices()[0].device_kind}: first token after {times[1] - times[0]:.1f} s, then {speed:.1f} tokens/s",
            file=sys.stderr,
        )


if __name__ == "__main__":
    main()
