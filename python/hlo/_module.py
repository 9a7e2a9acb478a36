"""Loading programs."""

import dataclasses
import json
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, Self

from hlo import _hlo
from hlo._errors import InvalidError
from hlo._executable import CustomCalls, Executable, Trees, arrays, without
from hlo._values import Array, Spec, array_for, assign, ports_of, specs, words


class Report(SimpleNamespace):
    """A finding. It prints as the command line's does, and its attributes are the fields of the Rust library's."""

    __slots__ = ("_text",)

    def __init__(self, text: str, fields: str) -> None:
        def record(entries: dict[str, Any]) -> SimpleNamespace:
            # JSON writes an infinite error as null.
            errors = {key: float("inf") for key in ("before", "after") if entries.get(key, 0) is None}
            return SimpleNamespace(**entries | errors)

        super().__init__(**vars(json.loads(fields, object_hook=record)))
        self._text = text

    def __repr__(self) -> str:
        return self._text


class Module:
    """A verified program. `str` gives its text."""

    def __init__(self, native: _hlo.Program, trees: Trees | None = None) -> None:
        self._native, self._trees = native, trees

    @property
    def inputs(self) -> tuple[Spec, ...]:
        return self._inputs(None)

    @property
    def outputs(self) -> tuple[Spec, ...]:
        return specs(self._native.signature(None)[1])

    def _trees_of(self, entry: str | None) -> Trees | None:
        return self._trees if entry in (None, "main") else None

    def _inputs(self, entry: str | None) -> tuple[Spec, ...]:
        trees = self._trees_of(entry)
        return specs(self._native.signature(entry)[0], trees.names if trees else ())

    def run_passes(self, passes: str) -> Self:
        """Runs passes in place, written as in `inline,canonicalize`. On an error the module is unchanged."""
        self._native.run_passes(passes)
        return self

    def to_json(self) -> str:
        return self._native.to_json()

    def to_bytecode(self) -> bytes:
        return self._native.to_bytecode()

    def to_artifact(self, target: str = "current") -> bytes:
        """A portable artifact, which any StableHLO of the version `target` or later reads."""
        return self._native.to_artifact(target)

    def to_hlo(self) -> str:
        """The text of XLA's HLO."""
        return self._native.to_hlo()

    def summary(self, shapes: Sequence[Sequence[int]] | None = None) -> Report:
        """The ops, weights, arithmetic and peak memory of each named scope. Nothing is run."""
        return Report(*self._native.summary(shapes))

    def find_nan(self, /, *positional: Any, **named: Any) -> Report | None:
        """Runs the program, and finds the first op that makes a NaN or an infinity which reaches a result."""
        found = self._native.find_nan(arrays(self.inputs, self._trees, positional, named))
        return Report(*found) if found else None

    def check_precision(self, /, *positional: Any, **named: Any) -> Report:
        """Runs the program beside its twin in f64, and lists the ops where the error grows most."""
        return Report(*self._native.check_precision(arrays(self.inputs, self._trees, positional, named)))

    def __str__(self) -> str:
        return self._native.to_text()

    def compile(
        self,
        *,
        entry: str | None = None,
        shapes: Sequence[Sequence[int]] | None = None,
        bind: Mapping[Any, Any] | None = None,
        donate: Iterable[str | int] = (),
        custom_calls: CustomCalls | None = None,
        threads: int = 0,
        profile: bool = False,
        cpu: str | None = None,
        plain_arithmetic: bool = False,
    ) -> Executable:
        """Compiles a function to native code.

        Args:
            entry: The function; by default `main`, or else the only public one.
            shapes: The shape of every input. Without them, one executable serves all sizes of a `?`.
            bind: Values that never change, by the input's name or number. Work on them alone is done now.
            donate: The inputs whose arrays a call may overwrite with its results, by name or number.
            custom_calls: A function for each target. It gets the operands, and the configuration as keywords.
            threads: The threads of one call; by default one for each core.
            profile: Whether to time each kernel, for `Executable.profile`.
            cpu: LLVM's name of the oldest CPU that must run a saved executable, such as `x86-64-v3`.
            plain_arithmetic: Whether to do without the faster forms that round differently, such as Winograd's.
        """
        inputs, trees = self._inputs(entry), self._trees_of(entry)
        if shapes is not None and len(shapes) != len(inputs):
            raise InvalidError(f"the function takes {len(inputs)} inputs, but there are {len(shapes)} shapes")
        bound = assign(inputs, (), bind or {})
        donated = ports_of(inputs, donate)
        native = self._native.compile(
            entry=entry,
            shapes=shapes,
            bound=[(port, array_for(inputs[port], value)) for port, value in bound.items()],
            donated=donated,
            custom_calls=list((custom_calls or {}).items()),
            threads=threads,
            profile=profile,
            cpu=cpu,
            plain_arithmetic=plain_arithmetic,
        )
        return Executable(native, without(donated, bound), trees.without(bound) if trees else None)


def load_export(exported: Any) -> Module:
    import jax

    count = len(exported.in_avals)
    if tuple(exported.platforms) == ("cpu",) and len(exported.module_kept_var_idx) == count:
        content = exported.mlir_module_serialized
    else:
        # Containers of the user's own types cannot be serialised.
        flat = jax.tree.structure(((0,) * count, {})), jax.tree.structure((0,) * len(exported.out_avals))
        content = dataclasses.replace(exported, in_tree=flat[0], out_tree=flat[1]).serialize()
    module = load(content)
    # An argument that JAX dropped has lost its name, but its container may have kept one.
    paths = [path for path, _ in jax.tree.leaves_with_path(exported.in_tree.unflatten(range(count)))]
    inputs = module.inputs
    known = {port: inputs[port].name for port in exported.module_kept_var_idx}
    roots = {paths[port][:2]: words(name)[0] for port, name in known.items()}
    names = [
        known.get(port) or roots.get(path[:2], getattr(path[1], "key", f"arg{port}")) + jax.tree_util.keystr(path[2:])
        for port, path in enumerate(paths)
    ]
    return Module(module._native, Trees(exported.in_tree, exported.out_tree, names))


def load(source: Any) -> Module:
    """Reads and verifies a program.

    `source` is a path, MLIR or JSON as text, the bytes of a file, a `jax.export.Exported` or a `jax.stages.Lowered`.
    """
    trees = None
    if hasattr(source, "mlir_module_serialized"):
        return load_export(source)
    elif hasattr(source, "compiler_ir"):
        source, trees = source.as_text(debug_info=True), Trees(None, source.out_tree, [])

    if isinstance(source, bytes | bytearray | memoryview):
        native = _hlo.Program.parse("<bytes>", bytes(source))
    elif isinstance(source, str) and ("{" in source or "\n" in source) and not os.path.exists(source):
        native = _hlo.Program.parse("<text>", source.encode())
    elif not isinstance(source, str | os.PathLike):
        raise TypeError(f"hlo.load takes a path, text, bytes or a jax.export.Exported, not {type(source).__name__}")
    elif os.fsdecode(source).lower().endswith(".hlox"):
        raise InvalidError("this is a compiled program; `hlo.Executable.load` opens it", os.fsdecode(source))
    else:
        native = _hlo.Program.open(source)
    for warning in native.warnings():
        warnings.warn(warning, stacklevel=2)
    return Module(native, trees)


def load_tensors(path: str | os.PathLike[str]) -> dict[str, Array]:
    """The arrays of a safetensors file, its index, or a `.npz` file. They are read-only, and mostly mapped."""
    return dict(_hlo.read_tensors(path))
