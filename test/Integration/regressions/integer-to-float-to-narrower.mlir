// Upstream joins an integer's conversion with the truncation after it. On a GPU that dropped a
// rounding, or made a conversion that no back end has. These integers round twice, to a tie.
// RUN: pane-differ %s --exact --run=cpu --run=cuda-sim --run=cuda-sim,chip=sm_90 --run=rocm-sim \
// RUN:   --input=1xi64=1152921573326323713 --input=1xi8=77 --input=64xi64=1157425104234217473

func.func @main(%x: tensor<1xi64>, %y: tensor<1xi8>, %z: tensor<64xi64>) -> (tensor<1xf32>, tensor<1xbf16>, tensor<1xbf16>, tensor<1xf8E5M2>, tensor<64xbf16>) {
  %f64 = arith.sitofp %x : tensor<1xi64> to tensor<1xf64>
  %0 = arith.truncf %f64 : tensor<1xf64> to tensor<1xf32>
  %f32 = arith.uitofp %x : tensor<1xi64> to tensor<1xf32>
  %1 = arith.truncf %f32 : tensor<1xf32> to tensor<1xbf16>
  %exact = pane.convert %y : tensor<1xi8> -> tensor<1xf32>
  %2 = arith.truncf %exact : tensor<1xf32> to tensor<1xbf16>
  %3 = arith.truncf %exact : tensor<1xf32> to tensor<1xf8E5M2>
  %w = arith.sitofp %z : tensor<64xi64> to tensor<64xf32>
  %4 = arith.truncf %w : tensor<64xf32> to tensor<64xbf16>
  return %0, %1, %2, %3, %4 : tensor<1xf32>, tensor<1xbf16>, tensor<1xbf16>, tensor<1xf8E5M2>, tensor<64xbf16>
}
