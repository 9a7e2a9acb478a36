// DEFINE: %{run} = hlo-run --no-specialize %s --input 'dense<[1, 2, 3, 4]> : tensor<4xi32>'
// RUN: %{run} --entry bounded --input 'dense<3> : tensor<i32>' --expect 'dense<6> : tensor<i32>'
// RUN: %exits 1 %{run} --entry bounded --input 'dense<5> : tensor<i32>' 2>&1 | FileCheck %s --check-prefix=BOUND
// RUN: %exits 1 %{run} --entry add --input 'dense<1> : tensor<3xi32>' 2>&1 | FileCheck %s --check-prefix=ADD
// RUN: %exits 1 %{run} --entry assertion 2>&1 | FileCheck %s --check-prefix=ASSERTION
// RUN: %{run} --entry reshape --input 'dense<2> : tensor<2xi64>' --expect 'dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>'
// RUN: %exits 1 %{run} --entry reshape --input 'dense<[4611686018427387905, 4]> : tensor<2xi64>' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=RESHAPE

func.func @bounded(%x: tensor<4xi32>, %n: tensor<i32>) -> tensor<i32> {
  // BOUND: dynamic.mlir:[[@LINE+1]]:{{.*}}the size of dimension 0 must be in 0..=4
  %cut = stablehlo.set_dimension_size %x, %n, dim = 0 : (tensor<4xi32>, tensor<i32>) -> tensor<?xi32, #stablehlo.bounds<4>>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %sum = stablehlo.reduce(%cut init: %zero) applies stablehlo.add across dimensions = [0]
      : (tensor<?xi32, #stablehlo.bounds<4>>, tensor<i32>) -> tensor<i32>
  return %sum : tensor<i32>
}

func.func @add(%x: tensor<?xi32>, %y: tensor<?xi32>) -> tensor<?xi32> {
  // ADD: dynamic.mlir:[[@LINE+1]]:{{.*}}the operands' sizes must agree
  %sum = stablehlo.add %x, %y : tensor<?xi32>
  return %sum : tensor<?xi32>
}

func.func @assertion(%x: tensor<?xi32>) {
  %size = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?xi32>) -> tensor<i32>
  %three = stablehlo.constant dense<3> : tensor<i32>
  %fits = stablehlo.compare LE, %size, %three : (tensor<i32>, tensor<i32>) -> tensor<i1>
  // ASSERTION: dynamic.mlir:[[@LINE+1]]:{{.*}}4 is above 3
  stablehlo.custom_call @shape_assertion(%fits, %size, %three) {error_message = "{0} is above {1}", has_side_effect = true}
      : (tensor<i1>, tensor<i32>, tensor<i32>) -> ()
  return
}

func.func @reshape(%x: tensor<?xi32>, %shape: tensor<2xi64>) -> tensor<?x?xi32> {
  // RESHAPE: dynamic.mlir:[[@LINE+1]]:{{.*}}more elements than any tensor can have
  %r = stablehlo.dynamic_reshape %x, %shape : (tensor<?xi32>, tensor<2xi64>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}
