// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// The ops that StableHLO lacks. Each must print as it does in jaxlib 0.10.2.

func.func private @identity(%f: tensor<4xf32>) -> tensor<4xf32> attributes {execution_thread = "side"} {
  return %f : tensor<4xf32>
}

// CHECK-LABEL: @acos(
// CHECK-NEXT: %0 = mhlo.acos %arg0 : tensor<4xf32>
func.func @acos(%f: tensor<4xf32>) {
  %0 = "mhlo.acos"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @acosh(
// CHECK-NEXT: %0 = mhlo.acosh %arg0 : tensor<4xf32>
func.func @acosh(%f: tensor<4xf32>) {
  %0 = "mhlo.acosh"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @asin(
// CHECK-NEXT: %0 = mhlo.asin %arg0 : tensor<4xf32>
func.func @asin(%f: tensor<4xf32>) {
  %0 = "mhlo.asin"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @asinh(
// CHECK-NEXT: %0 = mhlo.asinh %arg0 : tensor<4xf32>
func.func @asinh(%f: tensor<4xf32>) {
  %0 = "mhlo.asinh"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @atanh(
// CHECK-NEXT: %0 = mhlo.atanh %arg0 : tensor<4xf32>
func.func @atanh(%f: tensor<4xf32>) {
  %0 = "mhlo.atanh"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @cosh(
// CHECK-NEXT: %0 = mhlo.cosh %arg0 : tensor<4xf32>
func.func @cosh(%f: tensor<4xf32>) {
  %0 = "mhlo.cosh"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @sinh(
// CHECK-NEXT: %0 = mhlo.sinh %arg0 : tensor<4xf32>
func.func @sinh(%f: tensor<4xf32>) {
  %0 = "mhlo.sinh"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @erf(
// CHECK-NEXT: %0 = mhlo.erf %arg0 : tensor<4xf32>
func.func @erf(%f: tensor<4xf32>) {
  %0 = "mhlo.erf"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @copy(
// CHECK-NEXT: %0 = mhlo.copy %arg0 : tensor<4xf32>
func.func @copy(%f: tensor<4xf32>) {
  %0 = "mhlo.copy"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @mulhi(
// CHECK-NEXT: %0 = mhlo.mulhi %arg0, %arg1 : tensor<4xi32>
func.func @mulhi(%i: tensor<4xi32>, %j: tensor<4xi32>) {
  %0 = "mhlo.mulhi"(%i, %j) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @stochastic_convert(
// CHECK-NEXT: %0 = "mhlo.stochastic_convert"(%arg0, %arg1) : (tensor<4xf32>, tensor<4xui32>) -> tensor<4xi8>
func.func @stochastic_convert(%f: tensor<4xf32>, %u: tensor<4xui32>) {
  %0 = "mhlo.stochastic_convert"(%f, %u) : (tensor<4xf32>, tensor<4xui32>) -> tensor<4xi8>
  return
}

// CHECK-LABEL: @bitcast(
// CHECK-NEXT: %0 = mhlo.bitcast %arg0 : (tensor<4x6xf32>) -> tensor<24xf32>
func.func @bitcast(%m: tensor<4x6xf32>) {
  %0 = "mhlo.bitcast"(%m) : (tensor<4x6xf32>) -> tensor<24xf32>
  return
}

// CHECK-LABEL: @minimum_broadcast_shapes(
// CHECK-NEXT: %0:2 = mhlo.minimum_broadcast_shapes %arg0, %arg0 : tensor<2xindex>, tensor<2xindex> -> tensor<?xindex>, tensor<?xindex>
func.func @minimum_broadcast_shapes(%dims: tensor<2xindex>) {
  %0:2 = "mhlo.minimum_broadcast_shapes"(%dims, %dims) : (tensor<2xindex>, tensor<2xindex>) -> (tensor<?xindex>, tensor<?xindex>)
  return
}

// CHECK-LABEL: @scan(
// CHECK-NEXT: %0:2 = mhlo.scan(%arg0) inits (%arg1) dimension=0  attributes {is_reverse = true} {
// CHECK-NEXT: ^bb0(%input: tensor<6xf32>, %carry: tensor<6xf32>):
// CHECK-NEXT: %1 = mhlo.add %input, %carry : tensor<6xf32>
// CHECK-NEXT: mhlo.return %1, %1 : tensor<6xf32>, tensor<6xf32>
// CHECK-NEXT: } : (tensor<4x6xf32>, tensor<6xf32>) -> (tensor<4x6xf32>, tensor<6xf32>)
func.func @scan(%m: tensor<4x6xf32>, %v: tensor<6xf32>) {
  %0:2 = mhlo.scan(%m) inits (%v) dimension = 0 attributes {is_reverse = true} {
  ^bb0(%x: tensor<6xf32>, %y: tensor<6xf32>):
    %sum = mhlo.add %x, %y : tensor<6xf32>
    mhlo.return %sum, %sum : tensor<6xf32>, tensor<6xf32>
  } : (tensor<4x6xf32>, tensor<6xf32>) -> (tensor<4x6xf32>, tensor<6xf32>)
  return
}

// CHECK-LABEL: @topk(
// CHECK-NEXT: %values, %indices = mhlo.topk(%arg0, k = 2, largest = false) : tensor<4xf32> -> (tensor<2xf32>, tensor<2xi32>)
func.func @topk(%f: tensor<4xf32>) {
  %0:2 = "mhlo.topk"(%f) {k = 2, largest = false} : (tensor<4xf32>) -> (tensor<2xf32>, tensor<2xi32>)
  return
}

// CHECK-LABEL: @ragged_dot(
// CHECK-NEXT: %0 = "mhlo.ragged_dot"(%arg0, %arg1, %arg2) <{ragged_dot_dimension_numbers = #mhlo.ragged_dot<dot_dimension_numbers = #mhlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1]>, lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>}> : (tensor<4x6xf32>, tensor<2x6x3xf32>, tensor<2xi32>) -> tensor<4x3xf32>
func.func @ragged_dot(%m: tensor<4x6xf32>, %stack: tensor<2x6x3xf32>, %sizes: tensor<2xi32>) {
  %0 = "mhlo.ragged_dot"(%m, %stack, %sizes) {ragged_dot_dimension_numbers = #mhlo.ragged_dot<dot_dimension_numbers = #mhlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1]>, lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>} : (tensor<4x6xf32>, tensor<2x6x3xf32>, tensor<2xi32>) -> tensor<4x3xf32>
  return
}

// CHECK-LABEL: @fusion(
// CHECK-NEXT: %0 = "mhlo.fusion"(%arg0) <{fusion_kind = #mhlo<fusion_kind kLoop>}> ({
// CHECK-NEXT: ^bb0(%arg1: tensor<4xf32>):
// CHECK-NEXT: mhlo.return %arg1 : tensor<4xf32>
// CHECK-NEXT: }) : (tensor<4xf32>) -> tensor<4xf32>
func.func @fusion(%f: tensor<4xf32>) {
  %0 = "mhlo.fusion"(%f) ({
  ^bb0(%x: tensor<4xf32>):
    mhlo.return %x : tensor<4xf32>
  }) {fusion_kind = #mhlo<fusion_kind kLoop>} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @add_dependency(
// CHECK-NEXT: %0 = mhlo.add_dependency %arg0, %arg1 : (tensor<4xf32>, !mhlo.token) -> tensor<4xf32>
func.func @add_dependency(%f: tensor<4xf32>, %t: !mhlo.token) {
  %0 = "mhlo.add_dependency"(%f, %t) : (tensor<4xf32>, !mhlo.token) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @domain(
// CHECK-NEXT: %0 = "mhlo.domain"(%arg0) <{entry_metadata = "", exit_metadata = "{replicated}", kind = #mhlo<kind sharding>}> : (tensor<4xf32>) -> tensor<4xf32>
func.func @domain(%f: tensor<4xf32>) {
  %0 = "mhlo.domain"(%f) {kind = #mhlo<kind sharding>, entry_metadata = "", exit_metadata = "{replicated}"} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @trace(
// CHECK-NEXT: mhlo.trace %arg0, "seen" : tensor<4xf32>
func.func @trace(%f: tensor<4xf32>) {
  "mhlo.trace"(%f) {tag = "seen"} : (tensor<4xf32>) -> ()
  return
}

// CHECK-LABEL: @rng_get_and_update_state(
// CHECK-NEXT: %0 = mhlo.xla.rng_get_and_update_state {delta = 4 : i64}
func.func @rng_get_and_update_state() {
  %0 = "mhlo.xla.rng_get_and_update_state"() {delta = 4} : () -> tensor<2xui64>
  return
}

// CHECK-LABEL: @async(
// CHECK-NEXT: %0 = "mhlo.async_start"(%arg0) <{called_computation = @identity, execution_thread = "side"}> : (tensor<4xf32>) -> !mhlo.async_bundle<tensor<4xf32>, tensor<4xf32>>
// CHECK-NEXT: %1 = "mhlo.async_update"(%0) : (!mhlo.async_bundle<tensor<4xf32>, tensor<4xf32>>) -> !mhlo.async_bundle<tensor<4xf32>, tensor<4xf32>>
// CHECK-NEXT: %2 = "mhlo.async_done"(%1) : (!mhlo.async_bundle<tensor<4xf32>, tensor<4xf32>>) -> tensor<4xf32>
func.func @async(%f: tensor<4xf32>) {
  %0 = "mhlo.async_start"(%f) {called_computation = @identity, execution_thread = "side"} : (tensor<4xf32>) -> !mhlo.async_bundle<tensor<4xf32>, tensor<4xf32>>
  %1 = "mhlo.async_update"(%0) : (!mhlo.async_bundle<tensor<4xf32>, tensor<4xf32>>) -> !mhlo.async_bundle<tensor<4xf32>, tensor<4xf32>>
  %2 = "mhlo.async_done"(%1) : (!mhlo.async_bundle<tensor<4xf32>, tensor<4xf32>>) -> tensor<4xf32>
  return
}
