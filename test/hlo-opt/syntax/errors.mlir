// RUN: hlo-opt %s --split-input-file --verify-diagnostics

// Malformed text, and ops that break what their declarations state.

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{has 2 operands but 1 operand types}}
  %0 = stablehlo.add %x, %x : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{expected an operand or an attribute after ','}}
  %0 = stablehlo.add %x, : tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{expected a function type, but got tensor<4xf32>}}
  %0 = stablehlo.reshape %x : tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{expected a tensor of complex numbers or a function type}}
  %0 = stablehlo.complex %x, %x : tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{expected one of EQ, NE, GE, GT, LE, LT, but got LESS}}
  %0 = stablehlo.compare LESS, %x, %x : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{expected a format such as e5m10, but got e5}}
  %0 = stablehlo.reduce_precision %x, format = e5 : tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{expected a tensor such as dense<…>, but got 1 : i32}}
  %0 = stablehlo.constant 1 : i32
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{but got stablehlo.sort}}
  %0 = stablehlo.reduce(%x init: %s) applies stablehlo.sort across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{at most once, but got stride}}
  %0 = stablehlo.convolution(%x, %x) dim_numbers = [b, f]x[i, o]->[b, f], window = {stride = [], stride = []}
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{needs 2 operands, but has 1 (operand_count)}}
  %0 = "stablehlo.add"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{needs 1 result, but has 0 (result_count)}}
  "stablehlo.abs"(%x) : (tensor<4xf32>) -> ()
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{region 0 (`computation`) must have one block, but has 0}}
  %0 = "stablehlo.map"(%x) ({}) {dimensions = array<i64: 0>} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{operand 0 (`operand`) must be a tensor of boolean or signless integer or unsigned integer elements, but is tensor<4xf32>}}
  %0 = stablehlo.not %x : tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{must have a rank, but is tensor<*xf32>}}
  %0 = stablehlo.convert %x : (tensor<4xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{must have a static shape, but for one dimension with a bound}}
  %0 = stablehlo.reshape %x : (tensor<4xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{needs the attribute `dimensions`, a one-dimensional list of i64}}
  %0 = "stablehlo.reverse"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{attribute `dimensions` must be a one-dimensional list of i64}}
  %0 = "mhlo.reverse"(%x) {dimensions = dense<0> : tensor<99999999999xi64>} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{attribute `dimension` must be at least 0, but is -1}}
  %0 = stablehlo.concatenate %x, dim = -1 : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{must be a `comparison_direction` (EQ, NE, GE, GT, LE, LT), but is "LT"}}
  %0 = "stablehlo.compare"(%x, %x) {comparison_direction = "LT"} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  return
}

// -----

// expected-error @+1 {{`lhs_batching_dimensions` is given twice}}
module attributes {my.attr = #stablehlo.dot<lhs_batching_dimensions = [0], lhs_batching_dimensions = [1]>} {}

// -----

// expected-error @+1 {{`channel_handle` needs `type`}}
module attributes {my.attr = #stablehlo.channel_handle<handle = 1>} {}

// -----

// expected-error @+1 {{spatial dimensions must count up from 0, but are [1]}}
module attributes {my.attr = #stablehlo.conv<[b, 1, f]x[0, i, o]->[b, 0, f]>} {}

// -----

// expected-error @+1 {{expected `b` and `f` once each}}
module attributes {my.attr = #stablehlo.conv<[b, b, f]x[i, o]->[b, f]>} {}

// -----

// expected-error @+1 {{stablehlo has no attribute `fusion_kind`}}
module attributes {my.attr = #stablehlo<fusion_kind kLoop>} {}

// -----

// expected-error @+1 {{mhlo has no type `future`}}
module attributes {my.attr = !mhlo.future<tensor<f32>>} {}

// -----

// expected-error @+1 {{must have one bound for each of its 2 dimensions, not 1}}
func.func private @f(tensor<?x?xf32, #stablehlo.bounds<3>>)

// -----

// expected-error @+1 {{must have `?` as the bound of dimension 0, whose size is 2, not 3}}
func.func private @f(tensor<2xf32, #stablehlo.bounds<3>>)

// -----

// expected-error @+1 {{aliases result [1], which is not among [tensor<f32>]}}
func.func private @f(tensor<f32> {mhlo.result_alias = #mhlo.result_alias<result_index = [1]>}) -> tensor<f32>

// -----

// expected-error @+1 {{aliases an argument of tensor<f32> with a result of tensor<i32>}}
func.func private @f(tensor<f32> {mhlo.result_alias = #mhlo.result_alias<result_index = [0]>}) -> tensor<i32>

// -----

// expected-error @+1 {{argument 0 needs one flag in all or one for each of its 1 tensors}}
func.func private @f(tensor<f32> {mhlo.parameter_replication = [true, false]})

// -----

// expected-error @+1 {{prefetches member [] of argument 1, which @main lacks}}
module attributes {mhlo.cross_program_prefetches = [#mhlo.cross_program_prefetch<parameter = 1, indices = []>]} {
  func.func private @main(tensor<f32>)
}

// -----

// expected-error @+1 {{needs a sharding for each of @main's 1 arguments}}
module attributes {mhlo.spmd_parameters_sharding = []} {
  func.func private @main(tensor<f32>)
}
