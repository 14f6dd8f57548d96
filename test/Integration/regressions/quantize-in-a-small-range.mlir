// f8E3M4 holds neither the 16 that APFloat adds to round a number, nor 15.5 once it is rounded.
// DEFINE: %{check} = --input=4xf8E3M4=-3.25,0.25,0.75,7.75 --expected-output=4xi8=-6,0,2,16 \
// DEFINE:   --expected-output=4xi32=-6,0,2,16 --expected-output=1xi8=-6
// RUN: pane-runner %s --target=interpreter %{check}
// RUN: pane-runner %s --target=cpu %{check}
// RUN: pane-runner %s --target=cuda-sim %{check}
// RUN: pane-runner %s --target=rocm-sim %{check}
// RUN: pane-opt %s --canonicalize -o %t.mlir
// RUN: pane-runner %t.mlir %{check}

!byte = !quant.uniform<i8:f8E3M4, 0.5>
!word = !quant.uniform<i32:f8E3M4, 0.5>

func.func @main(%x: tensor<4xf8E3M4>) -> (tensor<4x!byte>, tensor<4x!word>, tensor<1x!byte>) {
  %bytes = pane.convert %x : tensor<4xf8E3M4> -> tensor<4x!byte>
  %words = pane.convert %x : tensor<4xf8E3M4> -> tensor<4x!word>
  %known = arith.constant dense<-3.25> : tensor<1xf8E3M4>
  %folded = pane.convert %known : tensor<1xf8E3M4> -> tensor<1x!byte>
  return %bytes, %words, %folded : tensor<4x!byte>, tensor<4x!word>, tensor<1x!byte>
}
