// Kernels for every extent, on the products of a column and a row.

!matrix = tensor<?x?xi8>

// The last element is set to 100, in place.
func.func private @fill(%column: tensor<?xi8>, %row: tensor<?xi8>, %far: i64) -> !matrix {
  %c0 = arith.constant 0 : index
  %height = tensor.dim %column, %c0 : tensor<?xi8>
  %width = tensor.dim %row, %c0 : tensor<?xi8>
  %products = tensor.generate %height, %width {
  ^bb0(%i: index, %j: index):
    %a = tensor.extract %column[%i] : tensor<?xi8>
    %b = tensor.extract %row[%j] : tensor<?xi8>
    %product = arith.muli %a, %b : i8
    tensor.yield %product : i8
  } : !matrix
  %mark = arith.constant dense<100> : tensor<1x1xi8>
  %x = pane.dynamic_update_slice %mark into %products[%far, %far]
      : tensor<1x1xi8> into !matrix[i64, i64]
  return %x : !matrix
}

func.func @sum(%column: tensor<?xi8>, %row: tensor<?xi8>, %far: i64) -> tensor<i64> {
  %x = call @fill(%column, %row, %far) : (tensor<?xi8>, tensor<?xi8>, i64) -> !matrix
  %flat = tensor.collapse_shape %x [[0, 1]] : !matrix into tensor<?xi8>
  %wide = pane.convert %flat : tensor<?xi8> -> tensor<?xi64>
  %zero = stablehlo.constant dense<0> : tensor<i64>
  %total = stablehlo.reduce(%wide init: %zero) applies stablehlo.add across dimensions = [0]
      : (tensor<?xi64>, tensor<i64>) -> tensor<i64>
  return %total : tensor<i64>
}

func.func @boxes(%column: tensor<?xi8>, %row: tensor<?xi8>, %far: i64) -> tensor<2x3xi8> {
  %x = call @fill(%column, %row, %far) : (tensor<?xi8>, tensor<?xi8>, i64) -> !matrix
  %zero = arith.constant 0 : i8
  %boxes = pane.reduce_window %x init %zero window [3, 3] padding [[1, 1], [1, 1]]
      : !matrix -> !matrix {
  ^bb0(%a: i8, %b: i8):
    %sum = arith.addi %a, %b : i8
    pane.yield %sum : i8
  }
  %corner = pane.dynamic_slice %boxes[%far, %far] sizes [2, 3]
      : !matrix[i64, i64] -> tensor<2x3xi8>
  return %corner : tensor<2x3xi8>
}
