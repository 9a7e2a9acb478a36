#!/usr/bin/env python3
"""Times the start of hlo-opt against mlir-opt, and its parser and verifier against jaxlib's.

Run it with a Python that has jax, on a release build. It exits 1 if a limit is passed.
"""

import argparse
import importlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

MATRIX = "tensor<8x8xf32>"
ROW = "tensor<8xf32>"
# Each op takes the previous one's result, {x}.
OPS = [
    f"stablehlo.add {{x}}, %a : {MATRIX}",
    f"stablehlo.tanh {{x}} : {MATRIX}",
    f"stablehlo.transpose {{x}}, dims = [1, 0] : ({MATRIX}) -> {MATRIX}",
    f"stablehlo.multiply {{x}}, %a : {MATRIX}",
    f"stablehlo.dot_general {{x}}, %a, contracting_dims = [1] x [0] : ({MATRIX}, {MATRIX}) -> {MATRIX}",
    f"stablehlo.compare GT, {{x}}, %a : ({MATRIX}, {MATRIX}) -> tensor<8x8xi1>",
    f"stablehlo.convert {{x}} : (tensor<8x8xi1>) -> {MATRIX}",
    f"stablehlo.reshape {{x}} : ({MATRIX}) -> tensor<64xf32>",
    f"stablehlo.slice {{x}} [0:64:8] : (tensor<64xf32>) -> {ROW}",
    f"stablehlo.broadcast_in_dim {{x}}, dims = [0] : ({ROW}) -> {MATRIX}",
]


def program(count: int) -> str:
    """A function of `count` ops."""
    lines = [f"func.func @main(%0: {MATRIX}, %a: {MATRIX}) {{"]
    lines += [f"  %{at + 1} = " + OPS[at % len(OPS)].format(x=f"%{at}") for at in range(count)]
    return "\n".join([*lines, "  return", "}", ""])


def fastest(measure: Callable[[], float], repeat: int) -> float:
    return min(measure() for _ in range(repeat))


def start_seconds(tool: Path) -> float:
    """The whole run of a tool on an empty input."""
    start = time.perf_counter()
    subprocess.run([tool], input=b"", stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def parse_seconds(tool: Path, path: Path) -> float:
    """What MLIR's own timer gives for reading a file, which includes verifying it."""
    command = [str(tool), str(path), "--mlir-timing", "--mlir-output-format=json"]
    report = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True).stderr
    return next(float(entry["wall"]["duration"]) for entry in json.loads(report) if entry["name"] == "Parser")


def jaxlib_seconds(text: str) -> float:
    ir = importlib.import_module("jaxlib.mlir.ir")
    with importlib.import_module("jax._src.interpreters.mlir").make_ir_context():
        start = time.perf_counter()
        module = ir.Module.parse(text)
        elapsed = time.perf_counter() - start
        del module
    return elapsed


def report(label: str, ours: float, theirs: float, limit: float) -> bool:
    """Prints one comparison, and tells whether it is within its limit."""
    ratio = ours / theirs
    print(f"{label}: {ours * 1e3:.1f} ms against {theirs * 1e3:.1f} ms, {ratio:.2f}x (limit {limit}x)", flush=True)
    return ratio <= limit


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("target/release"), help="the folder that holds hlo-opt")
    parser.add_argument("--mlir-opt", type=Path, default=Path("/usr/lib/llvm-22/bin/mlir-opt"))
    parser.add_argument("--ops", type=int, default=100_000, help="the smaller module's size; the larger is 10 times it")
    parser.add_argument("--repeat", type=int, default=5, help="the runs of which the fastest counts")
    options = parser.parse_args()
    tool, count, repeat = options.bin / "hlo-opt", options.ops, options.repeat

    with tempfile.TemporaryDirectory() as folder:
        text, small, large = program(count), Path(folder, "small.mlir"), Path(folder, "large.mlir")
        small.write_text(text)
        large.write_text(program(10 * count))
        our_start = fastest(lambda: start_seconds(tool), 4 * repeat)
        their_start = fastest(lambda: start_seconds(options.mlir_opt), 4 * repeat)
        ours = fastest(lambda: parse_seconds(tool, small), repeat)
        theirs = fastest(lambda: jaxlib_seconds(text), repeat)
        ours_large = fastest(lambda: parse_seconds(tool, large), repeat)
    within = [
        report("start, against mlir-opt", our_start, their_start, 0.5),
        report(f"{count:,} ops, against jaxlib", ours, theirs, 1.25),
        report(f"{10 * count:,} ops, against 10 times {count:,}", ours_large, 10 * ours, 1.5),
    ]
    return 0 if all(within) else 1


if __name__ == "__main__":
    sys.exit(main())
