// Upstream's passes and flags work, with one dash or two.
// RUN: hlo-opt %s --canonicalize | FileCheck %s
// RUN: hlo-opt -emit-bytecode < %s | hlo-opt - -pass-pipeline='builtin.module(canonicalize)' | FileCheck %s
// CHECK: arith.constant 6 : i32

// The output file is replaced only on success.
// RUN: hlo-opt %s --canonicalize -o %t && FileCheck %s < %t
// RUN: echo 'nonsense' | %exits 1 hlo-opt -o %t 2>&1 | FileCheck %s --check-prefix=SYNTAX
// RUN: FileCheck %s < %t
// SYNTAX: <stdin>:1:1: error:

// RUN: %exits 2 hlo-opt %s --no-such-flag
// RUN: %exits 2 hlo-opt %s --pass-pipeline='builtin.module(no-such-pass)'
// RUN: %exits 2 hlo-opt %s --canonicalize=no-such-option=1
// RUN: %exits 1 hlo-opt %t.absent 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: .absent: error: cannot read the file

func.func @main() -> i32 {
  %0 = arith.constant 3 : i32
  %1 = arith.addi %0, %0 : i32
  return %1 : i32
}
