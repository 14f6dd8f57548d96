// A loop that carries a scalar which its kernels both read and feed.
func.func @main(%first: tensor<8xi32>) -> (tensor<8xi32>, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %zero = arith.constant 0 : i32
  %end:2 = scf.for %step = %c0 to %c5 step %c1 iter_args(%row = %first, %total = %zero)
      -> (tensor<8xi32>, i32) {
    %element = tensor.extract %row[%step] : tensor<8xi32>
    %sum = arith.addi %total, %element : i32
    %offsets = tensor.splat %sum : tensor<8xi32>
    %next = arith.addi %row, %offsets : tensor<8xi32>
    scf.yield %next, %sum : tensor<8xi32>, i32
  }
  return %end#0, %end#1 : tensor<8xi32>, i32
}
