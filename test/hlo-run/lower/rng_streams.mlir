// Each execution of an `rng` draws new numbers, and both engines draw the same ones.
// RUN: hlo-run %s > %t.jit && hlo-run --engine interpreter %s | diff - %t.jit
// RUN: sort -u %t.jit | count 3

func.func private @draw() -> tensor<4xi32> {
  %low = stablehlo.constant dense<-1000> : tensor<i32>
  %high = stablehlo.constant dense<1000> : tensor<i32>
  %shape = stablehlo.constant dense<4> : tensor<1xi64>
  %r = stablehlo.rng %low, %high, %shape, distribution = UNIFORM : (tensor<i32>, tensor<i32>, tensor<1xi64>) -> tensor<4xi32>
  return %r : tensor<4xi32>
}

func.func @main() -> (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) {
  %one = stablehlo.constant dense<1> : tensor<i32>
  %four = stablehlo.constant dense<4> : tensor<i32>
  %first = call @draw() : () -> tensor<4xi32>
  %loop:3 = stablehlo.while(%i = %one, %old = %first, %new = %first) : tensor<i32>, tensor<4xi32>, tensor<4xi32> cond {
    %more = stablehlo.compare LT, %i, %four : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = stablehlo.add %i, %one : tensor<i32>
    %drawn = func.call @draw() : () -> tensor<4xi32>
    stablehlo.return %next, %new, %drawn : tensor<i32>, tensor<4xi32>, tensor<4xi32>
  }
  %last = call @draw() : () -> tensor<4xi32>
  return %loop#1, %loop#2, %last : tensor<4xi32>, tensor<4xi32>, tensor<4xi32>
}
