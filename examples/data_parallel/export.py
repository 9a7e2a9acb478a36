"""Exports data-parallel training from JAX, with its inputs and the weights that JAX reaches on 4 host devices.

The three files that this writes are checked in, so JAX is needed only to change the example.
"""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

DEVICES = 4
STEPS = 10
RATE = 0.1

Weights = dict[str, jax.Array]


def loss(weights: Weights, x: jax.Array, y: jax.Array) -> jax.Array:
    hidden = jnp.tanh(x @ weights["w1"] + weights["b1"])
    return jnp.mean((hidden @ weights["w2"] + weights["b2"] - y) ** 2)


def step(weights: Weights, x: jax.Array, y: jax.Array) -> Weights:
    """Each device has all the weights and its share of the batch."""
    gradients = jax.lax.pmean(jax.grad(loss)(weights, x, y), "batch")
    return {name: weight - RATE * gradients[name] for name, weight in weights.items()}


def main() -> None:
    jax.config.update("jax_num_cpu_devices", DEVICES)
    jax.config.update("jax_traceback_in_locations_limit", 0)
    mesh = jax.make_mesh((DEVICES,), ("batch",), axis_types=(jax.sharding.AxisType.Auto,))
    whole, shared = jax.P(), jax.P("batch")
    parallel_step = jax.shard_map(step, mesh=mesh, in_specs=(whole, shared, shared), out_specs=whole, check_vma=False)

    @jax.jit
    def train(weights: Weights, x: jax.Array, y: jax.Array) -> Weights:
        trained: Weights = jax.lax.fori_loop(0, STEPS, lambda _, weights: parallel_step(weights, x, y), weights)
        return trained

    random = np.random.default_rng(0)
    shapes = {"w1": (8, 16), "b1": (16,), "w2": (16, 2), "b2": (2,)}
    weights = {name: 0.3 * random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    x = random.standard_normal((64, 8), np.float32)
    y = np.sin(x[:, :2])

    folder = Path(__file__).parent
    (folder / "train.mlir").write_text(train.lower(weights, x, y).as_text())
    np.savez(folder / "start.npz", *jax.tree.leaves(weights), x, y)
    np.savez(folder / "trained.npz", *jax.tree.leaves(train(weights, x, y)))


if __name__ == "__main__":
    main()
