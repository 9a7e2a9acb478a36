"""Prints correctly rounded values of the math functions: `python reference.py [POINTS [PATTERN]] > reference.txt`.

Needs numpy and mpmath. A line `# OP TYPE` heads the rows of each function: its arguments, then its result, with two
numbers for a complex one.
"""

import random
import re
import sys
from collections.abc import Callable
from typing import Any

import mpmath as mp  # type: ignore[import-untyped]
import numpy as np

Number = Any
# Draws a number, given the least and greatest binary exponent of the type.
Domain = Callable[[int, int], float]


def anywhere(least: int, greatest: int) -> float:
    """Ordinary sizes, neighbours of 1, and every exponent."""
    sizes = [random.uniform(0, 1), random.uniform(0, 4), 2 ** random.uniform(-8, 7)]
    sizes += [1 + random.uniform(-1, 1) * 2 ** -random.uniform(0, 24), 2 ** random.uniform(least, greatest)]
    return random.choice([-1, 1]) * float(random.choice(sizes))


def positive(least: int, greatest: int) -> float:
    return abs(anywhere(least, greatest))


def below(limit: float) -> Domain:
    return lambda *exponents: x if abs(x := anywhere(*exponents)) < limit else random.uniform(-limit, limit)


def above_one(least: int, greatest: int) -> float:
    return 1 + positive(least, greatest)


def zeta(s: Number, q: Number) -> Number:
    """mpmath's error is absolute, so small values need more bits."""
    with mp.extraprec(int(s * mp.log(2 + abs(q), 2))):
        return mp.zeta(s, q)


SHARED: dict[str, tuple[Callable[..., Number], Domain]] = {
    "stablehlo.exponential": (mp.exp, below(750)),
    "stablehlo.exponential_minus_one": (mp.expm1, below(750)),
    "stablehlo.log": (mp.log, positive),
    "stablehlo.log_plus_one": (mp.log1p, lambda *exponents: abs(x) if (x := anywhere(*exponents)) <= -1 else x),
    "stablehlo.tanh": (mp.tanh, below(750)),
    "stablehlo.sine": (mp.sin, anywhere),
    "stablehlo.cosine": (mp.cos, anywhere),
    "stablehlo.tan": (mp.tan, anywhere),
    "stablehlo.rsqrt": (lambda x: 1 / mp.sqrt(x), positive),
    "stablehlo.cbrt": (mp.cbrt, positive),
    "chlo.asin": (mp.asin, below(1)),
    "chlo.acos": (mp.acos, below(1)),
    "chlo.atan": (mp.atan, anywhere),
    "chlo.sinh": (mp.sinh, below(750)),
    "chlo.cosh": (mp.cosh, below(750)),
    "chlo.asinh": (mp.asinh, anywhere),
    "chlo.acosh": (mp.acosh, above_one),
    "chlo.atanh": (mp.atanh, below(1)),
}
REAL: dict[str, tuple[Any, ...]] = {
    **SHARED,
    "stablehlo.atan2": (mp.atan2, anywhere, anywhere),
    "stablehlo.power": (mp.power, positive, below(300)),
    "chlo.erf": (mp.erf, below(30)),
    "chlo.erfc": (mp.erfc, below(30)),
    "chlo.erf_inv": (mp.erfinv, below(1)),
    "chlo.lgamma": (lambda x: mp.loggamma(x).real, anywhere),
    "chlo.digamma": (mp.digamma, anywhere),
    "chlo.bessel_i1e": (lambda x: mp.exp(-abs(x)) * mp.besseli(1, x), anywhere),
    "chlo.zeta": (zeta, lambda *_: 1 + 2 ** random.uniform(-10, 4), lambda *_: 2 ** random.uniform(-20, 30)),
    "chlo.polygamma": (mp.polygamma, lambda *_: random.randint(1, 12), lambda *_: 2 ** random.uniform(-20, 30)),
}
COMPLEX: dict[str, tuple[Any, ...]] = {
    **{op: (function, anywhere) for op, (function, _) in SHARED.items()},
    **{
        op: (SHARED[op][0], below(750))
        for op in SHARED
        if re.search("exp|sine|tanh?$|sinh|cosh", op) and ".a" not in op
    },
    "stablehlo.sqrt": (mp.sqrt, anywhere),
    "stablehlo.sign": (mp.sign, anywhere),
    "stablehlo.divide": (lambda a, b: a / b, anywhere, anywhere),
}


def rounded(value: Number, single: bool) -> float:
    return float(np.float32(float(value))) if single else float(value)


def row(function: Callable[..., Number], domains: list[Domain], single: bool, parts: int) -> str:
    exponents = (-149, 127) if single else (-1074, 1023)
    drawn = [[rounded(domain(*exponents), single) for _ in range(parts)] for domain in domains]
    # The small part of a complex result may lie as far below the other as the arguments' squares lie from 1.
    with mp.workprec(120 + (0 if parts == 1 else 3 * sum(abs(mp.frexp(x)[1]) for each in drawn for x in each))):
        try:
            value = function(*(mp.mpc(*each) if parts == 2 else mp.mpf(*each) for each in drawn))
        except (ValueError, ZeroDivisionError):
            return row(function, domains, single, parts)
    numbers = [x for each in drawn for x in each] + [rounded(x, single) for x in (value.real, value.imag)[:parts]]
    return " ".join(str(np.float32(x)) if single else repr(x) for x in numbers)


def main() -> None:
    points = int(sys.argv[1]) if len(sys.argv) > 1 else 16
    pattern = sys.argv[2] if len(sys.argv) > 2 else ""
    random.seed(0)
    np.seterr(over="ignore")
    for element in ["f32", "f64", "complex<f32>", "complex<f64>"]:
        parts = 2 if "complex" in element else 1
        for op, (function, *domains) in (COMPLEX if parts == 2 else REAL).items():
            if re.search(pattern, f"{op} {element}"):
                rows = [row(function, domains, "f32" in element, parts) for _ in range(points)]
                print(f"# {op} {element}", *rows, sep="\n")


if __name__ == "__main__":
    main()
