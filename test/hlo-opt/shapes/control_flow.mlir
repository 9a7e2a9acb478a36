// RUN: hlo-opt %s --stablehlo-refine-shapes | FileCheck %s

// The first value keeps its shape. The second doubles its rows, so only its columns are known.
// CHECK-LABEL: func.func @loop({{.*}}) -> (tensor<2x3xf32>, tensor<?x3xf32>)
func.func @loop(%x: tensor<2x3xf32>, %go: tensor<i1>) -> (tensor<?x?xf32>, tensor<?x?xf32>) {
  %open = stablehlo.convert %x : (tensor<2x3xf32>) -> tensor<?x?xf32>
  %0:2 = stablehlo.while(%a = %open, %b = %open) : tensor<?x?xf32>, tensor<?x?xf32>
  cond {
    stablehlo.return %go : tensor<i1>
  } do {
    %same = stablehlo.negate %a : tensor<?x?xf32>
    %grown = stablehlo.concatenate %b, %b, dim = 0 : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
    stablehlo.return %same, %grown : tensor<?x?xf32>, tensor<?x?xf32>
  }
  return %0#0, %0#1 : tensor<?x?xf32>, tensor<?x?xf32>
}

// CHECK-LABEL: func.func @branches({{.*}}) -> (tensor<2xf32>, tensor<?xf32>)
func.func @branches(%x: tensor<2xf32>, %y: tensor<5xf32>, %pred: tensor<i1>) -> (tensor<?xf32>, tensor<?xf32>) {
  %a = stablehlo.convert %x : (tensor<2xf32>) -> tensor<?xf32>
  %b = stablehlo.convert %y : (tensor<5xf32>) -> tensor<?xf32>
  %0:2 = "stablehlo.if"(%pred) ({
    stablehlo.return %a, %a : tensor<?xf32>, tensor<?xf32>
  }, {
    stablehlo.return %a, %b : tensor<?xf32>, tensor<?xf32>
  }) : (tensor<i1>) -> (tensor<?xf32>, tensor<?xf32>)
  return %0#0, %0#1 : tensor<?xf32>, tensor<?xf32>
}

// The branch that is not taken would add tensors of different shapes.
// CHECK-LABEL: func.func @constant_choice({{.*}}) -> tensor<5xf32>
// CHECK-NEXT: return %arg1
func.func @constant_choice(%x: tensor<2xf32>, %y: tensor<5xf32>) -> tensor<?xf32> {
  %a = stablehlo.convert %x : (tensor<2xf32>) -> tensor<?xf32>
  %b = stablehlo.convert %y : (tensor<5xf32>) -> tensor<?xf32>
  %index = stablehlo.get_dimension_size %a, dim = 0 : (tensor<?xf32>) -> tensor<i32>
  %0 = "stablehlo.case"(%index) ({
    %sum = stablehlo.add %a, %b : tensor<?xf32>
    stablehlo.return %sum : tensor<?xf32>
  }, {
    stablehlo.return %b : tensor<?xf32>
  }) : (tensor<i32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
