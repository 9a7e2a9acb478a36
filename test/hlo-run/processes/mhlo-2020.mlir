// RUN: %grid 2 %s --replicas 2 --infeed 'dense<1{}> : tensor<i32>' --print values | FileCheck %s --match-full-lines
// CHECK-COUNT-2: 21
func.func @main(%token: !mhlo.token) -> tensor<i32> {
  %0 = "mhlo.infeed"(%token) {infeed_config = ""} : (!mhlo.token) -> tuple<tuple<tensor<i32>>, !mhlo.token>
  %1 = "mhlo.get_tuple_element"(%0) {index = 0 : i32} : (tuple<tuple<tensor<i32>>, !mhlo.token>) -> tuple<tensor<i32>>
  %2 = "mhlo.outfeed"(%1, %token) {outfeed_config = ""} : (tuple<tensor<i32>>, !mhlo.token) -> !mhlo.token
  %3 = "mhlo.get_tuple_element"(%1) {index = 0 : i32} : (tuple<tensor<i32>>) -> tensor<i32>
  %4 = "mhlo.cross-replica-sum"(%3) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<i32>) -> tensor<i32>
  return %4 : tensor<i32>
}
