// A comparison with zero and a choice are no minimum or maximum, which would order the two zeros.
// RUN: pane-differ %s --exact --input=8xf32=0,-0,0,-0,1,-1,nan,-0 --input=f64=-0 \
// RUN:   --run=cpu --run=cuda-sim --run=cuda-sim,chip=sm_90 --run=rocm-sim
// No simulator runs AMD's machine code.
// RUN: pane-compile %s --chip=gfx942 --emit=asm | FileCheck %s --implicit-check-not='v_{{min|max}}_f'
// CHECK: v_cndmask

func.func @main(%x: tensor<8xf32>, %y: f64) -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, f64) {
  %zeros = arith.constant dense<0.0> : tensor<8xf32>
  %minus_zeros = arith.constant dense<-0.0> : tensor<8xf32>
  %is_below = arith.cmpf olt, %x, %zeros : tensor<8xf32>
  %low = arith.select %is_below, %x, %zeros : tensor<8xi1>, tensor<8xf32>
  %is_above = arith.cmpf ogt, %x, %minus_zeros : tensor<8xf32>
  %high = arith.select %is_above, %x, %minus_zeros : tensor<8xi1>, tensor<8xf32>
  %may_be_below = arith.cmpf ult, %x, %zeros : tensor<8xf32>
  %kept = arith.select %may_be_below, %zeros, %x : tensor<8xi1>, tensor<8xf32>
  %zero = arith.constant 0.0 : f64
  %is_negative = arith.cmpf olt, %y, %zero : f64
  %wide = arith.select %is_negative, %y, %zero : f64
  return %low, %high, %kept, %wide : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, f64
}
