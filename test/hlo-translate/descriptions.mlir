// RUN: hlo-translate --mlir-to-tensor-spec %s | tr -d ' \n' | FileCheck %s --check-prefix=SPEC
// SPEC: {"inputs":[{"name":"image","port":0,"type":"float","shape":[-1,4]},
// SPEC-SAME: {"name":"pair[0]","port":1,"type":"uint8_t","shape":[]},
// SPEC-SAME: {"name":"pair[1]","port":2,"type":"bf16","shape":[2]}],
// SPEC-SAME: "outputs":[{"name":"sums","port":0,"type":"float","shape":[-1]}]}

// RUN: hlo-translate --mlir-to-dot %s | FileCheck %s --check-prefix=DOT
// DOT: label = "main";
// DOT: n0 [label = "image\n"
// DOT: value = tensor<20xi32> (80 bytes)
// DOT: my.note = \"\\22]; evil -> x; &amp;lt;b>\"
// DOT: label = "stablehlo.reduce 5, region 0";
// DOT: n0 -> n5 [label = " ?x4xf32"];

// RUN: hlo-translate --mlir-to-model-explorer %s | FileCheck %s --check-prefix=EXPLORER
// EXPLORER:      "id": "main"
// EXPLORER:      "value": "tensor<?x4xf32>"
// EXPLORER:      "label": "stablehlo.add",
// EXPLORER-NEXT: "namespace": "stablehlo.reduce 5, region 0"

// RUN: %exits 2 hlo-translate %s
// RUN: %exits 2 hlo-translate %s --mlir-to-dot --mlir-to-json

func.func @main(%image: tensor<?x4xf32>, %token: !stablehlo.token, %pair: tuple<tensor<ui8>, tensor<2xbf16>>)
    -> (tensor<?xf32> {jax.result_info = "sums"}) {
  %large = stablehlo.constant dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9]> : tensor<20xi32>
  %zero = stablehlo.constant {my.note = "\22]; evil -> x; &lt;b>"} dense<0.0> : tensor<f32>
  %sums = stablehlo.reduce(%image init: %zero) applies stablehlo.add across dimensions = [1]
      : (tensor<?x4xf32>, tensor<f32>) -> tensor<?xf32>
  return %sums : tensor<?xf32>
}
