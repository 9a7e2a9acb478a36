// DEFINE: %{on} = hlo-opt %s --split-input-file -o /dev/null --hlo-print-loops
// RUN: %{on}='after=schedule triple=x86_64-linux-gnu cpu=x86-64' | FileCheck %s --check-prefixes CHECK,SSE
// RUN: %{on}='after=schedule triple=x86_64-linux-gnu cpu=x86-64-v3' | FileCheck %s --check-prefixes CHECK,AVX2
// RUN: %{on}='after=schedule triple=x86_64-linux-gnu cpu=x86-64-v4' | FileCheck %s --check-prefixes CHECK,AVX512
// RUN: %{on}='after=schedule triple=aarch64-linux-gnu cpu=neoverse-n1' | FileCheck %s --check-prefixes CHECK,NEON

// A product fills the registers with accumulators, and packs the operand that its vectors come from.
// CHECK-LABEL: input in0: f32[480, 256]
// SSE: for i1 < 384 vector 3x4, i0 < 480 unroll 4{{$}}
// AVX2: for i1 < 384 vector 2x8, i0 < 480 unroll 6{{$}}
// AVX512: for i1 < 384 vector 3x16, i0 < 480 unroll 8{{$}}
// NEON: for i1 < 384 vector 4x4, i0 < 480 unroll 6{{$}}
// CHECK-NEXT: pack in1[384*i2 + i1]
// CHECK-NEXT: fold i2 < 256 from 0.0 in any order
// CHECK-NEXT: acc0 = fma(in0[256*i0 + i2], in1[384*i2 + i1], acc0)
func.func @main(%x: tensor<480x256xf32>, %w: tensor<256x384xf32>) -> tensor<480x384xf32> {
  %result = stablehlo.dot %x, %w : (tensor<480x256xf32>, tensor<256x384xf32>) -> tensor<480x384xf32>
  return %result : tensor<480x384xf32>
}

// -----

// Loops that step through memory as one are merged, and the widest value sets the lanes.
// CHECK-LABEL: input in0: f32[10, 20, 30]
// SSE: for i0 < 6000 vector 1x2{{$}}
// AVX2: for i0 < 6000 vector 1x4{{$}}
// AVX512: for i0 < 6000 vector 1x8{{$}}
// NEON: for i0 < 6000 vector 1x2{{$}}
func.func @main(%x: tensor<10x20x30xf32>) -> tensor<10x20x30xf64> {
  %result = stablehlo.convert %x : (tensor<10x20x30xf32>) -> tensor<10x20x30xf64>
  return %result : tensor<10x20x30xf64>
}

// -----

// A transpose takes a square at a time.
// CHECK-LABEL: input in0: f32[128, 64]
// SSE: for i0 < 64 unroll 4, i1 < 128 vector 1x4{{$}}
// AVX2: for i0 < 64 unroll 8, i1 < 128 vector 1x8{{$}}
// AVX512: for i0 < 64 unroll 16, i1 < 128 vector 1x16{{$}}
// NEON: for i0 < 64 unroll 4, i1 < 128 vector 1x4{{$}}
func.func @main(%x: tensor<128x64xf32>) -> tensor<64x128xf32> {
  %result = stablehlo.transpose %x, dims = [1, 0] : (tensor<128x64xf32>) -> tensor<64x128xf32>
  return %result : tensor<64x128xf32>
}

// -----

// A long sum is cut into parts for threads, each with several vectors of accumulators.
// CHECK-LABEL: input in0: f32[1048576]
// CHECK: launch t0: f32[16]
// SSE: fold i3 < 65536 vector 4x4 from -0.0 in any order{{$}}
// AVX2: fold i3 < 65536 vector 4x8 from -0.0 in any order{{$}}
// AVX512: fold i3 < 65536 vector 4x16 from -0.0 in any order{{$}}
// NEON: fold i3 < 65536 vector 4x4 from -0.0 in any order{{$}}
// CHECK: launch t1: f32[]
func.func @main(%x: tensor<1048576xf32>) -> tensor<f32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %result = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<1048576xf32>, tensor<f32>) -> tensor<f32>
  return %result : tensor<f32>
}

// -----

// Sums of columns read eight rows side by side, in rounds that go on from each other.
// CHECK-LABEL: input in0: f32[1024, 512]
// CHECK: launch t0: f32[8, 512]
// SSE: for i2 < 8, i3 < 16 serial, i0 < 512 vector 8x4{{$}}
// AVX2: for i2 < 8, i3 < 16 serial, i0 < 512 vector 8x8{{$}}
// AVX512: for i2 < 8, i3 < 16 serial, i0 < 512 vector 8x16{{$}}
// NEON: for i2 < 8, i3 < 16 serial, i0 < 512 vector 8x4{{$}}
// CHECK-NEXT: fold i4 < 8 from select(eq(i3, 0), -0.0, t0[512*i2 + i0])
// CHECK: launch t1: f32[512]
func.func @main(%x: tensor<1024x512xf32>) -> tensor<512xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %result = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<1024x512xf32>, tensor<f32>) -> tensor<512xf32>
  return %result : tensor<512xf32>
}

// -----

// A small operand is read where it lies, unless its rows are so far apart that they share a few sets of the cache.
// CHECK-LABEL: input in0: f32[96, 128]
// CHECK: launch t0
// CHECK-NOT: pack
// CHECK: launch t1
// CHECK: pack in2
func.func @main(%x: tensor<96x128xf32>, %odd: tensor<128x528xf32>, %even: tensor<128x512xf32>) -> (tensor<96x32xf32>, tensor<96x32xf32>) {
  %a = stablehlo.slice %odd [0:128, 0:32] : (tensor<128x528xf32>) -> tensor<128x32xf32>
  %b = stablehlo.slice %even [0:128, 0:32] : (tensor<128x512xf32>) -> tensor<128x32xf32>
  %p = stablehlo.dot_general %x, %a, contracting_dims = [1] x [0] : (tensor<96x128xf32>, tensor<128x32xf32>) -> tensor<96x32xf32>
  %q = stablehlo.dot_general %x, %b, contracting_dims = [1] x [0] : (tensor<96x128xf32>, tensor<128x32xf32>) -> tensor<96x32xf32>
  return %p, %q : tensor<96x32xf32>, tensor<96x32xf32>
}

// -----

// Where every loop scatters, the one whose stores are neighbours runs innermost.
// CHECK-LABEL: input in0: complex<f32>[4096, 168]
// CHECK: for i0 < 4096, i1 < 43
func.func @main(%x: tensor<4096x168xcomplex<f32>>, %at: tensor<43x1xi32>) -> tensor<4096x43xcomplex<f32>> {
  %y = "stablehlo.gather"(%x, %at) {slice_sizes = array<i64: 4096, 1>, dimension_numbers = #stablehlo.gather<
    offset_dims = [0], collapsed_slice_dims = [1], start_index_map = [1], index_vector_dim = 1>}
    : (tensor<4096x168xcomplex<f32>>, tensor<43x1xi32>) -> tensor<4096x43xcomplex<f32>>
  return %y : tensor<4096x43xcomplex<f32>>
}
