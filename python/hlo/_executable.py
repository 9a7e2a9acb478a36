"""Native code, ready to be called."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from operator import itemgetter
from typing import Any, NamedTuple, Self

from hlo import _hlo
from hlo._errors import InvalidError
from hlo._values import Array, Spec, array_for, assign, listed, ports_of, specs

CustomCalls = Mapping[str, Callable[..., Any]]


class ProfileRow(NamedTuple):
    """The time that one kernel has taken over all calls."""

    name: str
    location: str | None
    calls: int
    seconds: float


class Trees(NamedTuple):
    """The structure of a JAX function's arguments, if they are all still to be given, and that of its result."""

    inputs: Any
    outputs: Any
    # Those of the inputs, where they are known better than the program knows them.
    names: list[str]

    def without(self, bound: Collection[int]) -> "Trees":
        names = [name for port, name in enumerate(self.names) if port not in bound]
        return Trees(None if bound else self.inputs, self.outputs, names)


def without(ports: Iterable[int], removed: Collection[int]) -> list[int]:
    """Where ports stand once others have been bound."""
    return [port - sum(other < port for other in removed) for port in ports if port not in removed]


def arrays(
    inputs: tuple[Spec, ...], trees: Trees | None, positional: tuple[Any, ...], named: dict[str, Any]
) -> tuple[Array, ...]:
    """An array for each input. The values may have the structure with which a JAX function was exported."""
    values = {}
    if trees and trees.inputs:
        import jax

        leaves, structure = jax.tree.flatten((positional, named))
        values = dict(enumerate(leaves)) if structure == trees.inputs else {}
    values = values or assign(inputs, positional, named)
    if missing := [spec for port, spec in enumerate(inputs) if port not in values]:
        raise InvalidError(f"inputs are missing: {listed(missing)}")
    return tuple(array_for(spec, values[port]) for port, spec in enumerate(inputs))


class Executable:
    """A compiled function. Any number of threads may call it at once."""

    def __init__(self, native: _hlo.Compiled, donated: list[int], trees: Trees | None) -> None:
        self._native, self._donated, self._trees = native, donated or None, trees
        inputs, outputs = native.signature()
        self.inputs, self.outputs = specs(inputs, trees.names if trees else ()), specs(outputs)
        self._pack: Callable[[tuple[Array, ...]], Any] = itemgetter(0) if len(self.outputs) == 1 else tuple
        if trees and trees.outputs.num_nodes > 1:
            self._pack = trees.outputs.unflatten

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        donate: Iterable[str | int] = (),
        custom_calls: CustomCalls | None = None,
        threads: int = 0,
    ) -> Self:
        """Opens a `.hlox` file, which runs no pass. It holds machine code, so open only one that you trust."""
        native = _hlo.Compiled.open(path, list((custom_calls or {}).items()), threads)
        inputs = specs(native.signature()[0])
        return cls(native, ports_of(inputs, donate), None)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a `.hlox` file with the code and the bound values. The file is replaced only on success."""
        self._native.save(path)

    def __call__(self, /, *positional: Any, **named: Any) -> Any:
        """Gives an array, a tuple of several, or the structure that the JAX function returned."""
        results = None if named else self._native.call(positional, self._donated)
        if results is None:
            results = self._native.call(arrays(self.inputs, self._trees, positional, named), self._donated)
        assert results is not None
        return self._pack(results)

    def bind(self, /, *positional: Any, **named: Any) -> "Executable":
        """An executable in which these inputs are fixed, and which takes the others. Work on them alone is done now."""
        values = assign(self.inputs, positional, named)
        native = self._native.bind([(port, array_for(self.inputs[port], value)) for port, value in values.items()])
        trees = self._trees.without(values) if self._trees else None
        return Executable(native, without(self._donated or (), values), trees)

    def profile(self) -> list[ProfileRow]:
        """The kernels, slowest first. It needs `compile(profile=True)`."""
        return sorted(map(ProfileRow._make, self._native.profile()), key=lambda row: -row.seconds)

    def profile_by_scope(self) -> dict[str, float]:
        """The seconds that each named scope has taken over all calls, slowest first."""
        seconds: dict[str, float] = {}
        for row, scope in zip(self._native.profile(), self._native.scopes(), strict=True):
            seconds[scope] = seconds.get(scope, 0.0) + row[3]
        return dict(sorted(seconds.items(), key=lambda item: -item[1]))

    def __repr__(self) -> str:
        return f"<hlo.Executable ({listed(self.inputs)}) -> ({listed(self.outputs)})>"
