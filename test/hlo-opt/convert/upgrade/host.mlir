// RUN: hlo-opt %s --mhlo-upgrade | FileCheck %s

// CHECK-LABEL: @infeed_and_outfeed(
// CHECK: "mhlo.infeed"{{.*}} -> (tensor<i32>, tensor<f32>, !mhlo.token)
// CHECK: "mhlo.outfeed"{{.*}} : (tensor<i32>, tensor<f32>, !mhlo.token)
func.func @infeed_and_outfeed(%token: !mhlo.token) -> !mhlo.token {
  %0 = "mhlo.infeed"(%token) {infeed_config = ""} : (!mhlo.token) -> tuple<tuple<tensor<i32>, tensor<f32>>, !mhlo.token>
  %1 = "mhlo.get_tuple_element"(%0) {index = 0 : i32}
      : (tuple<tuple<tensor<i32>, tensor<f32>>, !mhlo.token>) -> tuple<tensor<i32>, tensor<f32>>
  %2 = "mhlo.outfeed"(%1, %token) {outfeed_config = ""} : (tuple<tensor<i32>, tensor<f32>>, !mhlo.token) -> !mhlo.token
  return %2 : !mhlo.token
}

// CHECK-LABEL: @send_and_recv(
// CHECK: "mhlo.send"{{.*}} <{channel_handle = #mhlo.channel_handle<handle = 1, type = 2>
// CHECK: "mhlo.recv"{{.*}} -> (tensor<i32>, !mhlo.token)
// CHECK-NEXT: mhlo.tuple
func.func @send_and_recv(%x: tensor<i32>, %token: !mhlo.token) -> tuple<tensor<i32>, !mhlo.token> {
  %0 = "mhlo.send"(%x, %token) {channel_id = {handle = 1, type = 2}, is_host_transfer = true}
      : (tensor<i32>, !mhlo.token) -> !mhlo.token
  %1 = "mhlo.recv"(%0) {channel_id = {handle = 2, type = 3}, is_host_transfer = true}
      : (!mhlo.token) -> tuple<tensor<i32>, !mhlo.token>
  return %1 : tuple<tensor<i32>, !mhlo.token>
}
