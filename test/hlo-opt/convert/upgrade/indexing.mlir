// Ops as MHLO spelled them in 2020: their upgraded form, and their results before and after.
// RUN: hlo-opt %s --mhlo-upgrade -o %t && FileCheck %s < %t
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %t --no-fold

// CHECK-LABEL: func.func @dynamic_slice(
// CHECK: mhlo.dynamic_slice
func.func @dynamic_slice() {
  %0 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %1 = mhlo.constant dense<1> : tensor<i32>
  %result = "mhlo.dynamic-slice"(%0, %1) {slice_sizes = dense<[2]> : tensor<1xi64>} : (tensor<3xi32>, tensor<i32>) -> tensor<2xi32>
  check.expect_eq_const %result, dense<[2, 3]> : tensor<2xi32>
  return
}

// CHECK-LABEL: func.func @dynamic_update_slice(
// CHECK: mhlo.dynamic_update_slice
func.func @dynamic_update_slice() {
  %0 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %1 = mhlo.constant dense<[9]> : tensor<1xi32>
  %2 = mhlo.constant dense<1> : tensor<i32>
  %result = "mhlo.dynamic-update-slice"(%0, %1, %2) : (tensor<3xi32>, tensor<1xi32>, tensor<i32>) -> tensor<3xi32>
  check.expect_eq_const %result, dense<[1, 9, 3]> : tensor<3xi32>
  return
}

// CHECK-LABEL: func.func @gather(
// CHECK: #mhlo.gather<collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>
func.func @gather() {
  %0 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %1 = mhlo.constant dense<[2, 0]> : tensor<2xi32>
  %result = "mhlo.gather"(%0, %1) {
    dimension_numbers = {
      offset_dims = dense<> : tensor<0xi64>, collapsed_slice_dims = dense<[0]> : tensor<1xi64>,
      start_index_map = dense<[0]> : tensor<1xi64>, index_vector_dim = 1
    },
    slice_sizes = dense<[1]> : tensor<1xi64>
  } : (tensor<3xi32>, tensor<2xi32>) -> tensor<2xi32>
  check.expect_eq_const %result, dense<[3, 1]> : tensor<2xi32>
  return
}

// CHECK-LABEL: func.func @scatter(
// CHECK: #mhlo.scatter<inserted_window_dims = [0]
func.func @scatter() {
  %0 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %1 = mhlo.constant dense<[2, 2]> : tensor<2xi32>
  %2 = mhlo.constant dense<[10, 20]> : tensor<2xi32>
  %result = "mhlo.scatter"(%0, %1, %2) ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = "mhlo.add"(%p, %q) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    "mhlo.return"(%r) : (tensor<i32>) -> ()
  }) {
    scatter_dimension_numbers = {
      update_window_dims = dense<> : tensor<0xi64>, inserted_window_dims = dense<[0]> : tensor<1xi64>,
      scatter_dims_to_operand_dims = dense<[0]> : tensor<1xi64>, index_vector_dim = 1
    }
  } : (tensor<3xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<3xi32>
  check.expect_eq_const %result, dense<[1, 2, 33]> : tensor<3xi32>
  return
}

// CHECK-LABEL: func.func @torch_index_select(
// CHECK: mhlo.torch_index_select
func.func @torch_index_select() {
  %0 = mhlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %1 = mhlo.constant dense<[[2], [0]]> : tensor<2x1xi32>
  %result = "mhlo.torch_index_select"(%0, %1) {dim = 1, batch_dims = 1} : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x1xi32>
  check.expect_eq_const %result, dense<[[3], [4]]> : tensor<2x1xi32>
  return
}

func.func @main() {
  call @dynamic_slice() : () -> ()
  call @dynamic_update_slice() : () -> ()
  call @gather() : () -> ()
  call @scatter() : () -> ()
  call @torch_index_select() : () -> ()
  return
}
