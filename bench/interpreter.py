#!/usr/bin/env python3
"""Times `hlo-run --engine interpreter` against upstream's reference interpreter. Needs a Python that has jaxlib."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np
from jax._src.interpreters.mlir import make_ir_context
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float32]
REQUIRED_SPEEDUP = 10
REPEATS = 3

WORKLOADS: dict[str, tuple[Callable[..., Any], list[tuple[int, ...]]]] = {
    "dot": (jnp.dot, [(96, 96), (96, 96)]),
    "convolution": (lambda x, w: jax.lax.conv(x, w, (1, 1), "SAME"), [(1, 8, 24, 24), (8, 8, 3, 3)]),
    "reduce": (lambda x: x.sum(axis=1), [(512, 512)]),
    "elementwise": (lambda x, y: jnp.maximum(jnp.tanh(x * y + x) - y, x) / (jnp.abs(y) + 1), [(512, 512)] * 2),
}


def run_upstream(text: str, inputs: list[Array]) -> tuple[float, Array]:
    """The best time in milliseconds, and the result."""
    with make_ir_context(), ir.Location.unknown():
        module = ir.Module.parse(text)
        arguments = [ir.DenseElementsAttr.get(value) for value in inputs]
        times = []
        for _ in range(REPEATS):
            start = time.perf_counter()
            (result,) = stablehlo.eval_module(module, arguments)
            times.append(1e3 * (time.perf_counter() - start))
        return min(times), np.array(result)


def run_ours(tool: Path, text: str, inputs: list[Array]) -> tuple[float, Array]:
    """The best time in milliseconds, and the result."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = [str(tool), "--engine", "interpreter", "--no-fold", "--repeat", str(REPEATS)]
        command += ["--stats", str(folder / "stats.json"), "--output-dir", str(folder / "results")]
        for position, value in enumerate(inputs):
            np.save(folder / f"{position}.npy", value)
            command += ["--input", str(folder / f"{position}.npy")]
        subprocess.run(command, input=text, text=True, check=True)
        return min(json.loads((folder / "stats.json").read_text())["run_ms"]), np.load(folder / "results/0.npy")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("target/release"), help="the folder that holds hlo-run")
    tool = parser.parse_args().bin / "hlo-run"

    generator = np.random.default_rng(0)
    passed = True
    print(f"{'workload':<12} {'upstream ms':>12} {'hlo-run ms':>12} {'speedup':>8}")
    for name, (function, shapes) in WORKLOADS.items():
        inputs = [generator.standard_normal(shape, dtype=np.float32) for shape in shapes]
        text = jax.jit(function).lower(*inputs).as_text()
        (theirs, expected), (ours, actual) = run_upstream(text, inputs), run_ours(tool, text, inputs)
        agrees = bool(np.allclose(actual, expected, rtol=1e-4, atol=1e-4))
        print(f"{name:<12} {theirs:12.1f} {ours:12.2f} {theirs / ours:7.0f}x{'' if agrees else '  results differ'}")
        passed &= agrees and theirs >= REQUIRED_SPEEDUP * ours
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
