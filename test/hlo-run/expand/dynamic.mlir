// DEFINE: %{inputs} = --input 'dense<[[3.0, 1.0, 2.0], [4.0, 6.0, 5.0]]> : tensor<2x3xf32>' \
// DEFINE:   --input 'dense<[10.0]> : tensor<1xf32>' --input 'dense<[0.0, 100.0]> : tensor<2xf32>' \
// DEFINE:   --expect 'dense<[[13.0, 11.0, 12.0], [14.0, 16.0, 15.0]]> : tensor<2x3xf32>' \
// DEFINE:   --expect 'dense<[[0, 2], [1, 2]]> : tensor<2x2xi32>' \
// DEFINE:   --expect 'dense<[[3.0, 4.0, 6.0], [104.0, 110.0, 115.0]]> : tensor<2x3xf32>' \
// DEFINE:   --expect 'dense<[12.801827]> : tensor<1xf32>' --tolerance 1e-6
// RUN: hlo-opt %s --chlo-legalize-to-stablehlo | hlo-run --engine interpreter %{inputs}
// RUN: hlo-run %s --no-specialize %{inputs}

func.func @main(%x: tensor<?x?xf32>, %row: tensor<?xf32>, %start: tensor<?xf32>)
    -> (tensor<?x?xf32>, tensor<?x2xi32>, tensor<?x?xf32>, tensor<?xf32>) {
  %sum = chlo.broadcast_add %x, %row : (tensor<?x?xf32>, tensor<?xf32>) -> tensor<?x?xf32>
  %top:2 = chlo.top_k(%x, k = 2) : tensor<?x?xf32> -> (tensor<?x2xf32>, tensor<?x2xi32>)
  %scan:2 = chlo.scan(%x) inits (%start) dimension = 1 {
  ^bb0(%item: tensor<?xf32>, %carry: tensor<?xf32>):
    %next = stablehlo.add %item, %carry : tensor<?xf32>
    stablehlo.return %next, %next : tensor<?xf32>, tensor<?xf32>
  } : (tensor<?x?xf32>, tensor<?xf32>) -> (tensor<?x?xf32>, tensor<?xf32>)
  %log = chlo.lgamma %row : tensor<?xf32> -> tensor<?xf32>
  return %sum, %top#1, %scan#0, %log : tensor<?x?xf32>, tensor<?x2xi32>, tensor<?x?xf32>, tensor<?xf32>
}
