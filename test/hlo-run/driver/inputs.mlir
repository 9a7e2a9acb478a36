// DEFINE: %{x} = 'dense<[1.5, -2.0]> : tensor<2xbf16>'
// DEFINE: %{n} = 'dense<3> : tensor<ui8>'
// RUN: rm -rf %t && mkdir -p '%t/a b'

// By position and by name, on both engines.
// RUN: hlo-run %s --input %{x} --input %{n} | FileCheck %s
// RUN: hlo-run %s -input=n=%{n} --input %{x} --engine interpreter | FileCheck %s
// RUN: hlo-run %s --input %{x} --input %{n} --no-specialize --no-fold --threads 1 | FileCheck %s
// CHECK:      dense<[-1.5, 2.0]> : tensor<2xbf16>
// CHECK-NEXT: dense<253> : tensor<ui8>

// Through every file format. The function undoes itself, and its results have the names of its arguments.
// RUN: hlo-run %s --input %{x} --input %{n} --output-dir '%t/a b/new' | count 0
// RUN: hlo-run %s --input '%t/a b/new/0.npy' --input '%t/a b/new/1.npy' --expect %{x} --expect %{n} -o %t/t.npz
// RUN: hlo-run %s --input %t/t.npz -o %t/t.safetensors --expect '%t/a b/new/0.npy'
// RUN: hlo-run %s --input %t/t.safetensors --expect %t/t.npz --tolerance 0
// RUN: hlo-run %s --input n=%t/t.npz#n --input %t/t.npz#x | FileCheck %s

// Raw buffers, and values joined by commas.
// RUN: hlo-translate --mlir-to-tensor-spec %s -o %t/spec.json
// RUN: printf '\xc0\x3f\x80\x7f' > %t/x.bin && printf '\x01' > %t/n.bin
// RUN: hlo-run %s --input-spec %t/spec.json --input %t/x.bin --input %t/n.bin --print values \
// RUN:   | FileCheck %s --check-prefix=RAW --match-full-lines
// RAW:      -1.5,-inf
// RAW-NEXT: 255
// RUN: %exits 1 hlo-run %s --input-spec %t/spec.json --input %t/n.bin 2>&1 | FileCheck %s --check-prefix=SHORT
// SHORT: n.bin: error: the buffer has 1 bytes, but `x` is a tensor<?xbf16> and takes a multiple of 2

// RUN: %exits 1 hlo-run %s --input %{n} --input %{n} 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: inputs.mlir:{{[0-9]+}}:1: error: input 0 (`x`) must be a tensor<?xbf16>, but is a tensor<ui8>
// RUN: %exits 1 hlo-run %s --input %{x} 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: input 1 (`n`), a tensor<ui8>, has no value
// RUN: %exits 1 hlo-run %s --input y=%{x} 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: error: --input names `y`, which is not exactly one of: x, n
// RUN: %exits 1 hlo-run %s --input %t/t.npz --input %{n} 2>&1 | FileCheck %s --check-prefix=SURPLUS
// SURPLUS: error: --input gives more values than the 2
// RUN: %exits 1 hlo-run %s --input 'dense<[1, 2> : tensor<2xi8>' 2>&1 | FileCheck %s --check-prefix=LITERAL
// LITERAL: --input: error: in `dense<[1, 2> : tensor<2xi8>`: expected

func.func @main(%x: tensor<?xbf16>, %n: tensor<ui8>)
    -> (tensor<?xbf16> {jax.result_info = "x"}, tensor<ui8> {jax.result_info = "n"}) {
  %0 = stablehlo.negate %x : tensor<?xbf16>
  %1 = stablehlo.negate %n : tensor<ui8>
  return %0, %1 : tensor<?xbf16>, tensor<ui8>
}
