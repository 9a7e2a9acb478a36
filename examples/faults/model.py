"""A model with three faults, which docs/debugging.md finds. It writes model.mlir beside itself."""

from pathlib import Path

import jax
import jax.numpy as jnp

Layer = dict[str, jax.Array]


def normalize(x: jax.Array) -> jax.Array:
    mean = x.mean(-1, keepdims=True)
    variance = (x * x).mean(-1, keepdims=True) - mean * mean
    return (x - mean) / jnp.sqrt(variance)


def model(layers: list[Layer], x: jax.Array, offset: jax.Array) -> jax.Array:
    for at, layer in enumerate(layers):
        with jax.named_scope(f"layer{at}/norm"):
            x = normalize((x + offset).astype(jnp.bfloat16) if at == 1 else x).astype(jnp.float32)
        with jax.named_scope(f"layer{at}/mlp"):
            x += jnp.tanh(x @ layer["up"] / 16) @ layer["down"] / 16
    return x


def floats(*sizes: int) -> jax.ShapeDtypeStruct:
    return jax.ShapeDtypeStruct(sizes, jnp.float32)


if __name__ == "__main__":
    jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")
    layers = [{"up": floats(128, width), "down": floats(width, 128)} for width in (256, 256, 4096)]
    lowered = jax.jit(model).lower(layers, floats(64, 128), floats())
    Path(__file__).with_name("model.mlir").write_text(lowered.as_text(debug_info=True))
