// The largest of some numbers. The stock mlir-runner can call it, as it has no arguments.
func.func @main() -> f32 {
  %lowest = arith.constant 0xFF800000 : f32
  %first = arith.constant 0 : index
  %two = arith.constant 2 : i32
  // 2 to 9. A constant would be reduced while compiling, and leave no kernel to run.
  %numbers = tensor.generate {
  ^bb0(%position: index):
    %count = arith.index_cast %position : index to i32
    %whole = arith.addi %count, %two : i32
    %number = arith.sitofp %whole : i32 to f32
    tensor.yield %number : f32
  } : tensor<8xf32>
  %maxima = pane.reduce_window %numbers init %lowest window [8] : tensor<8xf32> -> tensor<1xf32> {
  ^bb0(%so_far: f32, %next: f32):
    %larger = arith.maximumf %so_far, %next : f32
    pane.yield %larger : f32
  }
  %largest = tensor.extract %maxima[%first] : tensor<1xf32>
  return %largest : f32
}
