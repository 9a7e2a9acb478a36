// Ops as MHLO spelled them in 2020: their upgraded form, and their results before and after.
// RUN: hlo-opt %s --mhlo-upgrade -o %t && FileCheck %s < %t
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %t --no-fold

// CHECK-LABEL: func.func @if(
// CHECK: "mhlo.if"(%0)
// CHECK: mhlo.negate %1
// CHECK: mhlo.not %2
func.func @if() {
  %0 = mhlo.constant dense<false> : tensor<i1>
  %1 = mhlo.constant dense<1> : tensor<i32>
  %2 = mhlo.constant dense<2> : tensor<i32>
  %result = "mhlo.if"(%0, %1, %2) ({
  ^bb0(%a: tensor<i32>):
    %r = "mhlo.negate"(%a) : (tensor<i32>) -> tensor<i32>
    "mhlo.return"(%r) : (tensor<i32>) -> ()
  }, {
  ^bb0(%a: tensor<i32>):
    %r = "mhlo.not"(%a) : (tensor<i32>) -> tensor<i32>
    "mhlo.return"(%r) : (tensor<i32>) -> ()
  }) : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<-3> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @case(
// CHECK: "mhlo.case"(%0)
// CHECK: mhlo.negate %1
// CHECK: mhlo.not %2
func.func @case() {
  %0 = mhlo.constant dense<0> : tensor<i32>
  %1 = mhlo.constant dense<1> : tensor<i32>
  %2 = mhlo.constant dense<2> : tensor<i32>
  %result = "mhlo.case"(%0, %1, %2) ({
  ^bb0(%a: tensor<i32>):
    %r = "mhlo.negate"(%a) : (tensor<i32>) -> tensor<i32>
    "mhlo.return"(%r) : (tensor<i32>) -> ()
  }, {
  ^bb0(%a: tensor<i32>):
    %r = "mhlo.not"(%a) : (tensor<i32>) -> tensor<i32>
    "mhlo.return"(%r) : (tensor<i32>) -> ()
  }) : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<-1> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @fusion(
// CHECK: #mhlo<fusion_kind kLoop>
func.func @fusion() {
  %0 = mhlo.constant dense<1> : tensor<i32>
  %result = "mhlo.fusion"(%0) ({
  ^bb0(%a: tensor<i32>):
    %r = "mhlo.negate"(%a) : (tensor<i32>) -> tensor<i32>
    "mhlo.return"(%r) : (tensor<i32>) -> ()
  }) {fusion_kind = "kLoop"} : (tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<-1> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @while_over_a_tuple(
// CHECK: mhlo.while(%iterArg = %0, %iterArg_0 = %0) : tensor<i32>, tensor<i32>
// CHECK: mhlo.return %{{.*}}, %{{.*}} :
func.func @while_over_a_tuple() {
  %one = mhlo.constant dense<1> : tensor<i32>
  %limit = mhlo.constant dense<10> : tensor<i32>
  %start = "mhlo.tuple"(%one, %one) : (tensor<i32>, tensor<i32>) -> tuple<tensor<i32>, tensor<i32>>
  %end = "mhlo.while"(%start) ({
  ^bb0(%t: tuple<tensor<i32>, tensor<i32>>):
    %b = "mhlo.get_tuple_element"(%t) {index = 1 : i32} : (tuple<tensor<i32>, tensor<i32>>) -> tensor<i32>
    %more = "mhlo.compare"(%b, %limit) {comparison_direction = "LT"} : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "mhlo.return"(%more) : (tensor<i1>) -> ()
  }, {
  ^bb0(%t: tuple<tensor<i32>, tensor<i32>>):
    %a = "mhlo.get_tuple_element"(%t) {index = 0 : i32} : (tuple<tensor<i32>, tensor<i32>>) -> tensor<i32>
    %b = "mhlo.get_tuple_element"(%t) {index = 1 : i32} : (tuple<tensor<i32>, tensor<i32>>) -> tensor<i32>
    %sum = mhlo.add %a, %b : tensor<i32>
    cf.br ^bb1(%sum : tensor<i32>)
  ^bb1(%c: tensor<i32>):
    %next = "mhlo.tuple"(%b, %c) : (tensor<i32>, tensor<i32>) -> tuple<tensor<i32>, tensor<i32>>
    "mhlo.return"(%next) : (tuple<tensor<i32>, tensor<i32>>) -> ()
  }) : (tuple<tensor<i32>, tensor<i32>>) -> tuple<tensor<i32>, tensor<i32>>
  %result = "mhlo.get_tuple_element"(%end) {index = 1 : i32} : (tuple<tensor<i32>, tensor<i32>>) -> tensor<i32>
  check.expect_eq_const %result, dense<13> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @tokens_and_trace(
// CHECK: mhlo.create_token
// CHECK: mhlo.after_all
// CHECK: mhlo.trace
// CHECK: mhlo.custom_call @check.expect_eq
func.func @tokens_and_trace() {
  %0 = "mhlo.create_token"() : () -> !mhlo.token
  %1 = "mhlo.after_all"(%0, %0) : (!mhlo.token, !mhlo.token) -> !mhlo.token
  %x = mhlo.constant dense<1> : tensor<i32>
  "mhlo.trace"(%x) {tag = "x"} : (tensor<i32>) -> ()
  "mhlo.custom_call"(%x, %x) {call_target_name = "check.expect_eq", has_side_effect = true} : (tensor<i32>, tensor<i32>) -> ()
  return
}

func.func @main() {
  call @if() : () -> ()
  call @case() : () -> ()
  call @fusion() : () -> ()
  call @while_over_a_tuple() : () -> ()
  call @tokens_and_trace() : () -> ()
  return
}
