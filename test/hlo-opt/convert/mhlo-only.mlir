// RUN: hlo-opt %s --hlo-legalize-to-stablehlo | FileCheck %s --implicit-check-not="= mhlo."

// CHECK-LABEL: @hints(
// CHECK-NEXT: stablehlo.sine %arg0
// CHECK-NEXT: return
func.func @hints(%x: tensor<f32>, %token: !mhlo.token) -> tensor<f32> {
  %0 = mhlo.copy %x : tensor<f32>
  %1 = mhlo.add_dependency %0, %token : (tensor<f32>, !mhlo.token) -> tensor<f32>
  %2 = "mhlo.fusion"(%1) ({
  ^bb0(%a: tensor<f32>):
    %3 = mhlo.sine %a : tensor<f32>
    mhlo.return %3 : tensor<f32>
  }) : (tensor<f32>) -> tensor<f32>
  return %2 : tensor<f32>
}

// CHECK-LABEL: @mulhi(
// CHECK-NEXT: chlo.mulhi
func.func @mulhi(%x: tensor<i32>) -> tensor<i32> {
  %0 = mhlo.mulhi %x, %x : tensor<i32>
  return %0 : tensor<i32>
}

// CHECK-LABEL: @ragged_dot(
// CHECK-NEXT: chlo.ragged_dot{{.*}}lhs_contracting_dimensions = [1]{{.*}}rhs_group_dimensions = [0]
func.func @ragged_dot(%x: tensor<4x2xf32>, %y: tensor<3x2x5xf32>, %sizes: tensor<3xi32>) -> tensor<4x5xf32> {
  %0 = "mhlo.ragged_dot"(%x, %y, %sizes) {
    ragged_dot_dimension_numbers = #mhlo.ragged_dot<
      dot_dimension_numbers = <lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1]>,
      lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>
  } : (tensor<4x2xf32>, tensor<3x2x5xf32>, tensor<3xi32>) -> tensor<4x5xf32>
  return %0 : tensor<4x5xf32>
}

// CHECK-LABEL: @callee(
func.func @callee(%x: tensor<f32>) -> tensor<f32> attributes {execution_thread = "main"} {
  return %x : tensor<f32>
}

// CHECK-LABEL: @asynchronous(
// CHECK-NEXT: call @callee(%arg0)
// CHECK-NEXT: return
func.func @asynchronous(%x: tensor<f32>) -> tensor<f32> {
  %0 = "mhlo.async_start"(%x) {called_computation = @callee, execution_thread = "main"}
      : (tensor<f32>) -> !mhlo.async_bundle<tensor<f32>, tensor<f32>>
  %1 = "mhlo.async_done"(%0) : (!mhlo.async_bundle<tensor<f32>, tensor<f32>>) -> tensor<f32>
  return %1 : tensor<f32>
}
