"""Times pretrained ResNet-50 and BERT in f32, bf16, f16 and int8, and gives each one's error against f64.

    pip install onnx onnxruntime safetensors timm torch transformers
    python bench/precision.py

ONNX Runtime runs the same weights in f32, and in its own int8: static for ResNet and dynamic for BERT, as ours are.
"""

import math
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import hlo
import jax
import jax.numpy as jnp
import numpy as np
import onnxruntime
import timm
import torch
import transformers
from onnxruntime import quantization

ROUNDS, CALLS = 7, 3
Weights = dict[str, Any]


class Layers:
    """Applies a product or a convolution in one type. A first run in f32 finds the ranges for static int8."""

    def __init__(self) -> None:
        self.kind, self.ranges = "float32", dict[str, tuple[float, float]]()

    def constant(self, array: Any) -> Any:
        return np.asarray(array).astype(jnp.dtype("float32" if self.kind == "int8" else self.kind))

    def apply(self, op: Callable[[Any, Any], Any], x: Any, weight: Any, name: str | None = None) -> Any:
        if name and not isinstance(x, jax.core.Tracer) and self.kind == "float32":
            self.ranges[name] = min(float(x.min()), 0), float(x.max())
        if self.kind != "int8":
            return op(x, self.constant(weight))
        steps = np.maximum(np.abs(weight).max(tuple(range(weight.ndim - 1))) / 127, 1e-12).astype(np.float32)
        weight = jnp.asarray(np.rint(weight / steps).astype(np.int8)).astype(jnp.float32) * steps
        if not name:
            step = jnp.abs(x).max(-1, keepdims=True) / 127
            return op(jnp.rint(x / step).astype(jnp.int8).astype(jnp.float32) * step, weight)
        low, high = self.ranges[name]
        step = (high - low) / 255
        zero = round(-low / step)
        stored = jnp.clip(jnp.rint(x * (1 / step)) + zero, 0, 255).astype(jnp.uint8)
        return op((stored.astype(jnp.float32) - zero) * step, weight)


