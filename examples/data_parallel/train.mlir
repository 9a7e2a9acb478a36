module @jit_train attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["batch"=4]> {stablehlo.mesh = {axes = [{name = "batch", size = 4 : i64}]}}
  func.func public @main(%arg0: tensor<16xf32>, %arg1: tensor<2xf32>, %arg2: tensor<8x16xf32>, %arg3: tensor<16x2xf32>, %arg4: tensor<64x8xf32>, %arg5: tensor<64x2xf32>) -> (tensor<16xf32> {jax.result_info = "result['b1']"}, tensor<2xf32> {jax.result_info = "result['b2']"}, tensor<8x16xf32> {jax.result_info = "result['w1']"}, tensor<16x2xf32> {jax.result_info = "result['w2']"}) {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0:7 = stablehlo.while(%iterArg = %arg4, %iterArg_0 = %arg5, %iterArg_1 = %c, %iterArg_2 = %arg0, %iterArg_3 = %arg1, %iterArg_4 = %arg2, %iterArg_5 = %arg3) : tensor<64x8xf32>, tensor<64x2xf32>, tensor<i32>, tensor<16xf32>, tensor<2xf32>, tensor<8x16xf32>, tensor<16x2xf32>
    cond {
      %c_6 = stablehlo.constant dense<10> : tensor<i32>
      %1 = stablehlo.compare LT, %iterArg_1, %c_6, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %1 : tensor<i1>
    } do {
      %1:4 = func.call @closed_call(%iterArg, %iterArg_0, %iterArg_2, %iterArg_3, %iterArg_4, %iterArg_5) : (tensor<64x8xf32>, tensor<64x2xf32>, tensor<16xf32>, tensor<2xf32>, tensor<8x16xf32>, tensor<16x2xf32>) -> (tensor<16xf32>, tensor<2xf32>, tensor<8x16xf32>, tensor<16x2xf32>)
      %c_6 = stablehlo.constant dense<1> : tensor<i32>
      %2 = stablehlo.add %iterArg_1, %c_6 : tensor<i32>
      stablehlo.return %iterArg, %iterArg_0, %2, %1#0, %1#1, %1#2, %1#3 : tensor<64x8xf32>, tensor<64x2xf32>, tensor<i32>, tensor<16xf32>, tensor<2xf32>, tensor<8x16xf32>, tensor<16x2xf32>
    }
    return %0#3, %0#4, %0#5, %0#6 : tensor<16xf32>, tensor<2xf32>, tensor<8x16xf32>, tensor<16x2xf32>
  }
  func.func private @closed_call(%arg0: tensor<64x8xf32>, %arg1: tensor<64x2xf32>, %arg2: tensor<16xf32>, %arg3: tensor<2xf32>, %arg4: tensor<8x16xf32>, %arg5: tensor<16x2xf32>) -> (tensor<16xf32>, tensor<2xf32>, tensor<8x16xf32>, tensor<16x2xf32>) {
    %0:4 = sdy.manual_computation(%arg2, %arg3, %arg4, %arg5, %arg0, %arg1) in_shardings=[<@mesh, [{}]>, <@mesh, [{}]>, <@mesh, [{}, {}]>, <@mesh, [{}, {}]>, <@mesh, [{"batch"}, {}]>, <@mesh, [{"batch"}, {}]>] out_shardings=[<@mesh, [{}]>, <@mesh, [{}]>, <@mesh, [{}, {}]>, <@mesh, [{}, {}]>] manual_axes={"batch"} (%arg6: tensor<16xf32>, %arg7: tensor<2xf32>, %arg8: tensor<8x16xf32>, %arg9: tensor<16x2xf32>, %arg10: tensor<16x8xf32>, %arg11: tensor<16x2xf32>) {
      %1 = stablehlo.dot_general %arg10, %arg8, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<16x8xf32>, tensor<8x16xf32>) -> tensor<16x16xf32>
      %2 = stablehlo.broadcast_in_dim %arg6, dims = [1] : (tensor<16xf32>) -> tensor<1x16xf32>
      %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1] : (tensor<1x16xf32>) -> tensor<16x16xf32>
      %4 = stablehlo.add %1, %3 : tensor<16x16xf32>
      %5 = stablehlo.tanh %4 : tensor<16x16xf32>
      %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
      %6 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<16x16xf32>
      %7 = stablehlo.subtract %6, %5 : tensor<16x16xf32>
      %8 = stablehlo.dot_general %5, %arg9, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<16x16xf32>, tensor<16x2xf32>) -> tensor<16x2xf32>
      %9 = stablehlo.broadcast_in_dim %arg7, dims = [1] : (tensor<2xf32>) -> tensor<1x2xf32>
      %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1] : (tensor<1x2xf32>) -> tensor<16x2xf32>
      %11 = stablehlo.add %8, %10 : tensor<16x2xf32>
      %12 = stablehlo.subtract %11, %arg11 : tensor<16x2xf32>
      %cst_0 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
      %13 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<16x2xf32>
      %14 = stablehlo.multiply %13, %12 : tensor<16x2xf32>
      %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
      %cst_2 = stablehlo.constant dense<3.200000e+01> : tensor<f32>
      %15 = stablehlo.divide %cst_1, %cst_2 : tensor<f32>
      %16 = stablehlo.broadcast_in_dim %15, dims = [] : (tensor<f32>) -> tensor<16x2xf32>
      %17 = stablehlo.multiply %16, %14 : tensor<16x2xf32>
      %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %18 = stablehlo.reduce(%17 init: %cst_3) applies stablehlo.add across dimensions = [0] : (tensor<16x2xf32>, tensor<f32>) -> tensor<2xf32>
      %19 = stablehlo.reshape %18 : (tensor<2xf32>) -> tensor<1x2xf32>
      %cst_4 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %20 = stablehlo.reduce(%19 init: %cst_4) applies stablehlo.add across dimensions = [0] : (tensor<1x2xf32>, tensor<f32>) -> tensor<2xf32>
      %21 = stablehlo.dot_general %17, %5, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT] : (tensor<16x2xf32>, tensor<16x16xf32>) -> tensor<2x16xf32>
      %22 = stablehlo.transpose %21, dims = [1, 0] : (tensor<2x16xf32>) -> tensor<16x2xf32>
      %23 = stablehlo.dot_general %17, %arg9, contracting_dims = [1] x [1], precision = [DEFAULT, DEFAULT] : (tensor<16x2xf32>, tensor<16x2xf32>) -> tensor<16x16xf32>
      %24 = stablehlo.multiply %23, %7 : tensor<16x16xf32>
      %25 = stablehlo.multiply %24, %5 : tensor<16x16xf32>
      %26 = stablehlo.add %24, %25 : tensor<16x16xf32>
      %cst_5 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %27 = stablehlo.reduce(%26 init: %cst_5) applies stablehlo.add across dimensions = [0] : (tensor<16x16xf32>, tensor<f32>) -> tensor<16xf32>
      %28 = stablehlo.reshape %27 : (tensor<16xf32>) -> tensor<1x16xf32>
      %cst_6 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %29 = stablehlo.reduce(%28 init: %cst_6) applies stablehlo.add across dimensions = [0] : (tensor<1x16xf32>, tensor<f32>) -> tensor<16xf32>
      %30 = stablehlo.dot_general %26, %arg10, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT] : (tensor<16x16xf32>, tensor<16x8xf32>) -> tensor<16x8xf32>
      %31 = stablehlo.transpose %30, dims = [1, 0] : (tensor<16x8xf32>) -> tensor<8x16xf32>
      %32 = "stablehlo.all_reduce"(%29) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 1, 2, 3]]> : tensor<1x4xi64>, use_global_device_ids}> ({
      ^bb0(%arg12: tensor<f32>, %arg13: tensor<f32>):
        %56 = stablehlo.add %arg12, %arg13 : tensor<f32>
        stablehlo.return %56 : tensor<f32>
      }) : (tensor<16xf32>) -> tensor<16xf32>
      %33 = "stablehlo.all_reduce"(%20) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 1, 2, 3]]> : tensor<1x4xi64>, use_global_device_ids}> ({
      ^bb0(%arg12: tensor<f32>, %arg13: tensor<f32>):
        %56 = stablehlo.add %arg12, %arg13 : tensor<f32>
        stablehlo.return %56 : tensor<f32>
      }) : (tensor<2xf32>) -> tensor<2xf32>
      %34 = "stablehlo.all_reduce"(%31) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 1, 2, 3]]> : tensor<1x4xi64>, use_global_device_ids}> ({
      ^bb0(%arg12: tensor<f32>, %arg13: tensor<f32>):
        %56 = stablehlo.add %arg12, %arg13 : tensor<f32>
        stablehlo.return %56 : tensor<f32>
      }) : (tensor<8x16xf32>) -> tensor<8x16xf32>
      %35 = "stablehlo.all_reduce"(%22) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 1, 2, 3]]> : tensor<1x4xi64>, use_global_device_ids}> ({
      ^bb0(%arg12: tensor<f32>, %arg13: tensor<f32>):
        %56 = stablehlo.add %arg12, %arg13 : tensor<f32>
        stablehlo.return %56 : tensor<f32>
      }) : (tensor<16x2xf32>) -> tensor<16x2xf32>
      %cst_7 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
      %36 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<f32>) -> tensor<16xf32>
      %37 = stablehlo.divide %32, %36 : tensor<16xf32>
      %cst_8 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
      %38 = stablehlo.broadcast_in_dim %cst_8, dims = [] : (tensor<f32>) -> tensor<2xf32>
      %39 = stablehlo.divide %33, %38 : tensor<2xf32>
      %cst_9 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
      %40 = stablehlo.broadcast_in_dim %cst_9, dims = [] : (tensor<f32>) -> tensor<8x16xf32>
      %41 = stablehlo.divide %34, %40 : tensor<8x16xf32>
      %cst_10 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
      %42 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<f32>) -> tensor<16x2xf32>
      %43 = stablehlo.divide %35, %42 : tensor<16x2xf32>
      %cst_11 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
      %44 = stablehlo.broadcast_in_dim %cst_11, dims = [] : (tensor<f32>) -> tensor<16xf32>
      %45 = stablehlo.multiply %44, %37 : tensor<16xf32>
      %46 = stablehlo.subtract %arg6, %45 : tensor<16xf32>
      %cst_12 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
      %47 = stablehlo.broadcast_in_dim %cst_12, dims = [] : (tensor<f32>) -> tensor<2xf32>
      %48 = stablehlo.multiply %47, %39 : tensor<2xf32>
      %49 = stablehlo.subtract %arg7, %48 : tensor<2xf32>
      %cst_13 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
      %50 = stablehlo.broadcast_in_dim %cst_13, dims = [] : (tensor<f32>) -> tensor<8x16xf32>
      %51 = stablehlo.multiply %50, %41 : tensor<8x16xf32>
      %52 = stablehlo.subtract %arg8, %51 : tensor<8x16xf32>
      %cst_14 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
      %53 = stablehlo.broadcast_in_dim %cst_14, dims = [] : (tensor<f32>) -> tensor<16x2xf32>
      %54 = stablehlo.multiply %53, %43 : tensor<16x2xf32>
      %55 = stablehlo.subtract %arg9, %54 : tensor<16x2xf32>
      sdy.return %46, %49, %52, %55 : tensor<16xf32>, tensor<2xf32>, tensor<8x16xf32>, tensor<16x2xf32>
    } : (tensor<16xf32>, tensor<2xf32>, tensor<8x16xf32>, tensor<16x2xf32>, tensor<64x8xf32>, tensor<64x2xf32>) -> (tensor<16xf32>, tensor<2xf32>, tensor<8x16xf32>, tensor<16x2xf32>)
    return %0#0, %0#1, %0#2, %0#3 : tensor<16xf32>, tensor<2xf32>, tensor<8x16xf32>, tensor<16x2xf32>
  }
}
