"""Writes the files of this folder with one framework: `python write.py jax`, `tensorflow` or `torch_xla`.

They were written with JAX 0.10.2, TensorFlow 2.22, Orbax's exporter and PyTorch/XLA 2.9.
"""

import sys
from pathlib import Path

import numpy as np

W, X = np.float32([[1, 2], [3, 4], [5, 6]]), np.float32([[1, 0, -1], [2, 1, 0]])


def with_jax():
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")

    def layer(w, x):
        with jax.named_scope("dense"):
            y = jnp.log(x @ w + 4).T
        return jax.lax.fori_loop(0, 3, lambda _, y: 2 * y, jnp.exp(y)), jnp.argmax(x, 1)

    lowered = jax.jit(layer).lower(W, X)
    Path("layer.hlo").write_text(lowered.as_text("hlo"))
    Path("layer.optimized.hlo").write_text(lowered.compile().as_text())
    Path("layer.pb").write_bytes(lowered.compiler_ir("hlo").as_serialized_hlo_module_proto())

    def step(params, state, count, rate, x):
        moment = jax.tree.map(lambda m, p: m + x * p, state, params)
        return jax.tree.map(lambda p, m: p - rate * m, params, moment), moment, count + 1, x

    tree = {"b": np.float32([0]), "w": np.float32([0])}
    Path("step.jax").write_bytes(jax.export.export(jax.jit(step))(tree, tree, 0, 0.5, 1.0).serialize())

    b, n = jax.export.symbolic_shape("b, n")
    shapes = (jax.ShapeDtypeStruct(it, np.float32) for it in ((b, 3), (2 * b + 1, n)))
    Path("sizes.jax").write_bytes(jax.export.export(jax.jit(lambda x, y: (x + 1, y.T)))(*shapes).serialize())

    def prints(x):
        jax.debug.print("x is {}", x)
        jax.debug.print("and twice that {}", 2 * x, ordered=True)
        return x + 1

    Path("print.mlir").write_text(jax.jit(prints).lower(1.0).as_text())
    Path("callback.mlir").write_text(jax.jit(lambda x: jax.pure_callback(np.sin, x, x)).lower(1.0).as_text())


def with_tensorflow():
    import orbax.export as orbax
    import tensorflow as tf
    from jax.experimental import jax2tf

    function = tf.function(lambda w, x: tf.nn.relu(x @ w), jit_compile=True)
    for stage, name in {
        "hlo": "tf.hlo",
        "optimized_hlo": "tf.optimized.hlo",
        "hlo_serialized": "tf.pb",
        "stablehlo": "tf.mlir",
    }.items():
        content = function.experimental_get_compiler_ir(tf.constant(W), tf.constant(X))(stage=stage)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())

    image = tf.TensorSpec([None, 3], name="image")
    converted = jax2tf.convert(lambda w, x: x @ w, polymorphic_shapes=[None, "b, 3"], with_gradient=False)
    for name, product in {"jax2tf": converted, "plain": lambda w, x: x @ w}.items():
        model = tf.Module()
        model.w = tf.Variable(W)
        serve = tf.function(lambda x, it=model, f=product: {"scores": f(it.w, x)}, autograph=False)
        tf.saved_model.save(model, name, signatures=serve.get_concrete_function(image))

    module = orbax.JaxModule({"w": W}, lambda params, x: {"scores": x @ params["w"]}, input_polymorphic_shape="b, 3")
    orbax.ExportManager(module, [orbax.ServingConfig("serving_default", input_signature=[image])]).save("orbax")


def with_torch_xla():
    import torch
    from torch_xla.stablehlo import exported_program_to_stablehlo

    class Model(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.w = torch.nn.Parameter(torch.tensor(W))

        def forward(self, batch, scale):
            return (batch["image"] @ self.w) * scale

    program = torch.export.export(Model(), ({"image": torch.tensor(X)}, torch.ones(())))
    exported_program_to_stablehlo(program).save("torch_xla")


globals()[f"with_{sys.argv[1]}"]()