def resnet(weights: Weights, layers: Layers, image: Any) -> Any:
    def convolve(x: Any, name: str, norm: str, stride: int = 1) -> Any:
        factor = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
        kernel, bias = weights[f"{name}.weight"].transpose(2, 3, 1, 0), weights[f"{norm}.bias"]
        edges, order = [(len(kernel) // 2,) * 2] * 2, ("NHWC", "HWIO", "NHWC")
        op = partial(jax.lax.conv_general_dilated, window_strides=(stride,) * 2, padding=edges, dimension_numbers=order)
        y = layers.apply(op, x, kernel * factor, name)
        return y + layers.constant(bias - weights[f"{norm}.running_mean"] * factor)

    x = jax.nn.relu(convolve(image.transpose(0, 2, 3, 1).astype(layers.constant(0).dtype), "conv1", "bn1", 2))
    x = jax.lax.reduce_window(x, -np.inf, jax.lax.max, (1, 3, 3, 1), (1, 2, 2, 1), [(0, 0), (1, 1), (1, 1), (0, 0)])
    for stage, count in enumerate([3, 4, 6, 3], 1):
        for at in range(count):
            name, stride = f"layer{stage}.{at}", 2 if at == 0 and stage > 1 else 1
            y = jax.nn.relu(convolve(x, f"{name}.conv1", f"{name}.bn1"))
            y = jax.nn.relu(convolve(y, f"{name}.conv2", f"{name}.bn2", stride))
            x = x if at else convolve(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
            x = jax.nn.relu(x + convolve(y, f"{name}.conv3", f"{name}.bn3"))
    return layers.apply(jnp.matmul, x.mean((1, 2)), weights["fc.weight"].T, "fc") + layers.constant(weights["fc.bias"])


def bert(weights: Weights, layers: Layers, tokens: Any) -> Any:
    def dense(x: Any, name: str) -> Any:
        return layers.apply(jnp.matmul, x, weights[f"{name}.weight"].T) + layers.constant(weights[f"{name}.bias"])

    def norm(x: Any, name: str) -> Any:
        scale, bias = (layers.constant(weights[f"{name}.LayerNorm.{it}"]) for it in ("weight", "bias"))
        return (x - x.mean(-1, keepdims=True)) * jax.lax.rsqrt(x.var(-1, keepdims=True) + 1e-12) * scale + bias

    words, places, kinds = (weights[f"embeddings.{it}_embeddings.weight"] for it in ("word", "position", "token_type"))
    x = jnp.asarray(layers.constant(words))[tokens[0]] + layers.constant(places[: tokens.shape[1]] + kinds[0])
    x = norm(x, "embeddings")
    for name in (f"encoder.layer.{at}" for at in range(12)):
        q, k, v = (dense(x, f"{name}.attention.self.{it}").reshape(len(x), 12, 64) for it in ("query", "key", "value"))
        mixed = jnp.einsum("hqk,khd->qhd", jax.nn.softmax(jnp.einsum("qhd,khd->hqk", q, k) * 0.125), v)
        x = norm(x + dense(mixed.reshape(x.shape), f"{name}.attention.output.dense"), f"{name}.attention.output")
        y = dense(x, f"{name}.intermediate.dense")
        y = y * 0.5 * (1 + jax.lax.erf(y * math.sqrt(0.5)))
        x = norm(x + dense(y, f"{name}.output.dense"), f"{name}.output")
    return x[None]


class FirstResult(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, x: Any) -> Any:
        return getattr(result := self.model(x), "last_hidden_state", result)


def peers(model: Any, x: Any, folder: Path) -> dict[str, Callable[[], Any]]:
    whole, small = folder / "f32.onnx", folder / "int8.onnx"
    torch.onnx.export(FirstResult(model).eval(), (torch.from_numpy(x),), whole, input_names=["x"], dynamo=False)
    if x.dtype == np.float32:
        samples = SimpleNamespace(get_next=partial(next, iter([{"x": x}]), None))
        quantization.quantize_static(
            whole, small, samples, per_channel=True, activation_type=quantization.QuantType.QUInt8
        )
    else:
        quantization.quantize_dynamic(whole, small, per_channel=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    sessions = {f"ONNX Runtime {it.stem}": onnxruntime.InferenceSession(it, options) for it in (whole, small)}
    return {name: partial(session.run, None, {"x": x}) for name, session in sessions.items()}


def compare(function: Callable[..., Any], model: Any, x: Any) -> None:
    weights, layers = {name: it.double().numpy() for name, it in model.state_dict().items()}, Layers()
    function(weights, layers, x)
    with tempfile.TemporaryDirectory() as folder:
        engines = peers(model, x, Path(folder))
    for layers.kind in ["float32", "bfloat16", "float16", "int8"]:
        exported = jax.export.export(jax.jit(partial(function, weights, layers)))(x)
        engines[layers.kind] = partial(hlo.load(exported).compile(), x)
        if layers.kind == "float32":
            engines["float32, plain arithmetic"] = partial(hlo.load(exported).compile(plain_arithmetic=True), x)
    with jax.enable_x64():
        layers.kind = "float64"
        exact = np.asarray(function(weights, layers, x))
    times: dict[str, list[float]] = {name: [] for name in engines}
    for name in list(engines) * ROUNDS:
        time.sleep(0.1)  # the last engine's threads stop spinning
        for _ in range(CALLS):
            start = time.perf_counter()
            engines[name]()
            times[name].append(time.perf_counter() - start)
    for name, engine in engines.items():
        error = np.linalg.norm(np.asarray(engine()).astype(float).reshape(exact.shape) - exact) / np.linalg.norm(exact)
        print(
            f"{function.__name__:8}{name:28}{statistics.median(times[name]) * 1e3:8.1f} ms   error {error:.1e}",
            flush=True,
        )


if __name__ == "__main__":
    jax.config.update("jax_platforms", "cpu")
    random = np.random.default_rng(0)
    image, tokens = (
        random.standard_normal((1, 3, 224, 224), np.float32),
        random.integers(1000, 20000, (1, 128), np.int32),
    )
    compare(resnet, timm.create_model("resnet50.a1_in1k", pretrained=True).eval(), image)
    compare(bert, transformers.AutoModel.from_pretrained("google-bert/bert-base-uncased").eval(), tokens)
