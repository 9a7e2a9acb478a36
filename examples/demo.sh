#!/usr/bin/env bash
# Takes classifier.json from JSON to native code. BIN is the folder with the three tools, unless they are on PATH.
set -euo pipefail
[ -z "${BIN:-}" ] || PATH="$(cd "$BIN" && pwd):$PATH"
cd "$(dirname "$0")"

step() {
    printf '\n# %s\n$ %s\n' "$1" "$2"
    eval "$2"
}

inputs="--input 'points=dense<[[1.0, 2.0], [3.0, 4.0], [-1.0, 0.5]]> : tensor<3x2xf32>' \\
    --input 'weights=dense<[[2.0, -1.0], [0.5, 1.0]]> : tensor<2x2xf32>'"

step "From JSON to MLIR. The types that the file leaves out are inferred." \
    "hlo-translate --json-to-mlir classifier.json"
step "Simplify: the two transposes cancel." \
    "hlo-opt --canonicalize classifier.json"
step "Lower to upstream MLIR's dialects." \
    "hlo-opt --canonicalize --stablehlo-legalize-to-linalg classifier.json"
step "Compile to native code, and run." \
    "hlo-run classifier.json $inputs"
step "The reference evaluator agrees." \
    "hlo-run classifier.json --engine interpreter $inputs"
