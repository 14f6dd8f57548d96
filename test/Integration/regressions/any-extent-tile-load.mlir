// With `?`, a tile on a GPU must not load past the end of its input.
// RUN: pane-differ %s --exact --keep-dynamic --run=rocm-sim,order=0 \
// RUN:   --input=1x5xf32=-4.203895392974451e-45,-2.802596928649634e-45,-1.401298464324817e-45,-1.401298464324817e-45,-1.401298464324817e-45 \
// RUN:   --input=f32=0.0

func.func @main(%v0: tensor<?x?xf32>, %v1: f32) -> (tensor<?x?xf32>) {
  %v2 = pane.reduce_window %v0 init %v1 window [2, 2] padding [[0, 1], [0, 0]]
      : tensor<?x?xf32> -> tensor<?x?xf32> {
  ^bb0(%v3: f32, %v4: f32):
    %v5 = arith.cmpf ogt, %v3, %v4 : f32
    %v6 = "arith.select"(%v5, %v3, %v4) : (i1, f32, f32) -> (f32)
    pane.yield %v6 : f32
  }
  return %v2 : tensor<?x?xf32>
}
