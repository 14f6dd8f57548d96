// The largest of each value and the three before it, in a series of any length.
//
// Try: pane-runner examples/rolling_max.mlir --input=10xf32=3,1,4,1,5,9,2,6,5,3

func.func @rolling_max(%series: tensor<?xf32>) -> tensor<?xf32> {
  %lowest = arith.constant 0xFF800000 : f32
  %largest = pane.reduce_window %series init %lowest window [4] padding [[3, 0]]
      : tensor<?xf32> -> tensor<?xf32> {
  ^bb0(%so_far: f32, %next: f32):
    %larger = arith.maximumf %so_far, %next : f32
    pane.yield %larger : f32
  }
  return %largest : tensor<?xf32>
}
