// RUN: hlo-opt %s | hlo-opt | FileCheck %s

// CHECK: stablehlo.custom_call @""() : () -> ()
func.func @main() {
  "stablehlo.custom_call"() {call_target_name = ""} : () -> ()
  return
}
