// A program with a tile, a fold, a loop, an update and a narrow float.
func.func @main(%x: tensor<40x64xbf16>, %i: i32) -> tensor<32x56xf32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %wide = pane.convert %x : tensor<40x64xbf16> -> tensor<40x64xf32>
  %box = pane.reduce_window %wide init %zero window [9, 9] : tensor<40x64xf32> -> tensor<32x56xf32> {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    pane.yield %sum : f32
  }
  %scan = pane.reduce_window %box init %zero window [1, 56] padding [[0, 0], [55, 0]]
      : tensor<32x56xf32> -> tensor<32x56xf32> {
  ^bb0(%a: f32, %b: f32):
    %larger = arith.maximumf %a, %b : f32
    pane.yield %larger : f32
  }
  %y = scf.for %step = %c0 to %c3 step %c1 iter_args(%all = %scan) -> tensor<32x56xf32> {
    %row = pane.dynamic_slice %all[%i, %i] sizes [1, 56] : tensor<32x56xf32>[i32, i32] -> tensor<1x56xf32>
    %new = pane.dynamic_update_slice %row into %all[%step, %c0]
        : tensor<1x56xf32> into tensor<32x56xf32>[index, index]
    scf.yield %new : tensor<32x56xf32>
  }
  return %y : tensor<32x56xf32>
}
