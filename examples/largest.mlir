// The largest of some numbers. The stock mlir-runner can call it, as it has no arguments.
func.func @main() -> f32 {
  %lowest = arith.constant 0xFF800000 : f32
  %first = arith.constant 0 : index
  %numbers = arith.constant dense<[3.0, 1.0, 4.0, 1.0, 5.0, 9.0, 2.0, 6.0]> : tensor<8xf32>
  %maxima = pane.reduce_window %numbers init %lowest window [8] : tensor<8xf32> -> tensor<1xf32> {
  ^bb0(%so_far: f32, %next: f32):
    %larger = arith.maximumf %so_far, %next : f32
    pane.yield %larger : f32
  }
  %largest = tensor.extract %maxima[%first] : tensor<1xf32>
  return %largest : f32
}
