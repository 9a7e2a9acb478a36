"""Derives the polynomials of the math functions: `python coefficients.py > coefficients.rs`.

Needs numpy and mpmath. Each table has the fewest terms that meet its tolerance, and is close to minimax among the
polynomials whose coefficients are floats of its precision.
"""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import mpmath as mp  # type: ignore[import-untyped]
import numpy as np

Real = Any
mp.mp.prec = 200
POINTS = 250


@dataclass
class Fit:
    """P with `offset + factor * P(variable) = exact` over an interval, to a relative error of `tolerance` half ULPs."""

    name: str
    doc: str
    interval: tuple[Real, Real]
    # Maps a point of the interval to (variable, exact, offset, factor).
    sample: Callable[[Real], tuple[Real, Real, Real, Real]]
    tolerance: float = 0.4
    # How much of an error in `exact` reaches the result.
    damping: Callable[[Real], Real] = lambda _: 1


def minimax(basis: np.ndarray, residual: np.ndarray) -> np.ndarray:
    """Lawson's iteration: least squares, with weights that grow where the error is large."""
    orthogonal, triangle = np.linalg.qr(basis)
    weights = np.ones(len(residual))
    for _ in range(40):
        weighted = orthogonal.T * weights
        solution = np.linalg.solve(weighted @ orthogonal, weighted @ residual)
        weights *= np.abs(residual - orthogonal @ solution) + 1e-300
        weights = weights / weights.max() + 1e-9
    return np.asarray(np.linalg.solve(triangle, solution))


def solve(fit: Fit, bits: int) -> list[float]:
    low, high = map(mp.mpf, fit.interval)
    points = [low + (high - low) * mp.sin(mp.pi * (k + 0.5) / (2 * POINTS)) ** 2 for k in range(POINTS)]
    variable, exact, offset, factor = map(np.array, zip(*map(fit.sample, points), strict=True))
    scale = np.array([fit.damping(x) for x in points]) / exact
    residual = (exact - offset) * scale
    columns: list[np.ndarray] = []
    terms: list[Real] = []

    def refit(first: int) -> None:
        nonlocal residual
        basis = np.array(columns[first:], dtype=float).T
        for at, step in enumerate(minimax(basis, residual.astype(float)), first):
            terms[at] += float(step)
            residual = residual - columns[at] * float(step)

    while max(abs(residual)) > fit.tolerance * 2.0**-bits:
        assert len(terms) < 45, f"{fit.name} does not converge"
        columns.append(factor * scale * variable ** len(terms))
        terms.append(mp.mpf(0))
        refit(0)
    # The higher terms make up for the rounding of the lower ones.
    for at in range(len(terms)):
        refit(at)
        rounded = float(np.float32(terms[at])) if bits == 24 else float(terms[at])
        residual = residual + columns[at] * (terms[at] - rounded)
        terms[at] = rounded
    return terms


def moebius(x: Real, centre: Real) -> Real:
    return (x - centre) / (x + centre)


def on_moebius(centre: Real, parts: Callable[[Real], tuple[Real, Real, Real]]) -> Callable[[Real], Any]:
    """A sample in t = (x - centre) / (x + centre), from (exact, offset, factor) as a function of x."""
    return lambda t: (t, *parts(centre * (1 + t) / (1 - t)))


def erf_inv_ratio(w: Real) -> Real:
    x = mp.sqrt(-mp.expm1(-w))
    return mp.erfinv(x) / x


def elementary(single: bool) -> Iterator[Fit]:
    half, quarter = mp.log(2) / 2 * 1.001, mp.pi / 4 * 1.02
    yield Fit(
        "EXP",
        "exp(r) = 1 + r + r² P(r) for |r| ≤ ln(2) / 2.",
        (-half, half),
        lambda r: (r, mp.exp(r), 1 + r, r * r),
        0.1,
    )
    yield Fit(
        "EXPM1", "expm1(r) = r + r² P(r) for |r| ≤ ln(2) / 2.", (-half, half), lambda r: (r, mp.expm1(r), r, r * r)
    )
    if single:
        yield Fit(
            "LOG",
            "log1p(f) = f + f² P(f) for √½ ≤ 1 + f ≤ √2.",
            (-0.293, 0.4143),
            lambda f: (f, mp.log1p(f), f, f * f),
            0.6,
        )
        yield Fit(
            "TANH_SLOPE",
            "tanh(x) = q / √(1 + q²) with q = x + x³ P(x²) for |x| ≤ 9.1.",
            (0, 9.1),
            lambda x: (x * x, mp.sinh(x), x, x**3),
            0.6,
            lambda x: mp.sech(x) ** 2,
        )
    yield Fit(
        "ATANH",
        "2 atanh(s) = 2 s + s³ P(s²) for |s| ≤ 3 - √8.",
        (0, 0.1716),
        lambda s: (s * s, 2 * mp.atanh(s), 2 * s, s**3),
    )
    yield Fit(
        "ATANH_TAIL",
        "2 atanh(s) = 2 s + 2 s³ / 3 + s⁵ P(s²) for |s| ≤ 3 - √8, with ten bits to spare.",
        (0, 0.1716),
        lambda s: (s * s, 2 * mp.atanh(s), 2 * s + 2 * s**3 / 3, s**5),
        2.0**-11,
    )
    yield Fit("SIN", "sin(r) = r + r³ P(r²) for |r| ≤ π / 4.", (0, quarter), lambda r: (r * r, mp.sin(r), r, r**3))
    yield Fit("COS", "cos(r) = 1 + r² P(r²) for |r| ≤ π / 4.", (0, quarter), lambda r: (r * r, mp.cos(r), 1, r * r))
    yield Fit("TAN", "tan(r) = r + r³ P(r²) for |r| ≤ π / 4.", (0, quarter), lambda r: (r * r, mp.tan(r), r, r**3))
    yield Fit("ATAN", "atan(q) = q + q³ P(q²) for |q| ≤ 1.", (0, 1), lambda q: (q * q, mp.atan(q), q, q**3))


