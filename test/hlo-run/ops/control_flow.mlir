// Branches, loops, calls and tuples.
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %s --engine jit --no-fold
// RUN: hlo-opt %s --inline --canonicalize | hlo-run --engine interpreter

func.func private @if_false() {
  %a = stablehlo.constant dense<false> : tensor<i1>
  %b = stablehlo.constant dense<1> : tensor<i32>
  %c = stablehlo.constant dense<2> : tensor<i32>
  %r = "stablehlo.if"(%a) ({
    stablehlo.return %b : tensor<i32>
  }, {
    stablehlo.return %c : tensor<i32>
  }) : (tensor<i1>) -> tensor<i32>
  check.expect_eq_const %r, dense<2> : tensor<i32>
  return
}

func.func private @case_first() {
  %a = stablehlo.constant dense<0> : tensor<i32>
  %b = stablehlo.constant dense<1> : tensor<i32>
  %c = stablehlo.constant dense<2> : tensor<i32>
  %r = "stablehlo.case"(%a) ({
    stablehlo.return %b : tensor<i32>
  }, {
    stablehlo.return %c : tensor<i32>
  }) : (tensor<i32>) -> tensor<i32>
  check.expect_eq_const %r, dense<1> : tensor<i32>
  return
}

func.func private @case_negative() {
  %a = stablehlo.constant dense<-1> : tensor<i32>
  %b = stablehlo.constant dense<1> : tensor<i32>
  %c = stablehlo.constant dense<2> : tensor<i32>
  %r = "stablehlo.case"(%a) ({
    stablehlo.return %b : tensor<i32>
  }, {
    stablehlo.return %c : tensor<i32>
  }) : (tensor<i32>) -> tensor<i32>
  check.expect_eq_const %r, dense<2> : tensor<i32>
  return
}

func.func private @case_beyond() {
  %a = stablehlo.constant dense<7> : tensor<i32>
  %b = stablehlo.constant dense<1> : tensor<i32>
  %c = stablehlo.constant dense<2> : tensor<i32>
  %r = "stablehlo.case"(%a) ({
    stablehlo.return %b : tensor<i32>
  }, {
    stablehlo.return %c : tensor<i32>
  }) : (tensor<i32>) -> tensor<i32>
  check.expect_eq_const %r, dense<2> : tensor<i32>
  return
}

// An update in place must not reach a value that is still in use.
func.func private @while_keeps_old_values() {
  %a = stablehlo.constant dense<0> : tensor<i32>
  %b = stablehlo.constant dense<3> : tensor<i32>
  %c = stablehlo.constant dense<1> : tensor<i32>
  %d = stablehlo.constant dense<0> : tensor<3xi32>
  %r:3 = stablehlo.while(%i = %a, %new = %d, %old = %d) : tensor<i32>, tensor<3xi32>, tensor<3xi32>
  cond {
    %more = stablehlo.compare LT, %i, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = stablehlo.add %i, %c : tensor<i32>
    %one = stablehlo.reshape %next : (tensor<i32>) -> tensor<1xi32>
    %updated = stablehlo.dynamic_update_slice %new, %one, %i
        : (tensor<3xi32>, tensor<1xi32>, tensor<i32>) -> tensor<3xi32>
    stablehlo.return %next, %updated, %new : tensor<i32>, tensor<3xi32>, tensor<3xi32>
  }
  check.expect_eq_const %r#0, dense<3> : tensor<i32>
  check.expect_eq_const %r#1, dense<[1, 2, 3]> : tensor<3xi32>
  check.expect_eq_const %r#2, dense<[1, 2, 0]> : tensor<3xi32>
  return
}

