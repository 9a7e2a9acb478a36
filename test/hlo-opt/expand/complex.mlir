// RUN: hlo-opt %s --stablehlo-complex-math-expander | FileCheck %s

// CHECK-LABEL: @modulus
// CHECK-DAG: stablehlo.real %arg0
// CHECK-DAG: stablehlo.imag %arg0
// CHECK: stablehlo.sqrt {{.*}} : tensor<2xf64>
// CHECK: stablehlo.convert {{.*}} : (tensor<2xf64>) -> tensor<2xf32>
func.func @modulus(%z: tensor<2xcomplex<f32>>) -> tensor<2xf32> {
  %0 = stablehlo.abs %z : (tensor<2xcomplex<f32>>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @exponential
// CHECK-DAG: stablehlo.exponential {{.*}} : tensor<?xf64>
// CHECK-DAG: stablehlo.cosine {{.*}} : tensor<?xf64>
// CHECK-DAG: stablehlo.sine {{.*}} : tensor<?xf64>
// CHECK: %[[RESULT:.*]] = stablehlo.complex
// CHECK-NEXT: return %[[RESULT]]
func.func @exponential(%z: tensor<?xcomplex<f64>>) -> tensor<?xcomplex<f64>> {
  %0 = stablehlo.exponential %z : tensor<?xcomplex<f64>>
  return %0 : tensor<?xcomplex<f64>>
}

// CHECK-LABEL: @products_and_real_functions_stay
// CHECK-NEXT: stablehlo.multiply %arg0, %arg0 : tensor<complex<f32>>
// CHECK-NEXT: stablehlo.log %arg1 : tensor<f32>
// CHECK-NEXT: return
func.func @products_and_real_functions_stay(%z: tensor<complex<f32>>, %x: tensor<f32>)
    -> (tensor<complex<f32>>, tensor<f32>) {
  %0 = stablehlo.multiply %z, %z : tensor<complex<f32>>
  %1 = stablehlo.log %x : tensor<f32>
  return %0, %1 : tensor<complex<f32>>, tensor<f32>
}
