"""Times a 64 MB all_reduce between two processes: hlo-run on threads against XLA on two host devices, and with --mpi,
hlo-run over MPI against a bare MPI_Allreduce. Every call allocates its result. It needs JAX, and for --mpi, mpicc.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import jax
import numpy as np

COUNT = 16 << 20
CALLS = 20

PROGRAM = f"""
func.func @main(%x: tensor<{COUNT}xf32>) -> tensor<{COUNT}xf32> {{
  %sum = "stablehlo.all_reduce"(%x) ({{
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %0 = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %0 : tensor<f32>
  }}) {{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}} : (tensor<{COUNT}xf32>) -> tensor<{COUNT}xf32>
  return %sum : tensor<{COUNT}xf32>
}}
"""


def time_ours(folder: Path, command: list[str]) -> float:
    (folder / "program.mlir").write_text(PROGRAM)
    flags = f"--replicas 2 --random-inputs 0 --print type --repeat {CALLS} --stats stats.json".split()
    subprocess.run([*command, "program.mlir", *flags], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return float(statistics.median(json.loads((folder / "stats.json").read_text())["run_ms"]))


def time_xla() -> float:
    jax.config.update("jax_num_cpu_devices", 2)
    mesh, split = jax.make_mesh((2,), ("x",)), jax.P("x")
    x = jax.device_put(np.ones(2 * COUNT, np.float32), jax.NamedSharding(mesh, split))
    reduce = jax.jit(jax.shard_map(lambda x: jax.lax.psum(x, "x"), mesh=mesh, in_specs=split, out_specs=jax.P()))
    times = []
    for _ in range(CALLS):
        start = time.perf_counter()
        reduce(x).block_until_ready()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times)


def time_bare_mpi(folder: Path, mpirun: list[str]) -> float:
    subprocess.run(["mpicc", "-O2", Path(__file__).with_suffix(".c"), "-o", folder / "bare"], check=True)
    output = subprocess.check_output([*mpirun, str(folder / "bare"), str(COUNT), str(CALLS)], text=True)
    return statistics.median(map(float, output.split()))


def report(name: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{name:8} hlo-run {ours:7.1f} ms   {peer:14} {theirs:7.1f} ms   ratio {ours / theirs:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("target/release"), help="the folder that holds hlo-run")
    parser.add_argument("--mpi", action="store_true", help="also time MPI; hlo-run must be built with that feature")
    arguments = parser.parse_args()
    tool = str(arguments.bin.resolve() / "hlo-run")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.mpi:
            mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader", "-n", "2"]
            ours = time_ours(folder, [*mpirun, tool, "--transport", "mpi"])
            report("mpi", ours, "MPI_Allreduce", time_bare_mpi(folder, mpirun))
        report("threads", time_ours(folder, [tool]), "XLA", time_xla())


if __name__ == "__main__":
    main()
