// Of two zeros this keeps a negative one that comes first, so it is not commutative.
// RUN: pane-differ %s --exact --run=cpu,guard --run=cuda-sim --run=rocm-sim

func.func @main() -> tensor<1xf32> {
  %lowest = arith.constant 0xFF800000 : f32
  %first = arith.constant 0 : index
  %zeros = arith.constant dense<0.0> : tensor<64xf32>
  %start = arith.constant dense<[-1.0, -0.0]> : tensor<2xf32>
  %x = pane.dynamic_update_slice %start into %zeros[%first]
      : tensor<2xf32> into tensor<64xf32>[index]
  %largest = pane.reduce_window %x init %lowest window [64] : tensor<64xf32> -> tensor<1xf32> {
  ^bb0(%a: f32, %b: f32):
    %tie = arith.cmpf oeq, %a, %b : f32
    %larger = arith.maximumf %a, %b : f32
    %kept = arith.minimumf %larger, %a : f32
    %next = arith.select %tie, %kept, %larger : f32
    pane.yield %next : f32
  }
  return %largest : tensor<1xf32>
}
