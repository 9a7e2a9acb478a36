// Ops that neither engine sees, because they are converted first.
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %s --no-fold

sdy.mesh @mesh = <["x"=1]>

func.func @main() {
  %x = mhlo.constant dense<[3.0, -1.0, 2.0, -1.0]> : tensor<4xf32>
  %values, %indices = mhlo.topk(%x, k = 3, largest = false) : tensor<4xf32> -> (tensor<3xf32>, tensor<3xi32>)
  check.expect_eq_const %values, dense<[-1.0, -1.0, 2.0]> : tensor<3xf32>
  check.expect_eq_const %indices, dense<[1, 3, 2]> : tensor<3xi32>

  %top:2 = stablehlo.custom_call @mhlo.topk(%x) {mhlo.attributes = {k = 1}, mhlo.version = 1}
      : (tensor<4xf32>) -> (tensor<1xf32>, tensor<1xi32>)
  check.expect_eq_const %top#0, dense<3.0> : tensor<1xf32>

  %matrix = mhlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %columns = mhlo.bitcast %matrix {source_layout = dense<[0, 1]> : tensor<2xindex>} : (tensor<2x3xi32>) -> tensor<6xi32>
  check.expect_eq_const %columns, dense<[1, 4, 2, 5, 3, 6]> : tensor<6xi32>

  %fractions = mhlo.constant dense<[1.25, 1.25, -1.75, 300.0]> : tensor<4xf32>
  %random = mhlo.constant dense<[0x3FFFFFFF, 0x40000000, 0x80000000, 0]> : tensor<4xui32>
  %rounded = "mhlo.stochastic_convert"(%fractions, %random) : (tensor<4xf32>, tensor<4xui32>) -> tensor<4xi8>
  check.expect_eq_const %rounded, dense<[2, 1, -2, 127]> : tensor<4xi8>

  %placed = sdy.sharding_constraint %x <@mesh, [{"x"}]> : tensor<4xf32>
  %hinted = stablehlo.custom_call @Sharding(%placed) {mhlo.sharding = "{replicated}"} : (tensor<4xf32>) -> tensor<4xf32>
  check.expect_eq %hinted, %x : tensor<4xf32>
  return
}
