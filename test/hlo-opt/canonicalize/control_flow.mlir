// RUN: hlo-opt %s --canonicalize -o %t && FileCheck %s < %t
// RUN: hlo-opt %t --canonicalize | diff - %t

// CHECK-LABEL: @tuples(
// CHECK: stablehlo.tuple %1, %0
// CHECK-NEXT: return %2, %arg0
func.func @tuples(%t: tuple<tensor<f32>, tensor<f32>>) -> (tuple<tensor<f32>, tensor<f32>>, tuple<tensor<f32>, tensor<f32>>) {
  %0 = stablehlo.get_tuple_element %t[0] : (tuple<tensor<f32>, tensor<f32>>) -> tensor<f32>
  %1 = stablehlo.get_tuple_element %t[1] : (tuple<tensor<f32>, tensor<f32>>) -> tensor<f32>
  %2 = stablehlo.tuple %1, %0 : tuple<tensor<f32>, tensor<f32>>
  %3 = stablehlo.get_tuple_element %2[1] : (tuple<tensor<f32>, tensor<f32>>) -> tensor<f32>
  %4 = stablehlo.tuple %3, %1 : tuple<tensor<f32>, tensor<f32>>
  return %2, %4 : tuple<tensor<f32>, tensor<f32>>, tuple<tensor<f32>, tensor<f32>>
}

// CHECK-LABEL: @single_token(
// CHECK-NEXT: return %arg0
func.func @single_token(%t: !stablehlo.token) -> !stablehlo.token {
  %0 = stablehlo.after_all %t : !stablehlo.token
  return %0 : !stablehlo.token
}

// An index out of range takes the last branch, whose check stays.
// CHECK-LABEL: @constant_branch(
// CHECK-NEXT: check.expect_eq
// CHECK-NEXT: return %arg1
func.func @constant_branch(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  %index = stablehlo.constant dense<-3> : tensor<i32>
  %0 = "stablehlo.case"(%index) ({
    stablehlo.return %x : tensor<f32>
  }, {
    check.expect_eq %x, %y : tensor<f32>
    stablehlo.return %y : tensor<f32>
  }) : (tensor<i32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @constant_branch_of_2020(
// CHECK-NEXT: mhlo.sine %arg1
// CHECK-NEXT: return
func.func @constant_branch_of_2020(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  %false = mhlo.constant dense<false> : tensor<i1>
  %0 = "mhlo.if"(%false, %x, %y) ({
  ^bb0(%a: tensor<f32>):
    mhlo.return %a : tensor<f32>
  }, {
  ^bb0(%b: tensor<f32>):
    %1 = mhlo.sine %b : tensor<f32>
    mhlo.return %1 : tensor<f32>
  }) : (tensor<i1>, tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @common_and_unused_results(
// CHECK-NEXT: %0 = "stablehlo.if"
// CHECK-NEXT: stablehlo.return %arg1 :
// CHECK: return %arg1, %0
func.func @common_and_unused_results(%p: tensor<i1>, %x: tensor<f32>, %y: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %0:3 = "stablehlo.if"(%p) ({
    %1 = stablehlo.sine %x : tensor<f32>
    stablehlo.return %x, %1, %x : tensor<f32>, tensor<f32>, tensor<f32>
  }, {
    stablehlo.return %x, %y, %y : tensor<f32>, tensor<f32>, tensor<f32>
  }) : (tensor<i1>) -> (tensor<f32>, tensor<f32>, tensor<f32>)
  return %0#0, %0#2 : tensor<f32>, tensor<f32>
}

// CHECK-LABEL: @loop_never_runs(
// CHECK-NEXT: return %arg0
func.func @loop_never_runs(%x: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.while(%a = %x) : tensor<f32> cond {
    %false = stablehlo.constant dense<false> : tensor<i1>
    stablehlo.return %false : tensor<i1>
  } do {
    %1 = stablehlo.sine %a : tensor<f32>
    stablehlo.return %1 : tensor<f32>
  }
  return %0 : tensor<f32>
}

// CHECK-LABEL: @invariant_loop_values(
// CHECK-NEXT: %0 = stablehlo.while(%iterArg = %arg0) :
// CHECK: stablehlo.compare LT, %iterArg, %arg1
// CHECK: stablehlo.or %iterArg, %arg2
// CHECK: return %0, %arg1
func.func @invariant_loop_values(%start: tensor<i32>, %limit: tensor<i32>, %step: tensor<i32>) -> (tensor<i32>, tensor<i32>) {
  %0:3 = stablehlo.while(%i = %start, %n = %limit, %d = %step) : tensor<i32>, tensor<i32>, tensor<i32> cond {
    %1 = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %1 : tensor<i1>
  } do {
    %1 = stablehlo.or %i, %d : tensor<i32>
    %2 = stablehlo.maximum %1, %n : tensor<i32>
    stablehlo.return %2, %n, %step : tensor<i32>, tensor<i32>, tensor<i32>
  }
  return %0#0, %0#1 : tensor<i32>, tensor<i32>
}

// %b and %c feed only each other. %d feeds a check.
// CHECK-LABEL: @unused_loop_values(
// CHECK-NEXT: %0:2 = stablehlo.while(%iterArg = %arg0, %iterArg_0 = %arg2)
// CHECK-NOT: stablehlo.sine
// CHECK: check.expect_eq
func.func @unused_loop_values(%p: tensor<i1>, %x: tensor<f32>, %y: tensor<f32>) -> tensor<i1> {
  %0:4 = stablehlo.while(%a = %p, %b = %x, %c = %x, %d = %y) : tensor<i1>, tensor<f32>, tensor<f32>, tensor<f32> cond {
    stablehlo.return %a : tensor<i1>
  } do {
    %1 = stablehlo.not %a : tensor<i1>
    %2 = stablehlo.sine %b : tensor<f32>
    %3 = stablehlo.negate %d : tensor<f32>
    check.expect_eq %d, %y : tensor<f32>
    stablehlo.return %1, %c, %2, %3 : tensor<i1>, tensor<f32>, tensor<f32>, tensor<f32>
  }
  return %0#0 : tensor<i1>
}
