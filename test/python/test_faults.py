"""Finding faults from Python, and XLA's HLO."""

import runpy
from pathlib import Path

import hlo
import jax
import numpy as np

ROOT = Path(__file__).parents[2]


def faulty():
    random = np.random.default_rng(0)
    layers = [{"up": random.random((8, 16), np.float32), "down": random.random((16, 8), np.float32)}] * 3
    arguments = layers, random.standard_normal((4, 8), np.float32)
    model = runpy.run_path(ROOT / "examples/faults/model.py")["model"]
    return hlo.load(jax.export.export(jax.jit(model), platforms=["cpu"])(*arguments, 0.0)), arguments


def test_find_nan():
    module, arguments = faulty()
    assert module.find_nan(*arguments, 0.0) is None
    origin = module.find_nan(*arguments, 1e4)
    assert (origin.place.op, origin.place.scope, origin.value) == ("stablehlo.divide", "layer1/norm", "nan")
    assert "model.py:14" in str(origin)


def test_check_precision():
    module, arguments = faulty()
    worst = module.check_precision(*arguments, 8.0).ops[0]
    assert (worst.place.scope, worst.element) == ("layer1/norm", "bf16")
    assert worst.after > 5 * worst.before


def test_scopes():
    module, arguments = faulty()
    scopes = {scope.name: scope for scope in module.summary().scopes}
    assert scopes["layer2/mlp"].weight_bytes == 2 * 8 * 16 * 4
    executable = module.compile(profile=True)
    executable(*arguments, 0.0)
    assert executable.profile_by_scope()["layer2/mlp"] > 0


def test_dumps_of_xla(script):
    scorer = str(ROOT / "test/hlo_dumps.py")
    code = f"import runpy, sys; sys.argv[1:] = ['40']; runpy.run_path({scorer!r}, run_name='__main__')"
    assert "optimised protobuf: 40 of 40" in script(code)
