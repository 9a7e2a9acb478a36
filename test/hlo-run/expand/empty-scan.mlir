// A scan of no steps keeps the other sizes of its outputs.
// DEFINE: %{run} = hlo-run --input 'dense<> : tensor<2x0xf32>' --input 'dense<[1.0, 2.0]> : tensor<2xf32>' \
// DEFINE:   --expect 'dense<> : tensor<2x0xf32>' --expect 'dense<[1.0, 2.0]> : tensor<2xf32>'
// RUN: %{run} %s && %{run} %s --engine interpreter
// RUN: %{run} %s --no-specialize && %{run} %s --no-specialize --engine interpreter
// RUN: hlo-opt %s --chlo-legalize-to-stablehlo | %{run} --no-specialize --engine interpreter
// RUN: sed 's/?x?xf32/?x0xf32/g' %s | %{run} --no-specialize
// RUN: sed 's/?x?xf32/?x?xf32, #stablehlo.bounds<?, 0>/g' %s | %{run} --no-specialize

func.func @main(%x: tensor<?x?xf32>, %start: tensor<?xf32>) -> (tensor<?x?xf32>, tensor<?xf32>) {
  %scan:2 = chlo.scan(%x) inits (%start) dimension = 1 {
  ^bb0(%item: tensor<?xf32>, %carry: tensor<?xf32>):
    %next = stablehlo.add %item, %carry : tensor<?xf32>
    stablehlo.return %next, %next : tensor<?xf32>, tensor<?xf32>
  } : (tensor<?x?xf32>, tensor<?xf32>) -> (tensor<?x?xf32>, tensor<?xf32>)
  return %scan#0, %scan#1 : tensor<?x?xf32>, tensor<?xf32>
}
