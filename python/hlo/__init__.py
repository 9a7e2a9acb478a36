"""Check, simplify, compile and run StableHLO and MHLO programs.

>>> import hlo
>>> scores = hlo.load("model.mlir").compile()(image)
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hlo._errors import CheckFailed, Error, InternalError, InvalidError, OutOfResources, UnsupportedError
    from hlo._executable import Executable, ProfileRow
    from hlo._module import Module, Report, load, load_tensors
    from hlo._torch import from_torch
    from hlo._values import Spec

__all__ = [
    "CheckFailed",
    "Error",
    "Executable",
    "InternalError",
    "InvalidError",
    "Module",
    "OutOfResources",
    "ProfileRow",
    "Report",
    "Spec",
    "UnsupportedError",
    "from_torch",
    "load",
    "load_tensors",
]


# JAX imports this package to look for its plugin, and so do the tools. Neither should pay for what it does not use.
def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("hlo._hlo").VERSION
    if name not in __all__:
        raise AttributeError(f"module 'hlo' has no attribute {name!r}")
    homes = (importlib.import_module(f"hlo._{home}") for home in ("errors", "values", "executable", "module", "torch"))
    return globals().setdefault(name, next(getattr(home, name) for home in homes if hasattr(home, name)))


def __dir__() -> list[str]:
    return __all__
