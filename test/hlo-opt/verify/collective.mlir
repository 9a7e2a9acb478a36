// Each op breaks the one constraint that its function is named for.
// RUN: hlo-opt %s --split-input-file --verify-diagnostics

func.func @all_gather_c2(%a0: tensor<2xf32>) {
  // expected-error@+1 {{(all_gather_c2)}}
  %0 = "stablehlo.all_gather"(%a0) {replica_groups = dense<[[0, 0]]> : tensor<1x2xi64>, all_gather_dim = 0} : (tensor<2xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @all_gather_c4(%a0: tensor<2xf32>) {
  // expected-error@+1 {{(all_gather_c4)}}
  %0 = "stablehlo.all_gather"(%a0) {replica_groups = dense<[[0, 2]]> : tensor<1x2xi64>, all_gather_dim = 0} : (tensor<2xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @all_gather_c6(%a0: tensor<2xf32>) {
  // expected-error@+1 {{(all_gather_c6)}}
  %0 = "stablehlo.all_gather"(%a0) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, all_gather_dim = 0} : (tensor<2xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @all_reduce_c4(%a0: tensor<2xf32>) {
  // expected-error@+1 {{(all_reduce_c4)}}
  %0 = "stablehlo.all_reduce"(%a0) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, use_global_device_ids} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @reduce_scatter_c8(%a0: tensor<5xf32>) {
  // expected-error@+1 {{(reduce_scatter_c8)}}
  %0 = "stablehlo.reduce_scatter"(%a0) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, scatter_dimension = 0} : (tensor<5xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @all_to_all_c2(%a0: tensor<3xf32>) {
  // expected-error@+1 {{(all_to_all_c2)}}
  %0 = "stablehlo.all_to_all"(%a0) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, split_dimension = 0, concat_dimension = 0, split_count = 2} : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @all_to_all_c8(%a0: tensor<3xf32>) {
  // expected-error@+1 {{(all_to_all_c8)}}
  %0 = "stablehlo.all_to_all"(%a0) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, split_dimension = 0, concat_dimension = 0, split_count = 3} : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @collective_permute_c3(%a0: tensor<f32>) {
  // expected-error@+1 {{(collective_permute_c3)}}
  %0 = "stablehlo.collective_permute"(%a0) {source_target_pairs = dense<[[0, 1], [2, 1]]> : tensor<2x2xi64>} : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @collective_broadcast_c4(%a0: tensor<f32>, %a1: tensor<2xi32>) {
  // expected-error@+1 {{(collective_broadcast_c4)}}
  %0 = "stablehlo.collective_broadcast"(%a0, %a1) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, has_dynamic_root} : (tensor<f32>, tensor<2xi32>) -> tensor<f32>
  return
}

// -----

func.func @infeed_c3(%a0: !stablehlo.token) {
  // expected-error@+1 {{(infeed_c3)}}
  %0 = "stablehlo.infeed"(%a0) : (!stablehlo.token) -> tensor<f32>
  return
}

// -----

func.func @send_c1(%a0: tensor<f32>, %a1: !stablehlo.token) {
  // expected-error@+1 {{(send_c1)}}
  %0 = "stablehlo.send"(%a0, %a1) {channel_handle = #stablehlo.channel_handle<handle = 1, type = 3>} : (tensor<f32>, !stablehlo.token) -> !stablehlo.token
  return
}
