// Collectives in a program that runs as a single process.
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %s --engine jit --no-fold
// RUN: hlo-opt %s --inline --canonicalize | hlo-run --engine interpreter

func.func private @replica_id() {
  %r = "stablehlo.replica_id"() : () -> tensor<ui32>
  check.expect_eq_const %r, dense<0> : tensor<ui32>
  return
}

func.func private @partition_id() {
  %r = "stablehlo.partition_id"() : () -> tensor<ui32>
  check.expect_eq_const %r, dense<0> : tensor<ui32>
  return
}

func.func private @all_reduce_widens() {
  %a = stablehlo.constant dense<[1, 2]> : tensor<2xi8>
  %r = "stablehlo.all_reduce"(%a) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.add %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {replica_groups = dense<[[0]]> : tensor<1x1xi64>}
      : (tensor<2xi8>) -> tensor<2xi32>
  check.expect_eq_const %r, dense<[1, 2]> : tensor<2xi32>
  return
}

func.func private @all_gather() {
  %a = stablehlo.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %r = "stablehlo.all_gather"(%a) {all_gather_dim = 0, replica_groups = dense<[[0]]> : tensor<1x1xi64>}
      : (tensor<4xi32>) -> tensor<4xi32>
  check.expect_eq_const %r, dense<[10, 11, 12, 13]> : tensor<4xi32>
  return
}

func.func private @permute_without_source() {
  %a = stablehlo.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %r = "stablehlo.collective_permute"(%a) {source_target_pairs = dense<> : tensor<0x2xi64>}
      : (tensor<4xi32>) -> tensor<4xi32>
  check.expect_eq_const %r, dense<0> : tensor<4xi32>
  return
}

func.func @main() {
  call @replica_id() : () -> ()
  call @partition_id() : () -> ()
  call @all_reduce_widens() : () -> ()
  call @all_gather() : () -> ()
  call @permute_without_source() : () -> ()
  return
}
