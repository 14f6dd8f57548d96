// Only a kernel's work can end this loop.
func.func @main(%first: tensor<4xi32>) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %goal = arith.constant 12345 : i32
  %ones = arith.constant dense<1> : tensor<4xi32>
  %last = scf.while (%row = %first) : (tensor<4xi32>) -> tensor<4xi32> {
    %count = tensor.extract %row[%c0] : tensor<4xi32>
    %more = arith.cmpi ne, %count, %goal : i32
    scf.condition(%more) %row : tensor<4xi32>
  } do {
  ^bb0(%row: tensor<4xi32>):
    %next = arith.addi %row, %ones : tensor<4xi32>
    scf.yield %next : tensor<4xi32>
  }
  return %last : tensor<4xi32>
}
