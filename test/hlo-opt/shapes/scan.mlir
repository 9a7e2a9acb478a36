// RUN: hlo-opt %s --stablehlo-refine-arguments='types=tensor<5x3xi32>,tensor<5xi32>' --stablehlo-refine-shapes \
// RUN:   | FileCheck %s

// CHECK: ^bb0(%{{.*}}: tensor<5xi32>, %{{.*}}: tensor<5xi32>)
// CHECK: return %{{.*}} : tensor<5x3xi32>
func.func @main(%rows: tensor<?x3xi32>, %start: tensor<?xi32>) -> tensor<?x3xi32> {
  %0:2 = chlo.scan(%rows) inits (%start) dimension=1 {
  ^bb0(%input: tensor<?xi32>, %carry: tensor<?xi32>):
    %sum = stablehlo.add %input, %carry : tensor<?xi32>
    stablehlo.return %carry, %sum : tensor<?xi32>, tensor<?xi32>
  } : (tensor<?x3xi32>, tensor<?xi32>) -> (tensor<?x3xi32>, tensor<?xi32>)
  return %0#0 : tensor<?x3xi32>
}
