// RUN: %grid 3 %s --replicas 3 --entry ordered --print values | FileCheck %s --check-prefix ORDERED --match-full-lines
// RUN: %grid 3 %s --replicas 3 --entry ordered --print values --engine interpreter \
// RUN:     | FileCheck %s --check-prefix ORDERED --match-full-lines

// A body that does not commute, in a wider type, on groups of different sizes: the members count in the group's order.
// ORDERED:      2001
// ORDERED-NEXT: 1
// ORDERED-NEXT: 2001
func.func @ordered() -> tensor<i32> {
  %id = stablehlo.replica_id : tensor<ui32>
  %narrow = stablehlo.convert %id : (tensor<ui32>) -> tensor<i8>
  %0 = "stablehlo.all_reduce"(%narrow) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %thousand = stablehlo.constant dense<1000> : tensor<i32>
    %one = stablehlo.constant dense<1> : tensor<i32>
    %high = stablehlo.multiply %a, %thousand : tensor<i32>
    %low = stablehlo.add %b, %one : tensor<i32>
    %sum = stablehlo.add %high, %low : tensor<i32>
    stablehlo.return %sum : tensor<i32>
  }) {replica_groups = dense<[[2, 0], [1, -1]]> : tensor<2x2xi64>} : (tensor<i8>) -> tensor<i32>
  return %0 : tensor<i32>
}

// Large enough for each member to reduce a part, with a remainder.
// RUN: %grid 3 %s --replicas 3 --entry large --input 'dense<1.0> : tensor<f32>' --input 'dense<2.0> : tensor<f32>' \
// RUN:     --input 'dense<4.0> : tensor<f32>' --expect 'dense<0.0> : tensor<50000xf32>' --print type
func.func @large(%scale: tensor<f32>) -> tensor<50000xf32> {
  %ramp = stablehlo.iota dim = 0 : tensor<50000xf32>
  %scales = stablehlo.broadcast_in_dim %scale, dims = [] : (tensor<f32>) -> tensor<50000xf32>
  %x = stablehlo.multiply %ramp, %scales : tensor<50000xf32>
  %sum = "stablehlo.all_reduce"(%x) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %0 = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %0 : tensor<f32>
  }) {replica_groups = dense<> : tensor<0x0xi64>} : (tensor<50000xf32>) -> tensor<50000xf32>
  %seven = stablehlo.constant dense<7.0> : tensor<50000xf32>
  %expected = stablehlo.multiply %ramp, %seven : tensor<50000xf32>
  %error = stablehlo.subtract %sum, %expected : tensor<50000xf32>
  return %error : tensor<50000xf32>
}

// DEFINE: %{split} = %grid 2 %s --replicas 2 --entry split --print values \
// DEFINE:     --input 'dense<[[1.0, 2.0], [0x7FC00000, 4.0]]> : tensor<2x2xf32>' \
// DEFINE:     --input 'dense<[[5.0, 0.0], [7.0, 8.0]]> : tensor<2x2xf32>'
// RUN: %{split} | FileCheck %s --check-prefix SPLIT --match-full-lines --ignore-case
// RUN: %{split} --no-specialize | FileCheck %s --check-prefix SPLIT --match-full-lines --ignore-case
// RUN: %{split} --engine interpreter | FileCheck %s --check-prefix SPLIT --match-full-lines --ignore-case
// SPLIT:      5{{[.0]*}},nan
// SPLIT-NEXT: 1{{[.0]*}},nan,5{{[.0]*}},7{{[.0]*}}
// SPLIT-NEXT: 2{{[.0]*}},8{{[.0]*}}
// SPLIT-NEXT: 2{{[.0]*}},4{{[.0]*}},0{{[.0]*}},8{{[.0]*}}
func.func @split(%x: tensor<?x2xf32>) -> (tensor<?x1xf32>, tensor<?x1xf32>) {
  %0 = "stablehlo.reduce_scatter"(%x) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %most = stablehlo.maximum %a, %b : tensor<f32>
    stablehlo.return %most : tensor<f32>
  }) {scatter_dimension = 1, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<?x2xf32>) -> tensor<?x1xf32>
  %1 = "stablehlo.all_to_all"(%x) {split_dimension = 1, concat_dimension = 0, split_count = 2,
      replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<?x2xf32>) -> tensor<?x1xf32>
  return %0, %1 : tensor<?x1xf32>, tensor<?x1xf32>
}

// RUN: %grid 2 %s --replicas 2 --entry rooted --input 'dense<[3, 5]> : tensor<2xi64>' --print values \
// RUN:     | FileCheck %s --check-prefix ROOTED --match-full-lines
// ROOTED:      0,0
// ROOTED-NEXT: 9,25
func.func @rooted(%x: tensor<2xi64>) -> tensor<2xi64> {
  %root = stablehlo.constant dense<1> : tensor<1xi32>
  %0 = "stablehlo.collective_reduce"(%x, %root) ({
  ^bb0(%a: tensor<i64>, %b: tensor<i64>):
    %product = stablehlo.multiply %a, %b : tensor<i64>
    stablehlo.return %product : tensor<i64>
  }) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, has_dynamic_root} : (tensor<2xi64>, tensor<1xi32>) -> tensor<2xi64>
  return %0 : tensor<2xi64>
}
