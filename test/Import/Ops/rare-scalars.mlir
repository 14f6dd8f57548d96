// Scalar ops that no StableHLO op becomes, on narrow floats and complex numbers.

// RUN: %each_target pane-runner %s --verify-each --input=6xf16=nan,-inf,6e-5,6.2e-5,3,0 \
// RUN:   --input=3xbf16=1.0625,1.0078125,3 --input='2xcomplex<f32>=(1,2)(nan,0)' --input=2xi8=-128,3

!halves = tensor<6xf16>
!flags = tensor<6xi1>
!pair = tensor<2xcomplex<f32>>
!scaled = tensor<2x!quant.uniform<i8:f32, 0.5:1>>

func.func @main(%x: !halves, %y: tensor<3xbf16>, %z: !pair, %stored: tensor<2xi8>) {
  // The least normal f16 is 6.1e-5, though f32 holds smaller ones as normal numbers.
  %normal = math.isnormal %x : !halves
  check.expect_eq_const %normal, dense<[false, false, false, true, true, false]> : !flags
  %nan = math.isnan %x : !halves
  check.expect_eq_const %nan, dense<[true, false, false, false, false, false]> : !flags

  %one = arith.constant dense<1.0> : !halves
  %two = arith.constant dense<2.0> : !halves
  %least = arith.minnumf %x, %one : !halves
  check.expect_eq_const %least, dense<[1.0, 0xFC00, 6.0e-5, 6.2e-5, 1.0, 0.0]> : !halves
  %clamped = math.clampf %x to [%one, %two] : !halves
  check.expect_eq_const %clamped, dense<[0x7E00, 1.0, 1.0, 1.0, 2.0, 1.0]> : !halves

  // 1.0625^2 lies halfway between two bf16 values, so the tiny addend decides. Two roundings would
  // lose it. The second square is not rounded before the difference.
  %addend = arith.constant dense<[1.0e-12, -1.015625, 1.0]> : tensor<3xbf16>
  %fused = math.fma %y, %y, %addend : tensor<3xbf16>
  check.expect_eq_const %fused, dense<[1.1328125, 6.103515625e-5, 10.0]> : tensor<3xbf16>

  %no = tensor.empty() : tensor<2xi1>
  %equal, %unequal = linalg.generic
      {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
       iterator_types = ["parallel"]}
      ins(%z : !pair) outs(%no, %no : tensor<2xi1>, tensor<2xi1>) {
  ^bb0(%value: complex<f32>, %first: i1, %second: i1):
    %same = complex.eq %value, %value : complex<f32>
    %other = complex.neq %value, %value : complex<f32>
    linalg.yield %same, %other : i1, i1
  } -> (tensor<2xi1>, tensor<2xi1>)
  check.expect_eq_const %equal, dense<[true, false]> : tensor<2xi1>
  check.expect_eq_const %unequal, dense<[false, true]> : tensor<2xi1>

  %quantized = quant.scast %stored : tensor<2xi8> to !scaled
  %real = quant.dcast %quantized : !scaled to tensor<2xf32>
  check.expect_eq_const %real, dense<[-64.5, 1.0]> : tensor<2xf32>
  %twice = arith.addf %real, %real : tensor<2xf32>
  %again = quant.qcast %twice : tensor<2xf32> to !scaled
  %bytes = quant.scast %again : !scaled to tensor<2xi8>
  check.expect_eq_const %bytes, dense<[-128, 5]> : tensor<2xi8>

  %built = stablehlo.complex %real, %twice : !pair
  check.expect_eq_const %built, dense<[(-64.5, -129.0), (1.0, 2.0)]> : !pair
  %coarse = stablehlo.reduce_precision %real, format = e5m2 : tensor<2xf32>
  check.expect_eq_const %coarse, dense<[-64.0, 1.0]> : tensor<2xf32>
  return
}
