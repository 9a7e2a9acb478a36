// What version 0.9.0 can express. The two `jaxlib-*.mlirbc` files are this program as jaxlib 0.10.2 serialises it.
module @example attributes {mhlo.num_replicas = 1 : i32} {
  func.func private @declared(tensor<?x2xf32, #stablehlo.bounds<4, ?>>, tuple<!stablehlo.token, tensor<complex<f64>>>)

  func.func @constants() -> (tensor<11xi1>, tensor<3xi1>, tensor<20xi1>, tensor<0xf16>, tensor<2xui4>) {
    %0 = stablehlo.constant dense<[1, 0, 0, 1, 1, 0, 1, 0, 0, 0, 1]> : tensor<11xi1>
    %1 = stablehlo.constant dense<[true, false, false]> : tensor<3xi1>
    %2 = stablehlo.constant dense<true> : tensor<20xi1>
    %3 = stablehlo.constant dense<> : tensor<0xf16>
    %4 = stablehlo.constant dense<[3, 15]> : tensor<2xui4>
    return %0, %1, %2, %3, %4 : tensor<11xi1>, tensor<3xi1>, tensor<20xi1>, tensor<0xf16>, tensor<2xui4>
  }

  func.func @attributes(%x: tensor<1x4x1xf32> {my.name = "image"}, %k: tensor<2x1x1xf32>, %i: tensor<2xi32>) {
    %0 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {stride = [2]}
        {batch_group_count = 1, feature_group_count = 1} : (tensor<1x4x1xf32>, tensor<2x1x1xf32>) -> tensor<1x2x1xf32>
    %1 = "stablehlo.gather"(%i, %i) {
      dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>,
      slice_sizes = array<i64: 1>, indices_are_sorted = true
    } : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
    %2 = "stablehlo.all_reduce"(%1) ({
    ^bb0(%a: tensor<i32>, %b: tensor<i32>):
      %sum = stablehlo.add %a, %b : tensor<i32>
      stablehlo.return %sum : tensor<i32>
    }) {
      replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, use_global_device_ids,
      channel_handle = #stablehlo.channel_handle<handle = 3, type = 0>
    } : (tensor<2xi32>) -> tensor<2xi32>
    %3 = stablehlo.custom_call @target(%2) {api_version = 2 : i32, backend_config = "\00\FF", called_computations = [@main]}
        : (tensor<2xi32>) -> tensor<2xi32>
    %4 = stablehlo.uniform_quantize %0 {my.note = {list = [1.5 : f16, -2 : i8, f32]}}
        : (tensor<1x2x1xf32>) -> tensor<1x2x1x!quant.uniform<i8:f32, 0.25:-3>>
    return
  }

  func.func private @smaller(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xi1> {
    %0 = stablehlo.compare LT, %x, %y, TOTALORDER : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
    return %0 : tensor<2xi1>
  }

  func.func @main() -> tensor<2xi1> {
    %x = stablehlo.constant dense<[0.0, 2.0]> : tensor<2xf32>
    %0 = stablehlo.cosine %x : tensor<2xf32>
    %1 = call @smaller(%x, %0) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
    return %1 : tensor<2xi1>
  }
}
