#!/usr/bin/env python3
"""Runs the generated programs in a folder on XLA:CPU, and compares its results with the evaluator's.

`HLO_EXPORT=FOLDER cargo test --release generated` fills the folder. This needs a Python with jax.
"""

import re
import sys
from collections import Counter
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import jax
import numpy as np
from jax._src import compiler
from jax.extend.backend import get_backend

jax.config.update("jax_enable_x64", True)


def arrays(path):
    with np.load(path) as archive:
        return [archive[str(at)] for at in range(len(archive.files))]


def matches(actual, expected, tolerance):
    """XLA does not keep the sign of zero, and approximates math functions in its own way."""
    if actual.shape != expected.shape or actual.dtype != expected.dtype:
        return False
    if tolerance == "Exact":
        return np.array_equal(actual, expected, equal_nan=expected.dtype.kind in "fc")
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=1.0) if tolerance == "Scaled" else 0.0
    slack = 2048 * np.finfo(expected.dtype).eps
    return np.allclose(actual, expected, rtol=slack, atol=max(slack * scale, 1e-30), equal_nan=True)


def verdict(path):
    backend, text = get_backend("cpu"), path.read_text()
    try:
        program = backend.compile_and_load(text, backend.devices()[:1], compiler.get_compile_options(1, 1))
        results = program.execute([jax.device_put(array) for array in arrays(path.with_suffix(".npz"))])
    except jax.errors.JaxRuntimeError as error:
        return "refused by XLA", str(error).splitlines()[0]
    tolerances = re.findall(r"\w+", text.splitlines()[0])
    for at, case in enumerate(zip(results, arrays(path.with_suffix(".results.npz")), tolerances, strict=True)):
        if not matches(np.asarray(case[0]), *case[1:]):
            return "different", f"result {at}"
    return "same", None


def main():
    counts, worker = Counter(), None
    for path in sorted(Path(sys.argv[1]).glob("*.mlir")):
        worker = worker or ProcessPoolExecutor(1, get_context("spawn"))
        try:
            outcome, detail = worker.submit(verdict, path).result()
        except BrokenExecutor:
            outcome, detail, worker = "crashed XLA", "its process died", None
        counts[outcome] += 1
        if detail:
            print(f"{path}: {outcome}: {detail[:200]}", flush=True)
    print(dict(counts))
    sys.exit(1 if counts["different"] or not counts["same"] else 0)


if __name__ == "__main__":
    main()
