"""Measures how hlo-run scales: compile time with depth, memory with inlined weights, and speed with threads.

With --models, a folder of programs that each have a model.mlir and input0.npy, input1.npy, …, it also compares their
peak memory with XLA's and their time on one and two threads. Needs a Python with jax, and GNU time.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.backend import get_backend
from jaxlib.xla_client import CompileOptions

MEGABYTE = 1 << 20


def run(tool: Path, model: Path, *flags: object) -> tuple[float, float, float]:
    """The compile time and median run time in milliseconds, and the peak resident size in megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        stats, peak = Path(folder, "stats.json"), Path(folder, "peak")
        command = [tool, model, "--print", "type", "--stats", stats, *flags]
        measured = ["/usr/bin/time", "--format=%M", f"--output={peak}", *map(str, command)]
        subprocess.run(measured, check=True, stdout=subprocess.DEVNULL)
        times = json.loads(stats.read_text())
        return times["compile_ms"], statistics.median(times["run_ms"]), int(peak.read_text()) / 1024


def transformer(layers: list[list[jax.Array]], x: jax.Array) -> jax.Array:
    for query, key, value, up, down in layers:
        unit = jax.nn.standardize(x)
        x += jax.nn.softmax(unit @ query @ (unit @ key).T) @ (unit @ value)
        x += jax.nn.gelu(jax.nn.standardize(x) @ up) @ down
    return x


def depth(tool: Path, model: Path) -> None:
    shapes = [jax.ShapeDtypeStruct(shape, jnp.float32) for shape in [(64, 64)] * 3 + [(64, 256), (256, 64)]]
    for count in (4, 40, 400):
        model.write_text(jax.jit(transformer).lower([shapes] * count, shapes[0]).as_text())
        print(f"{count} layers compile in {min(run(tool, model, '--random-inputs', 1)[0] for _ in range(3)):.0f} ms")


def weights(tool: Path, model: Path) -> None:
    matrices = [np.random.default_rng(seed).random((2560, 2560), np.float32) for seed in range(20)]
    for used in (matrices[:0], matrices):

        def chain(x: jax.Array, used: list[Any] = used) -> jax.Array:
            return sum((x @ matrix for matrix in used), -x)

        with model.open("wb") as file:
            jax.jit(chain).lower(np.zeros(2560, np.float32)).compiler_ir().operation.write_bytecode(file)
        compile_ms, _, peak = run(tool, model, "--random-inputs", 1)
        size = sum(matrix.nbytes for matrix in used) / MEGABYTE
        print(f"{size:.0f} MB of constants: compiled in {compile_ms:.0f} ms, peak {peak:.0f} MB")


def exported(tool: Path, folder: Path) -> None:
    paths = [folder / f"input{at}.npy" for at in range(len(list(folder.glob("input*.npy"))))]
    flags = [word for path in paths for word in ("--input", path)] + ["--repeat", 40]
    (_, alone, _), (_, both, peak) = (run(tool, folder / "model.mlir", *flags, "--threads", n) for n in (1, 2))
    backend = get_backend("cpu")
    compiled = backend.compile_and_load((folder / "model.mlir").read_text(), backend.devices()[:1], CompileOptions())
    memory = compiled.get_compiled_memory_stats()
    given = (memory.argument_size_in_bytes + memory.output_size_in_bytes) / MEGABYTE
    xla = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / MEGABYTE
    print(
        f"{folder.name}: two threads give {alone / both:.2f}x; peak beyond inputs and outputs {peak - given:.0f} MB "
        f"(XLA: a process of {xla:.0f} MB, and {memory.temp_size_in_bytes / MEGABYTE:.0f} MB of temporaries)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("target/release"), help="the folder that holds hlo-run")
    parser.add_argument("--models", type=Path, nargs="*", default=[], help="folders of exported programs")
    options = parser.parse_args()
    for folder in options.models:
        exported(options.bin / "hlo-run", folder)
    with tempfile.TemporaryDirectory() as scratch:
        depth(options.bin / "hlo-run", Path(scratch, "model.mlir"))
        weights(options.bin / "hlo-run", Path(scratch, "model.mlirbc"))


if __name__ == "__main__":
    main()