func.func private @while_never_runs() {
  %a = stablehlo.constant dense<5> : tensor<i32>
  %b = stablehlo.constant dense<3> : tensor<i32>
  %c = stablehlo.constant dense<1> : tensor<i32>
  %d = stablehlo.constant dense<0> : tensor<3xi32>
  %r:3 = stablehlo.while(%i = %a, %new = %d, %old = %d) : tensor<i32>, tensor<3xi32>, tensor<3xi32>
  cond {
    %more = stablehlo.compare LT, %i, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = stablehlo.add %i, %c : tensor<i32>
    %one = stablehlo.reshape %next : (tensor<i32>) -> tensor<1xi32>
    %updated = stablehlo.dynamic_update_slice %new, %one, %i
        : (tensor<3xi32>, tensor<1xi32>, tensor<i32>) -> tensor<3xi32>
    stablehlo.return %next, %updated, %new : tensor<i32>, tensor<3xi32>, tensor<3xi32>
  }
  check.expect_eq_const %r#0, dense<5> : tensor<i32>
  check.expect_eq_const %r#1, dense<0> : tensor<3xi32>
  check.expect_eq_const %r#2, dense<0> : tensor<3xi32>
  return
}

func.func private @nested_tuples() {
  %a = stablehlo.constant dense<1> : tensor<i32>
  %b = stablehlo.constant dense<2> : tensor<i32>
  %token = stablehlo.create_token : !stablehlo.token
  %later = stablehlo.after_all %token : !stablehlo.token
  %inner = stablehlo.tuple %a, %later : tuple<tensor<i32>, !stablehlo.token>
  %outer = stablehlo.tuple %inner, %b : tuple<tuple<tensor<i32>, !stablehlo.token>, tensor<i32>>
  %r = stablehlo.get_tuple_element %outer[1]
      : (tuple<tuple<tensor<i32>, !stablehlo.token>, tensor<i32>>) -> tensor<i32>
  check.expect_eq_const %r, dense<2> : tensor<i32>
  return
}

func.func private @optimization_barrier() {
  %a = stablehlo.constant dense<1> : tensor<i32>
  %b = stablehlo.constant dense<2.0> : tensor<f32>
  %r:2 = "stablehlo.optimization_barrier"(%a, %b) : (tensor<i32>, tensor<f32>) -> (tensor<i32>, tensor<f32>)
  check.expect_eq_const %r#0, dense<1> : tensor<i32>
  check.expect_eq_const %r#1, dense<2.0> : tensor<f32>
  return
}

func.func private @composite() {
  %a = stablehlo.constant dense<4> : tensor<i32>
  %r = "stablehlo.composite"(%a) {name = "test.twice", decomposition = @twice}
      : (tensor<i32>) -> tensor<i32>
  check.expect_eq_const %r, dense<8> : tensor<i32>
  return
}

func.func private @copy() {
  %a = stablehlo.constant dense<4> : tensor<i32>
  %r = "mhlo.copy"(%a) : (tensor<i32>) -> tensor<i32>
  check.expect_eq_const %r, dense<4> : tensor<i32>
  return
}

func.func private @fusion() {
  %a = stablehlo.constant dense<4> : tensor<i32>
  %r = "mhlo.fusion"(%a) ({
  ^bb0(%x: tensor<i32>):
    %z = mhlo.negate %x : tensor<i32>
    mhlo.return %z : tensor<i32>
  })
      : (tensor<i32>) -> tensor<i32>
  check.expect_eq_const %r, dense<-4> : tensor<i32>
  return
}

func.func private @twice(%x: tensor<i32>) -> tensor<i32> {
  %0 = stablehlo.add %x, %x : tensor<i32>
  return %0 : tensor<i32>
}

func.func @main() {
  call @if_false() : () -> ()
  call @case_first() : () -> ()
  call @case_negative() : () -> ()
  call @case_beyond() : () -> ()
  call @while_keeps_old_values() : () -> ()
  call @while_never_runs() : () -> ()
  call @nested_tuples() : () -> ()
  call @optimization_barrier() : () -> ()
  call @composite() : () -> ()
  call @copy() : () -> ()
  call @fusion() : () -> ()
  return
}
