// Lowerings that neither the corpus nor the generator reaches.
// RUN: pane-differ %s --verify-each --exact --input=5xi32=3,-1,4,1,-5 --input=1x3xi32=7,8,9 \
// RUN:   --input=4xf32=-1e30,-3.5,nan,1e30 --input=i32=6 \
// RUN:   --run=cpu,guard --run=cuda-sim --run=rocm-sim

!narrow = tensor<4x!quant.uniform<i32<-2147483647:2147483647>:f32, 0.5:3>>

func.func @main(%x: tensor<5xi32>, %row: tensor<1x3xi32>, %reals: tensor<4xf32>, %n: i32)
    -> (tensor<3xi32>, tensor<3x3xi32>, tensor<i32>, !narrow, tensor<2xcomplex<f32>>) {
  // An input that is mostly holes.
  %sparse = pane.reduce_window %x init %n window [201] strides [100] base_dilations [100]
      : tensor<5xi32> -> tensor<3xi32> {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    pane.yield %sum : i32
  }

  // A sequential scan along an axis of one element.
  %scan = pane.reduce_window %row init %n window [3, 1] padding [[3, 1], [0, 0]]
      : tensor<1x3xi32> -> tensor<3x3xi32> {
  ^bb0(%a: i32, %b: i32):
    %difference = arith.subi %a, %b : i32
    pane.yield %difference : i32
  }

  // A window of rank 0.
  %scalar = tensor.from_elements %n : tensor<i32>
  %square = pane.reduce_window %scalar init %n window [] : tensor<i32> -> tensor<i32> {
  ^bb0(%a: i32, %b: i32):
    %product = arith.muli %a, %b : i32
    pane.yield %product : i32
  }

  // A lowest stored value that f32 cannot hold.
  %quantized = pane.convert %reals : tensor<4xf32> -> !narrow

  // A complex read from a tensor without elements.
  %none = tensor.empty() : tensor<0xcomplex<f32>>
  %zeros = tensor.generate {
  ^bb0(%i: index):
    %zero = tensor.extract %none[%i] : tensor<0xcomplex<f32>>
    tensor.yield %zero : complex<f32>
  } : tensor<2xcomplex<f32>>
  return %sparse, %scan, %square, %quantized, %zeros
      : tensor<3xi32>, tensor<3x3xi32>, tensor<i32>, !narrow, tensor<2xcomplex<f32>>
}
