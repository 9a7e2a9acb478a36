"""Scores the reader and the writer of XLA's HLO on the cases that JAX has for its primitives.

    python test/hlo_dumps.py [COUNT]

Each case is read as XLA dumps it, as text and as a protobuf, before and after optimisation, and must give XLA's
results. Then XLA must give those for the text that this project writes. It needs the wheel.
"""

import collections
import sys
import zlib

import hlo
import jax
import numpy as np
from jax._src.lib import _jax, xla_client

jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_enable_x64", True)
np.random.seed(0)  # some cases draw their arguments as they are defined

from jax._src.internal_test_util import test_harnesses  # noqa: E402

# Their results are not unique, or are a matter of the back end.
OPEN_ENDED = {"eig", "eigh", "svd", "qr", "schur", "hessenberg", "approx_top_k", "rng_uniform"}


def plain(leaf):
    is_key = jax.dtypes.issubdtype(getattr(leaf, "dtype", np.int32), jax.dtypes.prng_key)
    return np.asarray(jax.random.key_data(leaf) if is_key else leaf)


def check(actual, expected):
    for ours, theirs in zip(jax.tree.leaves(actual), expected, strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), "the types differ"
        if theirs.dtype.kind in "biu":
            np.testing.assert_array_equal(ours, theirs)
            continue
        share = 5e-2 if theirs.itemsize <= 2 else 1e-4
        ours, theirs = np.asarray(ours).astype(complex), theirs.astype(complex)
        np.testing.assert_allclose(ours, theirs, share, share * np.abs(theirs[np.isfinite(theirs)]).max(initial=0))


def on_xla(text, arguments):
    module = xla_client.hlo.hlo_module_from_text(text)
    converted = _jax.mlir.xla_computation_to_mlir_module(
        xla_client.XlaComputation(module.as_serialized_hlo_module_proto())
    )
    device = jax.devices()[0]
    return device.client.compile_and_load(converted, [device]).execute([jax.device_put(it) for it in arguments])


def score(case):
    given = case.dyn_args_maker(np.random.RandomState(0))
    lowered = jax.jit(case.dyn_fun, keep_unused=True).lower(*given)
    compiled, arguments = lowered.compile(), [plain(it) for it in jax.tree.leaves(given)]
    expected = [plain(it) for it in jax.tree.leaves(compiled(*given))]
    before, after = lowered.compiler_ir("hlo").as_hlo_module(), compiled.runtime_executable().hlo_modules()[0]
    whole = xla_client.hlo.HloPrintOptions()
    whole.print_large_constants = True
    forms = {
        "text": lambda: hlo.load(before.to_string(whole)).compile()(*arguments),
        "protobuf": lambda: hlo.load(before.as_serialized_hlo_module_proto()).compile()(*arguments),
        "optimised text": lambda: hlo.load(after.to_string(whole)).compile()(*arguments),
        "optimised protobuf": lambda: hlo.load(after.as_serialized_hlo_module_proto()).compile()(*arguments),
        "written": lambda: on_xla(hlo.load(lowered).to_hlo(), arguments),
    }
    for form, run in forms.items():
        try:
            check(run(), expected)
            yield form, True
        except (AssertionError, RuntimeError, ValueError, hlo.Error) as error:
            print(f"{case.fullname}, {form}: {' '.join(str(error).split())[:200]}", flush=True)
            yield form, False


if __name__ == "__main__":
    cases = [it for it in test_harnesses.all_harnesses if it.filter("cpu") and it.group_name not in OPEN_ENDED]
    cases.sort(key=lambda case: zlib.crc32(case.fullname.encode()))
    cases = cases[: int(sys.argv[1]) if sys.argv[1:] else None]
    passed = collections.Counter(form for case in cases for form, is_right in score(case) if is_right)
    print(*(f"{form}: {count} of {len(cases)}" for form, count in passed.items()), sep="\n")
    sys.exit(passed.total() < 0.98 * 5 * len(cases))
