#!/usr/bin/env python3
"""Fills fuzz/corpus with the project's own test programs, in each reader's format. Takes the folder of the tools."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LONGEST = 3000
LITERALS = [
    "dense<[[1.5, -0.0], [0x7FC00000, 3.0]]> : tensor<2x2xf32>",
    "dense<[1.0, 2.0]> : tensor<2xbf16>",
    "dense<[true, false, true]> : tensor<3xi1>",
    "dense<(1.0, 2.0)> : tensor<complex<f64>>",
    "sparse<[[0, 1]], [7]> : tensor<2x3xi8>",
]


def programs() -> Iterator[bytes]:
    """Each short function of the tests, without comments."""
    for path in sorted((ROOT / "test").rglob("*.mlir")):
        text = re.sub(r"(?m)^\s*//.*\n", "", path.read_text(errors="replace"))
        yield from (part.encode() for part in re.split(r"(?m)^(?=func\.func|module)", text) if 0 < len(part) < LONGEST)


def save(target: str, name: str, content: bytes) -> Path:
    path = ROOT / "fuzz/corpus" / target / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def main() -> None:
    tools = Path(sys.argv[1])
    for number, program in enumerate(programs()):
        save("syntax", f"seed{number}", program)
        done = subprocess.run(
            [tools / "hlo-translate", "--mlir-to-hlo"], input=program, capture_output=True, check=False
        )
        if done.returncode == 0:
            save("xla", f"seed{number}", re.sub(rb", metadata=\{.*", b"", done.stdout))
        version = ["current", "0.9.0", "1.8.0"][number // 2 % 3]
        target, flags = [("json", ["--mlir-to-json"]), ("vhlo", ["--serialize", f"--target={version}"])][number % 2]
        done = subprocess.run([tools / "hlo-translate", *flags], input=program, capture_output=True, check=False)
        if done.returncode == 0 and number % 10 == 1:
            done = subprocess.run(
                [tools / "hlo-opt", "--emit-bytecode"], input=program, capture_output=True, check=False
            )
        if done.returncode == 0:
            save(target, f"seed{number}", re.sub(rb"\n *", b"", done.stdout) if target == "json" else done.stdout)
    stored = [("json", "examples/*.json"), ("vhlo", "test/**/*.mlirbc"), ("exports", "test/**/*.jax")]
    for target, pattern in [*stored, ("xla", "test/**/*.hlo"), ("xla", "test/**/frameworks/*.pb")]:
        for path in ROOT.glob(pattern):
            save(target, path.name, path.read_bytes())
    torch = (ROOT / "test/hlo-run/driver/torch.test").read_bytes()
    save("exports", "meta", torch.split(b"forward.meta\n")[-1].split(b"//---")[0].strip())
    save("tensors", "spec", b'{"name": "x", "port": 0, "type": "float", "shape": [-1, 2]}')
    for number, literal in enumerate(LITERALS):
        save("tensors", f"literal{number}", literal.encode())
        ty = literal.split(" : ")[1]
        identity = f"func.func @main(%x: {ty}) -> {ty} {{ return %x : {ty} }}".encode()
        for kind in ["npy", "npz", "safetensors"]:
            output = save("tensors", f"{number}.{kind}", b"")
            command = [str(tools / "hlo-run"), "--input", literal, "-o", str(output)]
            subprocess.run(command, input=identity, capture_output=True, check=False)


if __name__ == "__main__":
    main()
