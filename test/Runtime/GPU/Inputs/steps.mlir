// Launches in a loop, with a constant and temporaries. The result is 8.
func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %lowest = arith.constant 0xFF800000 : f32
  %first = arith.constant dense<[1.0, 8.0, 2.0, 7.0, 3.0, 6.0, 4.0, 5.0]> : tensor<8xf32>
  %last = scf.for %step = %c0 to %c3 step %c1 iter_args(%row = %first) -> tensor<8xf32> {
    %next = pane.reduce_window %row init %lowest window [2] padding [[0, 1]]
        : tensor<8xf32> -> tensor<8xf32> {
    ^bb0(%so_far: f32, %element: f32):
      %larger = arith.maximumf %so_far, %element : f32
      pane.yield %larger : f32
    }
    scf.yield %next : tensor<8xf32>
  }
  %result = tensor.extract %last[%c0] : tensor<8xf32>
  return %result : f32
}
