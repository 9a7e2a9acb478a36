// RUN: rm -rf %t && mkdir %t

// RUN: %exits 1 hlo-run %s 2>&1 | FileCheck %s --check-prefix=ENTRY
// ENTRY: error: there is no `main`, nor exactly one public function; choose the entry among: values, square, nested

// Floats match within the tolerance, relative above 1. An infinity matches only itself.
// DEFINE: %{expect} = hlo-run %s --entry values --tolerance 0.01 --expect
// RUN: %{expect} 'dense<[0.005, 1005.0, 0xFFC00001, 0x7F800000]> : tensor<4xf32>'
// RUN: %exits 3 %{expect} 'dense<[0.0, 0x7F800000, 0x7FC00000, 0x7F800000]> : tensor<4xf32>'
// RUN: %exits 3 %{expect} 'dense<0.0> : tensor<3xf32>'
// RUN: %exits 3 %{expect} 'dense<[0.0, 1020.0, 1.0, 0x7F800000]> : tensor<4xf32>' -o %t/out 2>&1 | FileCheck %s
// RUN: test ! -e %t/out
// CHECK: error: result 0 (`result0`) differs in 2 of 4 elements, first at [1]: it is 1000.0, but 1020.0 is expected

// RUN: hlo-run %s --entry square --random-inputs 7 --repeat 3 --stats %t/stats.json --dump-ir %t/ir > %t/jit
// RUN: hlo-run %s --entry square --random-inputs 7 --engine interpreter | diff - %t/jit
// RUN: hlo-run %s --entry square --random-inputs 8 | not diff - %t/jit
// RUN: FileCheck %s --check-prefix=STATS < %t/stats.json
// STATS: {"compile_ms":{{[0-9.e-]+}},"run_ms":[{{[0-9.e-]+,[0-9.e-]+,[0-9.e-]+}}]}
// RUN: FileCheck %s --check-prefix=DUMP < %t/ir/4-linalg.mlir
// DUMP: linalg.generic

// RUN: hlo-run %s --entry square --random-inputs 7 --repeat 3 --profile 2>&1 | FileCheck %s --check-prefix=PROFILE
// PROFILE:      share total ms calls rate parts kernel
// PROFILE-NEXT: % {{[0-9.]+}} 3 {{.*}}flags.mlir:

// Tuples are flattened, and tokens need no value.
// RUN: hlo-run %s --entry nested --input 'dense<1> : tensor<i8>' --input 'dense<true> : tensor<i1>' --print type \
// RUN:   | FileCheck %s --check-prefix=NESTED
// NESTED:      tensor<i8>
// NESTED-NEXT: tensor<i1>
// NESTED-EMPTY:

// RUN: %exits 2 hlo-run %s --repeat 0
// RUN: %exits 2 hlo-run %s --engine other
// RUN: %exits 2 hlo-run %s --tolerance=-1

func.func @values() -> tensor<4xf32> {
  %0 = stablehlo.constant dense<[0.0, 1000.0, 0x7FC00000, 0x7F800000]> : tensor<4xf32>
  return %0 : tensor<4xf32>
}

func.func @square(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = stablehlo.multiply %x, %x : tensor<8xf32>
  return %0 : tensor<8xf32>
}

!pair = tuple<tensor<i8>, tuple<tensor<i1>>>
func.func @nested(%token: !stablehlo.token, %pair: !pair) -> (!stablehlo.token, !pair) {
  return %token, %pair : !stablehlo.token, !pair
}
