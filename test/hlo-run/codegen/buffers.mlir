// Memory is shared only where nothing can tell.
// RUN: hlo-run %s --no-fold --entry shift --input 'dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]> : tensor<10xi32>' | FileCheck %s --check-prefix SHIFT
// RUN: hlo-run %s --no-fold --entry fibonacci --input 'dense<10> : tensor<i32>' | FileCheck %s --check-prefix FIBONACCI
// RUN: hlo-run %s --entry in_place --input 'dense<100> : tensor<i32>' --print type --profile 2>&1 | FileCheck %s --check-prefix IN-PLACE
// RUN: hlo-run %s --entry first_nan --input 'dense<[1.0, 9.0, 2.0, 9.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0x7FC00000, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0x7FC00000, 3.0, 0.0]> : tensor<19xf32>' | FileCheck %s --check-prefix NAN
// RUN: hlo-run %s --no-fold --entry twice --input 'dense<1> : tensor<i32>' --input 'dense<3> : tensor<9xi32>' | FileCheck %s --check-prefix TWICE

// Two results that are one tensor in the first branch are still two in the next.
// TWICE: dense<[6, 6, 6, 6, 6, 6, 6, 6, 6]>
// TWICE: dense<[9, 9, 9, 9, 9, 9, 9, 9, 9]>
func.func @twice(%which: tensor<i32>, %x: tensor<9xi32>) -> (tensor<9xi32>, tensor<9xi32>) {
  %both:2 = "stablehlo.case"(%which) ({
    %negated = stablehlo.negate %x : tensor<9xi32>
    stablehlo.return %negated, %negated : tensor<9xi32>, tensor<9xi32>
  }, {
    %sum = stablehlo.add %x, %x : tensor<9xi32>
    %square = stablehlo.multiply %x, %x : tensor<9xi32>
    stablehlo.return %sum, %square : tensor<9xi32>, tensor<9xi32>
  }) : (tensor<i32>) -> (tensor<9xi32>, tensor<9xi32>)
  return %both#0, %both#1 : tensor<9xi32>, tensor<9xi32>
}

// An update that reads other elements of its own target sees their old values.
// SHIFT: dense<[0, 0, -1, -2, -3, -4, -5, -6, -7, -8]>
func.func @shift(%x: tensor<10xi32>) -> tensor<10xi32> {
  %one = stablehlo.constant dense<1> : tensor<i32>
  %own = stablehlo.negate %x : tensor<10xi32>
  %front = stablehlo.slice %own [0:9] : (tensor<10xi32>) -> tensor<9xi32>
  %shifted = stablehlo.dynamic_update_slice %own, %front, %one : (tensor<10xi32>, tensor<9xi32>, tensor<i32>) -> tensor<10xi32>
  return %shifted : tensor<10xi32>
}

// The values of a loop change places all at once.
// FIBONACCI: dense<[55, 55, 55, 55, 55, 55, 55, 55, 55]>
// FIBONACCI: dense<[89, 89, 89, 89, 89, 89, 89, 89, 89]>
func.func @fibonacci(%end: tensor<i32>) -> (tensor<9xi32>, tensor<9xi32>) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %zeros = stablehlo.constant dense<0> : tensor<9xi32>
  %ones = stablehlo.constant dense<1> : tensor<9xi32>
  %last:3 = stablehlo.while(%i = %zero, %a = %zeros, %b = %ones) : tensor<i32>, tensor<9xi32>, tensor<9xi32> cond {
    %more = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = stablehlo.add %i, %one : tensor<i32>
    %sum = stablehlo.add %a, %b : tensor<9xi32>
    stablehlo.return %next, %b, %sum : tensor<i32>, tensor<9xi32>, tensor<9xi32>
  }
  return %last#1, %last#2 : tensor<9xi32>, tensor<9xi32>
}

// The state is filled once, and never copied inside the loop.
// IN-PLACE-NOT: {{ 100 .*(copy|fill)}}
// IN-PLACE: {{ 1 .*}}fill
// IN-PLACE-NOT: copy
func.func @in_place(%end: tensor<i32>) -> tensor<100000xi32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %zeros = stablehlo.constant dense<0> : tensor<100000xi32>
  %last:2 = stablehlo.while(%i = %zero, %all = %zeros) : tensor<i32>, tensor<100000xi32> cond {
    %more = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = stablehlo.add %i, %one : tensor<i32>
    %entry = stablehlo.reshape %next : (tensor<i32>) -> tensor<1xi32>
    %updated = stablehlo.dynamic_update_slice %all, %entry, %i : (tensor<100000xi32>, tensor<1xi32>, tensor<i32>) -> tensor<100000xi32>
    stablehlo.return %next, %updated : tensor<i32>, tensor<100000xi32>
  }
  return %last#1 : tensor<100000xi32>
}

// An arg-max in vectors finds the first NaN, though a later one is in an earlier lane.
// NAN: dense<9> : tensor<i32>
func.func @first_nan(%x: tensor<19xf32>) -> tensor<i32> {
  %least = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %positions = stablehlo.iota dim = 0 : tensor<19xi32>
  %best:2 = stablehlo.reduce(%x init: %least), (%positions init: %zero) across dimensions = [0] : (tensor<19xf32>, tensor<19xi32>, tensor<f32>, tensor<i32>) -> (tensor<f32>, tensor<i32>)
   reducer(%a: tensor<f32>, %b: tensor<f32>) (%i: tensor<i32>, %j: tensor<i32>) {
    %above = stablehlo.compare GT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %nan = stablehlo.compare NE, %a, %a : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %keeps = stablehlo.or %above, %nan : tensor<i1>
    %tied = stablehlo.compare EQ, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %earlier = stablehlo.compare LT, %i, %j : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %first = stablehlo.and %tied, %earlier : tensor<i1>
    %stays = stablehlo.or %keeps, %first : tensor<i1>
    %value = stablehlo.select %keeps, %a, %b : tensor<i1>, tensor<f32>
    %position = stablehlo.select %stays, %i, %j : tensor<i1>, tensor<i32>
    stablehlo.return %value, %position : tensor<f32>, tensor<i32>
  }
  return %best#1 : tensor<i32>
}
