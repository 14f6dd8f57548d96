// The interpreter stops at the op that goes wrong, and says where that is.
// DEFINE: %{run} = pane-runner %s --target=interpreter
// RUN: expect-exit 1 %{run} --entry=assert --input=i1=0 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: expect-exit 2 %{run} --entry=step --input=i32=0 2>&1 | FileCheck %s --check-prefix=STEP

func.func @assert(%holds: i1) {
  // ASSERT: errors.mlir:[[@LINE+1]]:{{.*}} the premise is false
  cf.assert %holds, "the premise is false"
  return
}

func.func @step(%step: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %end = arith.constant 9 : i32
  // STEP: errors.mlir:[[@LINE+1]]:{{.*}} loop step 0 is not positive
  %0 = scf.for %i = %zero to %end step %step iter_args(%sum = %zero) -> i32 : i32 {
    %next = arith.addi %sum, %i : i32
    scf.yield %next : i32
  }
  return %0 : i32
}
