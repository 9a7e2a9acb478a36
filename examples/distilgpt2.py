"""Exports greedy decoding with distilgpt2 from JAX, and checks that hlo-run generates the same tokens.

    pip install jax flatbuffers huggingface_hub safetensors "tokenizers>=1"
    python examples/distilgpt2.py --hlo-run target/release/hlo-run

The weights stay in the model's own safetensors file. hlo-run binds them to the program's arguments by name.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

MODEL = "distilbert/distilgpt2"
LAYERS, HEADS, WIDTH = 6, 12, 768
NEW_TOKENS = 20

Weights = dict[str, jax.Array]
# The keys and the values of each layer, as [position, head, feature].
Cache = list[tuple[jax.Array, jax.Array]]


def normalize(weights: Weights, name: str, x: jax.Array) -> jax.Array:
    scaled = (x - x.mean(-1, keepdims=True)) * jax.lax.rsqrt(x.var(-1, keepdims=True) + 1e-5)
    return scaled * weights[f"{name}.weight"] + weights[f"{name}.bias"]


def dense(weights: Weights, name: str, x: jax.Array) -> jax.Array:
    return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]


def next_token(weights: Weights, cache: Cache, tokens: jax.Array, start: jax.Array) -> tuple[Cache, jax.Array]:
    """Reads `tokens`, which stand at `start` in the text, and picks the likeliest one to follow them."""
    positions = start + jnp.arange(len(tokens))
    x = weights["transformer.wte.weight"][tokens] + weights["transformer.wpe.weight"][positions]
    updated = []
    for layer, (keys, values) in enumerate(cache):
        block = f"transformer.h.{layer}"
        projected = dense(weights, f"{block}.attn.c_attn", normalize(weights, f"{block}.ln_1", x))
        query, key, value = jnp.split(projected.reshape(len(tokens), 3 * HEADS, -1), 3, axis=1)
        keys = jax.lax.dynamic_update_slice_in_dim(keys, key, start, 0)
        values = jax.lax.dynamic_update_slice_in_dim(values, value, start, 0)
        updated.append((keys, values))
        scores = jnp.einsum("qhf,khf->hqk", query, keys) / np.sqrt(WIDTH // HEADS)
        attention = jax.nn.softmax(jnp.where(jnp.arange(len(keys)) <= positions[:, None], scores, -jnp.inf))
        x += dense(weights, f"{block}.attn.c_proj", jnp.einsum("hqk,khf->qhf", attention, values).reshape(x.shape))
        hidden = jax.nn.gelu(dense(weights, f"{block}.mlp.c_fc", normalize(weights, f"{block}.ln_2", x)))
        x += dense(weights, f"{block}.mlp.c_proj", hidden)
    return updated, jnp.argmax(weights["transformer.wte.weight"] @ normalize(weights, "transformer.ln_f", x[-1]))


@jax.jit
def generate(weights: Weights, prompt: jax.Array) -> jax.Array:
    def step(state: tuple[Cache, jax.Array], position: jax.Array) -> tuple[tuple[Cache, jax.Array], jax.Array]:
        state = next_token(weights, state[0], state[1][None], position)
        return state, state[1]

    empty = jnp.zeros((len(prompt) + NEW_TOKENS, HEADS, WIDTH // HEADS))
    cache, first = next_token(weights, [(empty, empty)] * LAYERS, prompt, jnp.int32(0))
    _, rest = jax.lax.scan(step, (cache, first), len(prompt) + jnp.arange(NEW_TOKENS - 1))
    return jnp.append(first, rest)


def main() -> int:
    parser = argparse.ArgumentParser(description="Generates text with distilgpt2 on JAX and on hlo-run.")
    parser.add_argument("--prompt", default="The compiler turned the program into")
    parser.add_argument("--hlo-run", default="hlo-run", help="the path of the tool")
    parser.add_argument("--folder", type=Path, default=Path("target/distilgpt2"), help="where to write the export")
    options = parser.parse_args()

    checkpoint = hf_hub_download(MODEL, "model.safetensors")
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")).compile()
    weights = {name: jnp.asarray(value) for name, value in load_file(checkpoint).items()}
    prompt = jnp.array(tokenizer.encode(options.prompt).ids, jnp.int32)
    expected = generate(weights, prompt).tolist()

    options.folder.mkdir(parents=True, exist_ok=True)
    program, prompt_file = options.folder / "generate.jax", options.folder / "prompt.npy"
    program.write_bytes(jax.export.export(generate)(weights, prompt).serialize())
    np.save(prompt_file, prompt)
    command = [options.hlo_run, str(program), "--input", checkpoint, "--input", str(prompt_file), "--print", "values"]
    print("$", *command)
    actual = [int(token) for token in subprocess.check_output(command, text=True).split(",")]

    for engine, tokens in (("JAX", expected), ("hlo-run", actual)):
        print(f"{engine:8} {options.prompt + tokenizer.decode(tokens)!r}")
    return int(actual != expected)


if __name__ == "__main__":
    sys.exit(main())
