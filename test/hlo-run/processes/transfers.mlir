// Process 0 sends what its infeed holds to process 1, and both write what they receive to their outfeeds.
// RUN: rm -rf %t && mkdir %t
// DEFINE: %{run} = %grid 2 %s --replicas 2 --infeed 'dense<[1, 7{}]> : tensor<2xui8>' --outfeed %t/out
// DEFINE: %{read} = hlo-run %s --entry show --input %t/out/0/0.npy --input %t/out/1/0.npy | FileCheck %s
// RUN: %{run} && %{read}
// RUN: rm -r %t/out && %{run} --engine interpreter && %{read}
// CHECK:      dense<[0, 0]> : tensor<2xui8>
// CHECK-NEXT: dense<[1, 70]> : tensor<2xui8>

// RUN: %exits 1 %grid 2 %s --replicas 2 --infeed 'dense<1> : tensor<3xui8>' 2>&1 | FileCheck %s --check-prefix TYPE
// RUN: %exits 1 hlo-run %s --replicas 2 2>&1 | FileCheck %s --check-prefix EMPTY
func.func @main(%token: !stablehlo.token) -> !stablehlo.token {
  // TYPE: transfers.mlir:[[#@LINE+2]]:{{.*}} infeed needs a tensor<2xui8>, but got a tensor<3xui8>
  // EMPTY: infeed needs a tensor<2xui8>, but the infeed has no more values
  %in:2 = "stablehlo.infeed"(%token) : (!stablehlo.token) -> (tensor<2xui8>, !stablehlo.token)
  %sent = "stablehlo.send"(%in#0, %in#1) {channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>,
      source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2xui8>, !stablehlo.token) -> !stablehlo.token
  %got:2 = "stablehlo.recv"(%sent) {channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>,
      source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>} : (!stablehlo.token) -> (tensor<2xui8>, !stablehlo.token)
  %out = "stablehlo.outfeed"(%got#0, %got#1) : (tensor<2xui8>, !stablehlo.token) -> !stablehlo.token
  return %out : !stablehlo.token
}

func.func @show(%a: tensor<2xui8>, %b: tensor<2xui8>) -> (tensor<2xui8>, tensor<2xui8>) {
  return %a, %b : tensor<2xui8>, tensor<2xui8>
}
