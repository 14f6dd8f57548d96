// --json prints one object. Checks and outputs see the first call, before --benchmark passes the
// donated buffer on.

// RUN: pane-runner %s --target=cpu --input=64xi32=1 --expected-output=64xi32=2 --compare \
// RUN:   --benchmark --json --output=@%t.npy | %python -m json.tool | FileCheck %s
// RUN: pane-runner %s --target=interpreter --input=@%t.npy --expected-output=64xi32=4
// CHECK:      {
// CHECK-NEXT:   "compile_ms": {{[0-9.]+}},
// CHECK-NEXT:   "median_ms": {{[0-9.e-]+}}
// CHECK-NEXT: }

// RUN: pane-runner %s --target=cuda-sim --random-inputs --stats --json | %python -m json.tool \
// RUN:   | FileCheck %s --check-prefix=STATS
// STATS:      "launches": 1,
// STATS-NEXT: "global_load_bytes": 256,
// STATS-NEXT: "global_store_bytes": 256,

func.func @main(%x: tensor<64xi32> {tf.aliasing_output = 0 : i32}) -> tensor<64xi32> {
  %y = stablehlo.add %x, %x : tensor<64xi32>
  return %y : tensor<64xi32>
}
