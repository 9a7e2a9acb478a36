"""Generates programs, times each beside XLA:CPU, and lists those on which we are furthest behind.

    python bench/cliffs.py --count 1000 --first 5000
    python bench/cliffs.py --only 5123 --profile

A program follows from its seed. Only those that take one of the two engines more than 0.1 ms count.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

import hlo
import jax
import numpy as np
from programs import FLOATS, generate

LEAST_SECONDS = 1e-4
# A measurement takes this long, in turns, and one that would be listed is made again for longer.
SECONDS, CLOSER_SECONDS, SUSPECT = 0.06, 0.4, 1.1


def best_times(engines: list[Callable[[], Any]], seconds: float) -> list[float]:
    best = [float("inf")] * len(engines)
    for at in list(range(len(engines))) * 2:
        time.sleep(0.002)  # the other engine's threads stop spinning
        end = time.perf_counter() + seconds / 4
        while (start := time.perf_counter()) < end or best[at] == float("inf"):
            engines[at]()
            best[at] = min(best[at], time.perf_counter() - start)
    return best


def agree(ours: Any, theirs: Any, exact: Callable[[], Any]) -> bool:
    """XLA rounds each step of some sums of narrow floats, so a result that is nearer to the exact one passes too."""
    if theirs.dtype.kind in "biu":
        return bool(np.array_equal(ours, theirs))
    share = {1: 0.26, 2: 0.03}.get(theirs.dtype.itemsize, 1e-3)
    ours, theirs = np.asarray(ours).astype(complex), np.asarray(theirs).astype(complex)
    if np.allclose(ours, theirs, 0, share * np.abs(theirs[np.isfinite(theirs)]).max(initial=0), True):
        return True
    right = exact()
    return bool(np.abs(ours - right).max() < np.abs(theirs - right).max())


def measure(seed: int, profile: bool) -> tuple[str, float, float, bool]:
    name, function, arguments = generate(seed)
    lowered = jax.jit(function, keep_unused=True).lower(*arguments)
    ours, theirs, placed = hlo.load(lowered).compile(profile=profile), lowered.compile(), jax.device_put(arguments)
    engines: list[Callable[[], Any]] = [partial(ours, *arguments), lambda: jax.block_until_ready(theirs(*placed))]

    def exact(at: int) -> Any:
        widened = (it.astype(np.float64) if it.dtype.name in FLOATS else it for it in arguments)
        return np.asarray(jax.tree.leaves(function(*widened))[at])

    pairs = enumerate(zip(*(jax.tree.leaves(engine()) for engine in engines), strict=True))
    is_same = all(agree(own, other, partial(exact, at)) for at, (own, other) in pairs)
    times = best_times(engines, SECONDS)
    if times[0] > SUSPECT * times[1] and times[0] > LEAST_SECONDS:
        times = list(map(min, times, best_times(engines, CLOSER_SECONDS)))
    for row in ours.profile()[:5]:
        print(f"{row.seconds * 1e3 / max(row.calls, 1):10.3f} ms × {row.calls:6} {row.name}")
    return name, times[0], times[1], is_same


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--first", type=int, default=int(time.time()), help="the first seed; by default a fresh one")
    parser.add_argument("--only", type=int, nargs="+", help="these seeds")
    parser.add_argument("--profile", action="store_true")
    options = parser.parse_args()
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_enable_x64", True)

    rows, differing = [], 0
    for seed in options.only or count(options.first):
        name, ours, theirs, is_same = measure(seed, options.profile)
        line = f"{ours / theirs:6.2f} {ours * 1e3:9.3f} {theirs * 1e3:9.3f} {seed:>11}  {name}"
        differing += not is_same
        if options.only or not is_same:
            print(line + ("" if is_same else ": THE RESULTS DIFFER"), flush=True)
        if max(ours, theirs) > LEAST_SECONDS or options.only:
            rows.append((ours / theirs, line))
        if len(rows) >= options.count:
            break
    rows.sort(reverse=True)
    if not options.only:
        print(" ratio   ours ms    XLA ms        seed", *(line for ratio, line in rows if ratio > 1.2), sep="\n")
    ratios = [ratio for ratio, _ in rows]
    shares = ", ".join(f"{sum(it <= limit for it in ratios)} at most {limit}" for limit in (0.5, 1, 1.2, 2))
    print(
        f"{len(rows)} programs: geometric mean {statistics.geometric_mean(ratios):.2f}; {shares}; worst {ratios[0]:.2f}"
    )
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())
