"""Writes the exports that jax.test runs. They are checked in, so that the tests do not need JAX."""

from pathlib import Path

import jax
import jax.numpy as jnp

# Keeps the paths of this machine out of the files.
jax.config.update("jax_traceback_in_locations_limit", 0)


def scale(unused: jax.Array, params: dict[str, jax.Array], x: jax.Array) -> jax.Array:
    return x * params["w"] + jax.lax.platform_dependent(cpu=lambda: 1, default=lambda: 1000)


rows = jax.ShapeDtypeStruct(jax.export.symbolic_shape("n, 2"), jnp.int32)
arguments: tuple[jax.Array, dict[str, jax.Array], object]
arguments = (jnp.zeros(3, jnp.bfloat16), {"w": jnp.zeros(2, jnp.int32)}, rows)
exported = jax.export.export(jax.jit(scale), platforms=["tpu", "cpu"])(*arguments)
Path(__file__).with_name("scale.jax").write_bytes(exported.serialize())

arguments = (arguments[0], {"b": jnp.zeros((), jnp.int8), "w": jnp.zeros(2, jnp.int32)}, jnp.zeros((2, 2), jnp.int32))
Path(__file__).with_name("dropped.jax").write_bytes(jax.export.export(jax.jit(scale))(*arguments).serialize())
