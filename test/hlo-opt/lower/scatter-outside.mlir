// RUN: hlo-opt %s --stablehlo-legalize-to-linalg | FileCheck %s

// A negative constant is outside a dimension of any size, and would be no valid offset.
// CHECK-LABEL: @before_the_start
// CHECK-NOT: tensor.insert_slice
// CHECK: return
func.func @before_the_start(%x: tensor<?x3xf32>, %rows: tensor<6x3xf32>) -> tensor<?x3xf32> {
  %at = stablehlo.constant dense<-1> : tensor<6xi32>
  %0 = "stablehlo.scatter"(%x, %at, %rows) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1],
      inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    stablehlo.return %new : tensor<f32>
  }) : (tensor<?x3xf32>, tensor<6xi32>, tensor<6x3xf32>) -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}
