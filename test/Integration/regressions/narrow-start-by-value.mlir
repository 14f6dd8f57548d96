// A scalar of less than a byte is passed in one.
// RUN: pane-differ %s --exact --keep-dynamic --run=rocm-sim,by-value \
// RUN:   --run=cuda-sim,by-value --input=1xi32=6 \
// RUN:   --input=1xi32=6 --input=i2=0

func.func @main(%v0: tensor<?xi32>, %v1: tensor<?xi32>, %v2: tensor<i2>) -> (tensor<?xi32>) {
  %v3 = pane.dynamic_update_slice %v1 into %v0[%v2] : tensor<?xi32> into tensor<?xi32>[tensor<i2>]
  return %v3 : tensor<?xi32>
}
