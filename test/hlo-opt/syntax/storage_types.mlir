// RUN: hlo-opt %s | hlo-opt | FileCheck %s

// Unsigned storage prints as today's frameworks print it. Strings are left alone.

// CHECK: @f(tensor<!quant.uniform<ui8:f32, 2.000000e+00>>, tensor<!quant.uniform<i8:f32, 2.000000e+00>>)
// CHECK-SAME: note = "!quant.uniform<u8:f32, 2.0>"
// CHECK-SAME: wide = !quant.uniform<ui16:f32, 2.000000e+00>
func.func private @f(tensor<!quant.uniform<u8:f32, 2.0>>, tensor<!quant.uniform<i8:f32, 2.0>>)
    attributes {note = "!quant.uniform<u8:f32, 2.0>", wide = !quant.uniform<ui16:f32, 2.0>}
