// Each fault ends the whole run, names the op and the process, and writes nothing.
// RUN: rm -rf %t
// DEFINE: %{fail} = %grid 2 %s --peer-timeout 2 --output-dir %t
// RUN: %exits 1 %{fail} --entry mismatched 2>&1 | FileCheck %s --check-prefix MISMATCHED
// RUN: %exits 1 %{fail} --entry abandoned 2>&1 | FileCheck %s --check-prefix ABANDONED
// RUN: %exits 1 %{fail} --entry abandoned --engine interpreter 2>&1 | FileCheck %s --check-prefix ABANDONED
// RUN: %exits 1 %{fail} --entry unsent --replicas 2 2>&1 | FileCheck %s --check-prefix UNSENT
// RUN: %exits 1 %{fail} --entry unreceived --replicas 2 2>&1 | FileCheck %s --check-prefix UNRECEIVED
// RUN: %exits 3 %{fail} --entry failing 2>&1 | FileCheck %s --check-prefix FAILING
// RUN: %exits 1 hlo-run %s --entry gather --input 'dense<1> : tensor<1xi32>' 2>&1 | FileCheck %s --check-prefix FEW
// RUN: %exits 1 hlo-run %s --entry gather --input 'dense<1> : tensor<1xi32>' --replicas 3 2>&1 \
// RUN:     | FileCheck %s --check-prefix MANY
// RUN: test ! -e %t

func.func @gather(%x: tensor<1xi32>) {
  // FEW: faults.mlir:[[#@LINE+2]]:{{.*}} names replica 1, but the program runs as 1 replica of 1 partition
  // MANY: faults.mlir:[[#@LINE+1]]:{{.*}} has no group for replica 2, but the program runs as 3 replicas of 1 partition
  %0 = "stablehlo.all_gather"(%x) {all_gather_dim = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}
      : (tensor<1xi32>) -> tensor<2xi32>
  return
}

func.func @broadcast(%x: tensor<1xi32>) {
  %0 = "stablehlo.collective_broadcast"(%x) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}
      : (tensor<1xi32>) -> tensor<1xi32>
  return
}

func.func @idle(%x: tensor<1xi32>) {
  return
}

func.func @wrong(%x: tensor<1xi32>) {
  // FAILING: faults.mlir:[[#@LINE+1]]:{{.*}} process 1: check failed
  check.expect_eq_const %x, dense<2> : tensor<1xi32>
  return
}

// MISMATCHED: error: process {{[01]}}: {{.*}}runs {{all_gather.*collective_broadcast|collective_broadcast.*all_gather}}
func.func @mismatched() {
  %x = stablehlo.constant dense<1> : tensor<1xi32>
  "interpreter.run_parallel"(%x, %x) {programs = [[@gather], [@broadcast]]} : (tensor<1xi32>, tensor<1xi32>) -> ()
  return
}

// ABANDONED: error: process 0: {{.*}}all_gather{{.*}} among processes [0, 1], {{.*}}{{has finished|the end of the program}}
func.func @abandoned() {
  %x = stablehlo.constant dense<1> : tensor<1xi32>
  "interpreter.run_parallel"(%x, %x) {programs = [[@gather], [@idle]]} : (tensor<1xi32>, tensor<1xi32>) -> ()
  return
}

func.func @failing() {
  %x = stablehlo.constant dense<1> : tensor<1xi32>
  "interpreter.run_parallel"(%x, %x) {programs = [[@gather], [@wrong]]} : (tensor<1xi32>, tensor<1xi32>) -> ()
  return
}

func.func @unsent(%token: !stablehlo.token) -> tensor<i32> {
  // UNSENT: faults.mlir:[[#@LINE+1]]:{{.*}} process 0: {{.*}} for process 1 in recv on channel 4
  %0:2 = "stablehlo.recv"(%token) {channel_handle = #stablehlo.channel_handle<handle = 4, type = 1>,
      source_target_pairs = dense<[[1, 0]]> : tensor<1x2xi64>} : (!stablehlo.token) -> (tensor<i32>, !stablehlo.token)
  return %0#0 : tensor<i32>
}

// UNRECEIVED: process 1: its send on channel 4 was never received by process 0
func.func @unreceived(%token: !stablehlo.token) {
  %x = stablehlo.constant dense<1> : tensor<i32>
  %0 = "stablehlo.send"(%x, %token) {channel_handle = #stablehlo.channel_handle<handle = 4, type = 1>,
      source_target_pairs = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<i32>, !stablehlo.token) -> !stablehlo.token
  return
}
