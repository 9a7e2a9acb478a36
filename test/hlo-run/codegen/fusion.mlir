// What becomes one kernel, as --profile lists them. Steps within a kernel depend on the machine.
// RUN: hlo-run %s --entry chain --random-inputs 1 --print type --profile 2>&1 | FileCheck %s --check-prefix CHAIN --implicit-check-not hlo_kernel
// RUN: hlo-run %s --entry rows --random-inputs 1 --print type --profile --threads 2 2>&1 | FileCheck %s --check-prefix ROWS --implicit-check-not hlo_kernel
// RUN: hlo-run %s --entry epilogue --random-inputs 1 --print type --profile 2>&1 | FileCheck %s --check-prefix EPILOGUE --implicit-check-not hlo_kernel
// RUN: hlo-run %s --entry short_loop --random-inputs 1 --print type --profile 2>&1 | FileCheck %s --check-prefix SHORT --implicit-check-not hlo_kernel
// RUN: hlo-run %s --entry total --random-inputs 1 --print type --profile 2>&1 | FileCheck %s --check-prefix TOTAL

// Reshapes, slices and broadcasts cost nothing, and loops that step through memory as one are merged.
// CHAIN: hlo_kernel0 [600/{{[0-9]+}}]
func.func @chain(%x: tensor<40x30xf32>, %scale: tensor<f32>) -> tensor<20x5x6xf32> {
  %top = stablehlo.slice %x [0:20, 0:30] : (tensor<40x30xf32>) -> tensor<20x30xf32>
  %exp = stablehlo.exponential %top : tensor<20x30xf32>
  %cube = stablehlo.reshape %exp : (tensor<20x30xf32>) -> tensor<20x5x6xf32>
  %all = stablehlo.broadcast_in_dim %scale, dims = [] : (tensor<f32>) -> tensor<20x5x6xf32>
  %scaled = stablehlo.multiply %cube, %all : tensor<20x5x6xf32>
  return %scaled : tensor<20x5x6xf32>
}

// A reduction and its user take turns on blocks of rows.
// ROWS: hlo_kernel{{[0-9]}} [512 over 1000/{{[0-9]+}}] + [512x1000/{{[0-9]+}}]
func.func @rows(%x: tensor<512x1000xf32>) -> tensor<512x1000xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<512x1000xf32>, tensor<f32>) -> tensor<512xf32>
  %all = stablehlo.broadcast_in_dim %sum, dims = [0] : (tensor<512xf32>) -> tensor<512x1000xf32>
  %share = stablehlo.divide %x, %all : tensor<512x1000xf32>
  return %share : tensor<512x1000xf32>
}

// The transposed operand is packed, and the sum is added while the products are in registers.
// EPILOGUE: hlo_kernel0 [192/{{[0-9]+}}x120/{{[0-9]}} over 100 packed]
func.func @epilogue(%a: tensor<120x100xf32>, %b: tensor<192x100xf32>, %c: tensor<120x192xf32>) -> tensor<120x192xf32> {
  %product = stablehlo.dot_general %a, %b, contracting_dims = [1] x [1] : (tensor<120x100xf32>, tensor<192x100xf32>) -> tensor<120x192xf32>
  %sum = stablehlo.add %product, %c : tensor<120x192xf32>
  return %sum : tensor<120x192xf32>
}

// SHORT: {{ 1 +}}hlo_kernel0 [1000/{{[0-9]+}}]
func.func @short_loop(%x: tensor<1000xi32>) -> tensor<1000xi32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %end = stablehlo.constant dense<4> : tensor<i32>
  %last:2 = stablehlo.while(%i = %zero, %y = %x) : tensor<i32>, tensor<1000xi32> cond {
    %more = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = stablehlo.add %i, %one : tensor<i32>
    %square = stablehlo.multiply %y, %y : tensor<1000xi32>
    stablehlo.return %next, %square : tensor<i32>, tensor<1000xi32>
  }
  return %last#1 : tensor<1000xi32>
}

// A long sum is split into parts for the threads, with a remainder.
// TOTAL-DAG: [16 over 62500/{{[0-9]+}}]
// TOTAL-DAG: [ over 3{{.*}}]
// TOTAL-DAG: [ over 17{{.*}}]
func.func @total(%x: tensor<1000003xf32>) -> tensor<f32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<1000003xf32>, tensor<f32>) -> tensor<f32>
  return %sum : tensor<f32>
}
