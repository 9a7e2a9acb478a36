"""Everyday programs for cliffs.py, drawn over ops, element types, layouts and awkward sizes.

Elements are mostly -1, 0 and 1, so that sums are exact in any order.
"""

import math
import random
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

FLOATS = ["float32"] * 5 + ["float64", "float16", "bfloat16"]
REALS = FLOATS + ["int8", "uint8", "int16", "int32", "int64"]
NUMBERS = REALS + ["complex64", "float8_e4m3fn"]
ALL = NUMBERS + ["bool"]

# What it does, the function, and its arguments.
Program = tuple[str, Callable[..., Any], tuple[Any, ...]]


class Draw(random.Random):
    def size(self, low: int, high: int) -> int:
        size = int(math.exp(self.uniform(math.log(low), math.log(high + 1))))
        return max(low, self.choice([size, size, 1 << size.bit_length() - 1, size // 8 * 8]))

    def shape(self, rank: int, elements: int) -> tuple[int, ...]:
        shares = [self.random() + 0.1 for _ in range(rank)]
        sizes = (max(2, round(elements ** (share / sum(shares)))) for share in shares)
        return tuple(self.size(size, size + size // 4) for size in sizes)

    def numbers(self) -> np.random.Generator:
        return np.random.default_rng(self.getrandbits(32))

    def array(self, dtype: str, *shape: int, most: int = 1) -> Any:
        return self.numbers().integers(-most, most + 1, shape, np.int32).astype(jnp.dtype(dtype))

    def large(self, types: list[str], rank: int = 0, most: int = 1) -> Any:
        shape = self.shape(rank or self.randint(1, 4), self.size(100_000, 2_000_000))
        return self.array(self.choice(types), *shape, most=most)

    def pick(self, **choices: Callable[..., Any]) -> tuple[str, Callable[..., Any]]:
        return self.choice(list(choices.items()))


def product(draw: Draw) -> Program:
    dtype, sizes = draw.choice(ALL), {axis: draw.size(8, 700) for axis in "mnk"} | {"b": draw.size(2, 64)}
    left, right, result = draw.choice(
        [("mk", "kn", "mn")] * 3 + [("mk", "k", "m"), ("bmk", "bkn", "bmn"), ("bmk", "kn", "bmn")]
    )
    if "b" in left or len(right) == 1:
        sizes |= {axis: draw.size(2, 128) if "b" in left else draw.size(200, 2500) for axis in "mnk"}
    left, right, result = (
        "".join(draw.sample(it, len(it))) if draw.random() < 0.4 else it for it in (left, right, result)
    )
    equation, wide = f"{left},{right}->{result}", np.int32 if dtype == "int8" else None
    operands = tuple(draw.array(dtype, *(sizes[axis] for axis in axes)) for axes in (left, right))
    return equation, lambda a, b: jnp.einsum(equation, a, b, preferred_element_type=wide), operands


def convolution(draw: Draw) -> Program:
    dtype, rank = draw.choice(FLOATS + ["int8", "int32", "complex64"]), draw.choice([1, 2, 2, 2, 3])
    groups = draw.choice([1, 1, 1, 2, 4, 32])
    inputs, outputs = (groups * (1 if groups == 32 else draw.size(3, 96 // groups)) for _ in range(2))
    window = draw.choice([[1, 3, 5, 9, 16], [1, 2, 3, 3, 3, 5, 7], [1, 2, 3]][rank - 1])
    stride, holes, spread = draw.choice([(1, 1, 1)] * 3 + [(2, 1, 1), (window, 1, 1), (1, 2, 1), (1, 1, 2)])
    side = window * holes + draw.size(*[(64, 1024), (6, 48), (4, 12)][rank - 1])
    axes, batch, padding = "DHW"[-rank:], draw.size(1, 4), [(draw.choice([0, window // 2]),) * 2] * rank
    image, kernel = draw.choice([(f"N{axes}C", f"{axes}IO"), (f"NC{axes}", f"OI{axes}")])
    x = draw.array(dtype, *({"N": batch, "C": inputs}.get(axis, side) for axis in image))
    w = draw.array(dtype, *({"I": inputs // groups, "O": outputs}.get(axis, window) for axis in kernel))

    def convolve(x: Any, w: Any) -> Any:
        steps, spreads, gaps = ([it] * rank for it in (stride, spread, holes))
        return lax.conv_general_dilated(x, w, steps, padding, spreads, gaps, (image, kernel, image), groups)

    return f"conv {image} stride {stride} holes {holes} spread {spread} groups {groups}", convolve, (x, w)


def movement(draw: Draw) -> Program:
    x = draw.large(ALL, draw.randint(2, 4))
    order, axis = draw.sample(range(x.ndim), x.ndim), draw.randrange(x.ndim)
    name, move = draw.pick(
        transpose=lambda x: x.transpose(order),
        swap=lambda x: x.swapaxes(-1, -2),
        flip=lambda x: jnp.flip(x, axis),
        roll=lambda x: jnp.roll(x, 1, axis),
        concatenate=lambda x: jnp.concatenate([x, jnp.flip(x, 0)], axis),
        stack=lambda x: jnp.stack([x, x], axis + 1),
        pad=lambda x: jnp.pad(x, [(int(at == axis),) * 2 for at in range(x.ndim)]),
        stride=lambda x: lax.slice_in_dim(x, 0, None, 2, axis),
    )
    return f"{name} {order if name == 'transpose' else axis}", move, (x,)


def reduction(draw: Draw) -> Program:
    name, reduce = draw.pick(
        sum=lambda x, axis: x.sum(axis),
        max=jnp.max,
        argmax=jnp.argmax,
        any=jnp.any,
        variance=jnp.var,
        softmax=jax.nn.softmax,
        cumsum=jnp.cumsum,
        cummax=lax.cummax,
    )
    types = {
        "sum": NUMBERS[:-1],
        "any": ALL,
        "cumsum": ["float32", "float64", "int32"],
        "variance": FLOATS,
        "softmax": FLOATS,
    }
    x = draw.large(types.get(name, REALS))
    axis = draw.randrange(x.ndim)
    return f"{name} {axis}", lambda x: reduce(x, axis), (x,)


def elementwise(draw: Draw) -> Program:
    name, function = draw.pick(
        affine=lambda x, y: x * y + y,
        choose=lambda x, y: jnp.where(x == y, x, y * x),
        gelu=lambda x, y: jax.nn.gelu(x + y),
        logs=lambda x, y: jnp.log1p(jnp.exp(x)) * y,
        waves=lambda x, y: jnp.sin(x) * jnp.cos(y),
        power=lambda x, y: (jnp.abs(x) + 1) ** y,
        divide=lambda x, y: x / (jnp.abs(y) + 1),
    )
    x = draw.large(NUMBERS if name in ("affine", "choose") else FLOATS + ["complex64"] * (name == "divide"))
    return name, function, (x, draw.array(x.dtype, *(size if draw.random() < 0.6 else 1 for size in x.shape)))


def indexing(draw: Draw) -> Program:
    x = draw.large(NUMBERS, draw.randint(1, 3))
    axis = draw.choice([0, draw.randrange(x.ndim)])
    places = draw.numbers().integers(0, x.shape[axis], max(1, int(x.shape[axis] * draw.uniform(0.2, 1))), np.int32)
    at = (slice(None),) * axis
    name, function = draw.pick(
        take=lambda x, i: jnp.take(x, i, axis),
        index=lambda x, i: x[*at, i],
        add_at=lambda x, i: x.at[*at, i].add(lax.slice_in_dim(x, 0, len(i), 1, axis)),
        set_at=lambda x, i: x.at[*at, i].set(1),
    )
    return f"{name} {axis}", function, (x, places)


def ordering(draw: Draw) -> Program:
    x = draw.array(draw.choice(REALS), *draw.shape(draw.randint(1, 3), draw.size(5_000, 100_000)), most=100)
    axis, k = draw.randrange(x.ndim), draw.size(1, min(x.shape[-1], 64))
    name, function = draw.pick(
        sort=lambda x: jnp.sort(x, axis), argsort=lambda x: jnp.argsort(x, axis), top_k=lambda x: lax.top_k(x, k)[0]
    )
    return f"{name} {k if name == 'top_k' else axis}", function, (x,)


def pooling(draw: Draw) -> Program:
    side, window, stride, is_last = draw.size(14, 112), draw.randint(2, 5), draw.randint(1, 2), draw.random() < 0.5
    sizes, (start, op) = (draw.size(1, 8), draw.size(3, 64)), draw.choice([(-np.inf, lax.max), (0.0, lax.add)])

    def laid(batch: int, features: int, side: int) -> tuple[int, ...]:
        return (batch, side, side, features) if is_last else (batch, features, side, side)

    def pool(x: Any) -> Any:
        return lax.reduce_window(x, start, op, laid(1, 1, window), laid(1, 1, stride), "SAME")

    return f"pool {op.__name__} {window} stride {stride}", pool, (draw.array(draw.choice(FLOATS), *laid(*sizes, side)),)


def loop(draw: Draw) -> Program:
    x = draw.array(draw.choice(["float32", "float32", "float64", "int32"]), draw.size(50, 400), draw.size(4, 400))
    name, step = draw.pick(
        rows=lambda i, x: x.at[i].set(x[i - 1] + x[i]),
        columns=lambda i, x: x.at[:, i % x.shape[1]].add(x[:, 0]),
        element=lambda i, x: x.at[i, i % x.shape[1]].add(x[i - 1, 0]),
        branch=lambda i, x: lax.cond(x[i, 0] > 0, lambda x: x.at[i].set(x[i - 1]), lambda x: x, x),
        masked=lambda i, x: jnp.where(i % 2 == 0, x.at[i].add(x[i - 1]), x),
        exchange=lambda i, x: x.at[jnp.stack([i, i // 2])].add(x[i - 1]),
    )
    return f"loop {name}", lambda x: lax.fori_loop(1, len(x), step, x), (x,)


def algebra(draw: Draw) -> Program:
    side = draw.size(2, 96)
    a = draw.numbers().standard_normal((draw.size(1, max(1, 20_000 // side**2)), side, side))
    name, function = draw.pick(
        cholesky=jnp.linalg.cholesky,
        inverse=jnp.linalg.inv,
        determinant=lambda a: jnp.linalg.slogdet(a)[1],
        qr=lambda a: jnp.abs(jnp.linalg.qr(a)[1]),
        eigvalsh=jnp.linalg.eigvalsh,
        svdvals=jnp.linalg.svdvals,
        fft=lambda a: jnp.fft.rfft2(a).real,
    )
    return name, function, ((a @ a.swapaxes(1, 2) / side + np.eye(side)).astype(draw.choice(["float32", "float64"])),)


FAMILIES = [product, product, convolution, convolution, movement, reduction, reduction, elementwise]
FAMILIES += [indexing, ordering, pooling, loop, algebra]


def generate(seed: int) -> Program:
    draw = Draw(seed)
    family = draw.choice(FAMILIES)
    name, function, arguments = family(draw)
    types = " ".join(f"{it.dtype}{list(it.shape)}" for it in arguments)
    floats = [at for at, it in enumerate(arguments) if it.dtype.name in FLOATS]
    result = jax.eval_shape(function, *arguments)
    # Ties leave the gradients of the others open.
    is_smooth = family not in (ordering, algebra) and "cummax" not in name
    if floats and is_smooth and result.dtype.name in FLOATS and draw.random() < 0.35:

        def gradient(seeds: Any, *arguments: Any) -> Any:
            gradients = jax.vjp(function, *arguments)[1](seeds)
            return [gradients[at] for at in floats]

        return f"gradient of {name} {types}", gradient, (draw.array(result.dtype, *result.shape), *arguments)
    return f"{name} {types}", function, arguments
