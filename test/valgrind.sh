#!/usr/bin/env bash
# Runs a sample of the tests under valgrind: the bridge, the rules, both engines and compiled code. Takes the tools' folder.
set -euo pipefail
bin=$(realpath "$1")
cd "$(dirname "$0")"

check() {
    echo "$*"
    # Padding lanes and LLVM's bit fields are undefined by design, so only addresses are checked.
    valgrind --quiet --error-exitcode=99 --undef-value-errors=no "$bin/$1" "${@:2}" >/dev/null
}

for program in hlo-run/ops/{contraction,control_flow,indexing,reduction,shape}.mlir hlo-translate/aot/Inputs/mixed.mlir; do
    check hlo-run "$program" --no-fold
done
check hlo-run hlo-run/ops/control_flow.mlir --engine interpreter
check hlo-opt hlo-run/ops/shape.mlir --stablehlo-legalize-to-hlo --inline --canonicalize --emit-bytecode
check hlo-translate hlo-translate/artifacts/Inputs/jaxlib-1.17.0.mlirbc --mlir-to-json
for program in "${@:2}"; do
    check hlo-run "$program" --no-fold --input "${program%.mlir}.npz"
done
