// Each kind of kernel on 65,537 x 65,539 = 2^32 + 262,147 bytes. The argument is 2^32.

!large = tensor<4295229443xui8>
!wide = tensor<4295229443xi64>
!matrix = tensor<65537x65539xui8>

// Element i is (i + i / 2^28) % 128, so it differs from those 2^31 and 2^32 before it. Then an
// update in place, which needs the whole tensor in memory, sets elements 2^32 - 1 and 2^32.
func.func private @fill(%at: tensor<i64>) -> !large {
  %i = stablehlo.iota dim = 0 : !wide
  %shift = stablehlo.constant dense<28> : !wide
  %mask = stablehlo.constant dense<127> : !large
  %block = stablehlo.shift_right_logical %i, %shift : !wide
  %sum = stablehlo.add %i, %block : !wide
  %bytes = stablehlo.convert %sum : (!wide) -> !large
  %pattern = stablehlo.and %bytes, %mask : !large
  %marks = stablehlo.constant dense<[200, 201]> : tensor<2xui8>
  %one = stablehlo.constant dense<1> : tensor<i64>
  %before = stablehlo.subtract %at, %one : tensor<i64>
  %x = stablehlo.dynamic_update_slice %pattern, %marks, %before
      : (!large, tensor<2xui8>, tensor<i64>) -> !large
  return %x : !large
}

// Four elements from each of 2^31 - 2 and 2^32 - 2, and the last four.
func.func private @sample(%x: !large) -> tensor<3x4xui8> {
  %starts = stablehlo.constant dense<[[2147483646], [4294967294], [9999999999]]> : tensor<3x1xi64>
  %rows = "stablehlo.gather"(%x, %starts) <{slice_sizes = array<i64: 4>, dimension_numbers =
      #stablehlo.gather<offset_dims = [1], start_index_map = [0], index_vector_dim = 1>}>
      : (!large, tensor<3x1xi64>) -> tensor<3x4xui8>
  return %rows : tensor<3x4xui8>
}

func.func @scatter(%at: tensor<i64>) -> (tensor<3x4xui8>, tensor<4xf32>) {
  %x = call @fill(%at) : (tensor<i64>) -> !large
  // The last two are out of range, and dropped.
  %places = stablehlo.constant dense<[[2147483648], [4295229442], [4295229443], [-2147483647]]> : tensor<4x1xi64>
  %values = stablehlo.constant dense<[101, 102, 103, 104]> : tensor<4xui8>
  %y = "stablehlo.scatter"(%x, %places, %values) <{scatter_dimension_numbers = #stablehlo.scatter<
      inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%old: tensor<ui8>, %new: tensor<ui8>):
    %sum = stablehlo.add %old, %new : tensor<ui8>
    stablehlo.return %sum : tensor<ui8>
  }) : (!large, tensor<4x1xi64>, tensor<4xui8>) -> !large
  %rows = call @sample(%y) : (!large) -> tensor<3x4xui8>
  %slice = stablehlo.dynamic_slice %y, %at, sizes = [4] : (!large, tensor<i64>) -> tensor<4xui8>
  %floats = stablehlo.convert %slice : (tensor<4xui8>) -> tensor<4xf32>
  return %rows, %floats : tensor<3x4xui8>, tensor<4xf32>
}

func.func @tree(%at: tensor<i64>) -> (tensor<i64>, tensor<i64>) {
  %x = call @fill(%at) : (tensor<i64>) -> !large
  %zero = stablehlo.constant dense<0> : tensor<i64>
  %wide = stablehlo.convert %x : (!large) -> !wide
  %total = stablehlo.reduce(%wide init: %zero) applies stablehlo.add across dimensions = [0]
      : (!wide, tensor<i64>) -> tensor<i64>
  %i = stablehlo.iota dim = 0 : !wide
  %least = stablehlo.constant dense<0> : tensor<ui8>
  %best:2 = stablehlo.reduce(%x init: %least), (%i init: %zero) across dimensions = [0]
      : (!large, !wide, tensor<ui8>, tensor<i64>) -> (tensor<ui8>, tensor<i64>)
  reducer(%a: tensor<ui8>, %b: tensor<ui8>) (%j: tensor<i64>, %k: tensor<i64>) {
    %keep = stablehlo.compare GE, %a, %b : (tensor<ui8>, tensor<ui8>) -> tensor<i1>
    %value = stablehlo.select %keep, %a, %b : tensor<i1>, tensor<ui8>
    %place = stablehlo.select %keep, %j, %k : tensor<i1>, tensor<i64>
    stablehlo.return %value, %place : tensor<ui8>, tensor<i64>
  }
  return %total, %best#1 : tensor<i64>, tensor<i64>
}

func.func @scan(%at: tensor<i64>) -> tensor<3x4xui8> {
  %x = call @fill(%at) : (tensor<i64>) -> !large
  %zero = stablehlo.constant dense<0> : tensor<ui8>
  %sums = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 4295229443>,
      padding = dense<[[4295229442, 0]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<ui8>, %b: tensor<ui8>):
    %sum = stablehlo.add %a, %b : tensor<ui8>
    stablehlo.return %sum : tensor<ui8>
  }) : (!large, tensor<ui8>) -> !large
  %rows = call @sample(%sums) : (!large) -> tensor<3x4xui8>
  return %rows : tensor<3x4xui8>
}

func.func @tiles(%at: tensor<i64>) -> tensor<3x4xui8> {
  %x = call @fill(%at) : (tensor<i64>) -> !large
  %matrix = stablehlo.reshape %x : (!large) -> !matrix
  %zero = stablehlo.constant dense<0> : tensor<ui8>
  %boxes = "stablehlo.reduce_window"(%matrix, %zero) <{window_dimensions = array<i64: 3, 3>,
      padding = dense<1> : tensor<2x2xi64>}> ({
  ^bb0(%a: tensor<ui8>, %b: tensor<ui8>):
    %sum = stablehlo.add %a, %b : tensor<ui8>
    stablehlo.return %sum : tensor<ui8>
  }) : (!matrix, tensor<ui8>) -> !matrix
  %flat = stablehlo.reshape %boxes : (!matrix) -> !large
  %rows = call @sample(%flat) : (!large) -> tensor<3x4xui8>
  return %rows : tensor<3x4xui8>
}
