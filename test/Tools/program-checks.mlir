// A program's own checks end the run with exit code 1 on every target.

// RUN: for target in interpreter cpu cuda-sim rocm-sim; do \
// RUN:   run="pane-runner %s --verify-each --target=$target"; \
// RUN:   $run --input=3xi32=1,2,3 | FileCheck %s --check-prefix=PASS && \
// RUN:   expect-exit 1 $run --input=3xi32=1,7,3 2>&1 | FileCheck %s && \
// RUN:   $run --entry=asserts --input=i1=1 && \
// RUN:   expect-exit 1 $run --entry=asserts --input=i1=0 2>&1 | FileCheck %s --check-prefix=ASSERT \
// RUN:   || exit 1; done

// PASS: result 0: 3xi32=1 2 3
// PASS-NOT: result
func.func @main(%x: tensor<3xi32>) -> tensor<3xi32> {
  %wanted = stablehlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  // CHECK: program-checks.mlir:[[@LINE+1]]:3: error: check.expect_eq failed: 1 of 3 elements differ; the first, at [1], is 7 but should be 2; the largest error is 5
  stablehlo.custom_call @check.expect_eq(%x, %wanted) {has_side_effect = true} : (tensor<3xi32>, tensor<3xi32>) -> ()
  return %x : tensor<3xi32>
}

// ASSERT: error: {{.*}}the flag is off
func.func @asserts(%flag: i1) {
  cf.assert %flag, "the flag is off"
  return
}