def error_functions(single: bool) -> Iterator[Fit]:
    if single:
        yield Fit(
            "ERF_SLOPE",
            "erf(x) = q / √(1 + q²) with q = x + x P(x²) for |x| ≤ 4.",
            (0, 4),
            lambda x: (x * x, mp.erf(x) / mp.sqrt(1 - mp.erf(x) ** 2), x, x),
            0.6,
            lambda x: 1 - mp.erf(x) ** 2,
        )
    yield Fit("ERF", "erf(x) = x + x P(x²) for |x| ≤ 1.", (0, 1), lambda x: (x * x, mp.erf(x), x, x))
    yield Fit(
        "ERFC",
        "(1 + 2 x) exp(x²) erfc(x) = 1 + P((x - 3) / (x + 3)) from 0 until erfc underflows.",
        (-1, moebius(10.1 if single else 27.3, 3)),
        on_moebius(3, lambda x: ((1 + 2 * x) * mp.exp(x * x) * mp.erfc(x), 1, 1)),
    )
    yield Fit(
        "ERF_INV_CENTRE",
        "erf_inv(x) = x + x P(w) for w = -log(1 - x²) ≤ 4.",
        (0, 4),
        lambda w: (w, erf_inv_ratio(w), 1, 1),
        0.1,
    )
    yield Fit(
        "ERF_INV_TAIL",
        "erf_inv(x) = x (v + P((v - 3) / (v + 3))) for v = √w ≥ 2.",
        (moebius(2, 3), moebius(4 if single else 6.01, 3)),
        on_moebius(3, lambda v: (erf_inv_ratio(v * v), v, 1)),
    )


def gamma_functions() -> Iterator[Fit]:
    root = mp.findroot(mp.digamma, 1.46)
    yield Fit(
        "LGAMMA",
        "lgamma(x) = (x - 1) (x - 2) P((x - 2) / (x + 2)) for ½ ≤ x ≤ 8.",
        (-0.6, 0.6),
        on_moebius(2, lambda x: (mp.loggamma(x), 0, (x - 1) * (x - 2))),
    )
    yield Fit(
        "STIRLING",
        "lgamma(x) = (x - ½) (log(x) - 1) + (log(2 π) - 1) / 2 + u P(u²) for u = 1 / x ≤ ⅛.",
        (0, 0.125),
        lambda u: (u * u, mp.loggamma(1 / u), (1 / u - 0.5) * (-mp.log(u) - 1) + (mp.log(2 * mp.pi) - 1) / 2, u),
        0.1,
    )
    yield Fit(
        "DIGAMMA",
        "digamma(x) = (x - root) P((x - 3) / (x + 3)) for 1 ≤ x ≤ 8.",
        (-0.5, moebius(8, 3)),
        on_moebius(3, lambda x: (mp.digamma(x), 0, x - root)),
    )
    yield Fit(
        "DIGAMMA_TAIL",
        "digamma(x) = log(x) - u / 2 + u² P(u²) for u = 1 / x ≤ ⅛.",
        (0, 0.125),
        lambda u: (u * u, mp.digamma(1 / u), -mp.log(u) - u / 2, u * u),
        0.1,
    )
    for name, side, interval in [("NEAR", "≤", (-1, moebius(8, 2))), ("FAR", "≥", (moebius(8, 8), 1))]:
        variable = "(x - 2) / (x + 2)" if name == "NEAR" else "(x - 8) / (x + 8)"
        yield Fit(
            f"BESSEL_{name}",
            f"exp(-x) I1(x) = x (x + 1)^-1.5 P({variable}) for x {side} 8.",
            interval,
            on_moebius(2 if name == "NEAR" else 8, lambda x: (mp.exp(-x) * mp.besseli(1, x), 0, x / (x + 1) ** 1.5)),
        )


def rust_list(terms: list[float], single: bool) -> str:
    text = ", ".join(str(np.float32(term)) if single else repr(term) for term in terms)
    return "&[\n" + textwrap.fill(text + ",", 120, initial_indent=" " * 8, subsequent_indent=" " * 8) + "\n    ]"


def main() -> None:
    singles, doubles = (
        {fit.name: fit for fit in [*elementary(single), *error_functions(single), *gamma_functions()]}
        for single in (True, False)
    )
    print("//! Polynomials, lowest term first. Generated by `coefficients.py`.\n\nuse super::Polynomial;")
    for name, fit in singles.items():
        print(f"\n/// {fit.doc}\npub const {name}: Polynomial = Polynomial {{")
        print(f"    single: {rust_list(solve(fit, 24), True)},")
        print(
            f"    double: {rust_list(solve(doubles[name], 53), False) if name in doubles else '&[]'},\n}};", flush=True
        )


if __name__ == "__main__":
    main()
