#!/usr/bin/env python3
"""Runs the generated programs in a folder on XLA:CPU, and compares its results with the evaluator's.

`HLO_EXPORT=FOLDER cargo test --release generated` fills the folder. This needs a Python with jax. Where XLA differs,
StableHLO's reference interpreter decides.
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
from jax._src.interpreters.mlir import make_ir_context
from jax.extend.backend import get_backend
from jaxlib.mlir import ir, passmanager
from jaxlib.mlir.dialects import stablehlo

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


def interpreted(text, inputs, at):
    """One result of the reference interpreter. Its bindings pass neither complex numbers nor booleans."""
    stablehlo.register_stablehlo_passes()
    with make_ir_context(), ir.Location.unknown():
        module = ir.Module.parse(text)
        main = list(module.body)[-1]
        block = main.entry_block
        with ir.InsertionPoint.at_block_begin(block):
            for argument, array in zip(block.arguments, inputs, strict=True):
                literal = f'%0 = stablehlo.constant dense<"0x{array.tobytes().hex()}"> : {argument.type}'
                argument.replace_all_uses_with(ir.Operation.parse(literal).clone().result)
        for _ in inputs:
            block.erase_argument(0)
        end = list(block)[-1]
        with ir.InsertionPoint(end):
            value = end.operands[at]
            if isinstance(value.type.element_type, ir.ComplexType):
                parts = [stablehlo.real(value), stablehlo.imag(value)]
            elif str(value.type.element_type) == "i1":
                parts = [stablehlo.convert(ir.RankedTensorType.get(value.type.shape, ir.Type.parse("i8")), value)]
            else:
                parts = [value]
            ir.Operation.create("func.return", operands=parts)
        end.erase()
        main.function_type = ir.TypeAttr.get(ir.FunctionType.get([], [part.type for part in parts]))
        passes = "builtin.module(func.func(cse,chlo-legalize-to-stablehlo,stablehlo-legalize-deprecated-ops))"
        passmanager.PassManager.parse(passes).run(module.operation)
        real, *imaginary = (np.array(ir.DenseElementsAttr(part)) for part in stablehlo.eval_module(module, []))
        return real + 1j * imaginary[0] if imaginary else real


def expectations(path):
    tolerances = re.findall(r"\w+", path.read_text().splitlines()[0])
    return list(zip(arrays(path.with_suffix(".results.npz")), tolerances, strict=True))


def disputed_by_xla(path):
    """The positions of the results that differ."""
    backend = get_backend("cpu")
    try:
        program = backend.compile_and_load(path.read_text(), backend.devices()[:1], compiler.get_compile_options(1, 1))
        results = program.execute([jax.device_put(array) for array in arrays(path.with_suffix(".npz"))])
    except jax.errors.JaxRuntimeError as error:
        raise NotImplementedError(str(error).splitlines()[0]) from None
    cases = enumerate(zip(results, expectations(path), strict=True))
    return [at for at, (theirs, ours) in cases if not matches(np.asarray(theirs), *ours)]


def upheld_by_reference(path, at):
    expected, tolerance = expectations(path)[at]
    theirs = interpreted(path.read_text(), arrays(path.with_suffix(".npz")), at)
    return matches(theirs.astype(expected.dtype), expected, tolerance)


class Worker:
    """Calls functions in another process, since both peers crash on some programs."""

    pool = None

    def call(self, *task):
        self.pool = self.pool or ProcessPoolExecutor(1, get_context("spawn"))
        try:
            return self.pool.submit(*task).result()
        except BrokenExecutor:
            self.pool.shutdown()
            self.pool = None
            raise


def verdict(worker, path):
    try:
        disputed = worker.call(disputed_by_xla, path)
    except NotImplementedError as error:
        return "refused by XLA", str(error)
    except BrokenExecutor:
        return "crashed XLA", "its process died"
    try:
        if not all(worker.call(upheld_by_reference, path, at) for at in disputed):
            return "different", f"results {disputed}"
    except Exception as error:
        return "different", f"results {disputed}, and the reference failed: {error}"
    return ("same as the reference, not as XLA", f"results {disputed}") if disputed else ("same", None)


def main():
    counts, worker = Counter(), Worker()
    for path in sorted(Path(sys.argv[1]).glob("*.mlir")):
        outcome, detail = verdict(worker, path)
        counts[outcome] += 1
        if detail:
            print(f"{path}: {outcome}: {detail[:200]}", flush=True)
    if worker.pool:
        worker.pool.shutdown()
    print(dict(counts))
    sys.exit(1 if counts["different"] or not counts["same"] else 0)


if __name__ == "__main__":
    main()
