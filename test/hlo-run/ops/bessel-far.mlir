// RUN: hlo-run %s --engine interpreter --input 'dense<[4294967295.9999995, 0x7FF0000000000000]> : tensor<2xf64>' \
// RUN:   --expect 'dense<[6.0873761042266915e-6, 0.0]> : tensor<2xf64>' --tolerance 0

func.func @main(%x: tensor<2xf64>) -> tensor<2xf64> {
  %0 = chlo.bessel_i1e %x : tensor<2xf64> -> tensor<2xf64>
  return %0 : tensor<2xf64>
}
