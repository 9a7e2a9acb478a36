#!/usr/bin/env python3
"""Times `hlo-opt --canonicalize` and jaxlib's `canonicalize` on the same MHLO modules. Needs a Python with jax."""

import argparse
import re
import subprocess
import tempfile
import time
from pathlib import Path

from jax._src.interpreters.mlir import make_ir_context
from jaxlib.mlir import ir, passmanager

MATRIX = "tensor<8x16xf32>"
TRANSPOSED = "tensor<16x8xf32>"
FLAT = "tensor<128xf32>"
SWAP = "<{permutation = dense<[1, 0]> : tensor<2xi64>}>"

# Three of these ten ops stay. The others cancel, fold or are neutral.
STEP = """
  %two{i} = mhlo.constant dense<2.0> : {matrix}
  %one{i} = mhlo.divide %two{i}, %two{i} : {matrix}
  %a{i} = "mhlo.transpose"(%x{i}) {swap} : ({matrix}) -> {transposed}
  %b{i} = "mhlo.transpose"(%a{i}) {swap} : ({transposed}) -> {matrix}
  %c{i} = mhlo.multiply %b{i}, %one{i} : {matrix}
  %d{i} = mhlo.tanh %c{i} : {matrix}
  %e{i} = mhlo.reshape %d{i} : ({matrix}) -> {flat}
  %f{i} = mhlo.reshape %e{i} : ({flat}) -> {matrix}
  %g{i} = mhlo.add %f{i}, %x{i} : {matrix}
  %x{next} = mhlo.maximum %g{i}, %d{i} : {matrix}"""


def module(ops: int) -> str:
    steps = ops // STEP.count("\n")
    names = {"matrix": MATRIX, "transposed": TRANSPOSED, "flat": FLAT, "swap": SWAP}
    body = "".join(STEP.format(i=i, next=i + 1, **names) for i in range(steps))
    return f"func.func @main(%x0: {MATRIX}) -> {MATRIX} {{{body}\n  return %x{steps} : {MATRIX}\n}}\n"


def ours(tool: Path, text: str) -> tuple[float, int]:
    """The seconds that the pass takes, and the number of ops that it leaves."""
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as source:
        source.write(text)
        source.flush()
        flags = ["--canonicalize", "--verify-each=false", "--mlir-timing", "--mlir-disable-threading"]
        done = subprocess.run([str(tool), source.name, *flags], capture_output=True, text=True, check=True)
    timing = re.search(r"([\d.]+) \( *[\d.]+%\) +Canonicalizer", done.stderr)
    assert timing, done.stderr
    return float(timing[1]), done.stdout.count("mhlo.")


def jaxlib(text: str) -> tuple[float, int]:
    with make_ir_context():
        parsed = ir.Module.parse(text)
        manager = passmanager.PassManager.parse("builtin.module(canonicalize)")
        manager.enable_verifier(False)
        start = time.perf_counter()
        manager.run(parsed.operation)
        return time.perf_counter() - start, str(parsed).count("mhlo.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("target/release"), help="folder holding hlo-opt")
    parser.add_argument("--ops", type=int, nargs="+", default=[10_000, 100_000, 1_000_000], help="module sizes")
    parser.add_argument("--repeat", type=int, default=3, help="runs of which the fastest counts")
    options = parser.parse_args()

    print(f"{'ops':>9} {'hlo-opt ms':>11} {'µs/op':>6} {'ops left':>9} {'jaxlib ms':>10} {'ops left':>9} {'ratio':>6}")
    for ops in options.ops:
        text = module(ops)
        seconds, left = min(ours(options.bin / "hlo-opt", text) for _ in range(options.repeat))
        peer_seconds, peer_left = min(jaxlib(text) for _ in range(options.repeat))
        print(
            f"{ops:9} {seconds * 1e3:11.1f} {seconds * 1e6 / ops:6.2f} {left:9} "
            f"{peer_seconds * 1e3:10.1f} {peer_left:9} {seconds / peer_seconds:6.2f}"
        )


if __name__ == "__main__":
    main()
