// Rounds one token's keys to bf16 and writes them into a cache of 4 heads and 256 positions.
// The cache is donated, so the update is in place and costs as much as the token.
//
// Try: pane-runner examples/kv_cache.mlir --input=4x256x64xbf16=0 --input=4x1x64xf32=1.5 \
//          --input=i32=0 --benchmark

func.func @append(%cache: tensor<4x256x64xbf16> {tf.aliasing_output = 0 : i32},
                  %token: tensor<4x1x64xf32>, %position: i32) -> tensor<4x256x64xbf16> {
  %zero = arith.constant 0 : i32
  %rounded = pane.convert %token : tensor<4x1x64xf32> -> tensor<4x1x64xbf16>
  %updated = pane.dynamic_update_slice %rounded into %cache[%zero, %position, %zero]
      : tensor<4x1x64xbf16> into tensor<4x256x64xbf16>[i32, i32, i32]
  return %updated : tensor<4x256x64xbf16>
}
