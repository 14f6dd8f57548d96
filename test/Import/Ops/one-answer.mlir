// Where upstream's analyses, folds or flags would let a target give an answer of its own.

// RUN: %each_target pane-runner %s --verify-each --input=4xi32=10,20,30,40 --input=2xi64=0,77 \
// RUN:   --input=i32=1000000000 --input=2xf32=4097,3

!table = tensor<4xi32>
!floats = tensor<2xf32>

func.func @main(%table: !table, %numbers: tensor<2xindex>, %huge: i32, %x: tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %zero = tensor.extract %numbers[%c0] : tensor<2xindex>
  %far = tensor.extract %numbers[%c1] : tensor<2xindex>

  // A division by zero gives -1, a remainder the dividend, and a product wraps.
  %quotient = arith.divui %c3, %zero : index
  %small = arith.minui %zero, %c3 : index
  %remainder = arith.remui %far, %small : index
  %none = arith.constant 0 : i32
  %three = arith.constant 3 : i32
  %positive = arith.maxsi %huge, %none : i32
  %wrapped = arith.muli %positive, %three overflow<nsw> : i32
  %capped = arith.minsi %wrapped, %three : i32
  %product = arith.index_cast %capped : i32 to index
  %a = tensor.extract %table[%quotient] : !table
  %b = tensor.extract %table[%remainder] : !table
  %c = tensor.extract %table[%product] : !table
  %read = tensor.from_elements %a, %b, %c : tensor<3xi32>
  check.expect_eq_const %read, dense<[10, 40, 10]> : tensor<3xi32>

  // The refinement of %x folds neither a division nor a read that is yet to be clamped.
  %square = tensor.from_elements %c0, %c1, %c2, %c3 : tensor<2x2xindex>
  %corner = tensor.extract %square[%c0, %c3] : tensor<2x2xindex>
  %undefined = arith.divsi %c0, %zero : index
  %sum, %carry = arith.addui_extended %undefined, %far : index, i1
  %carried = arith.index_castui %carry : i1 to index
  %power = math.ipowi %far, %c2 : index
  %indices = tensor.from_elements %corner, %undefined, %sum, %carried, %power : tensor<5xindex>
  %integers = arith.index_cast %indices : tensor<5xindex> to tensor<5xi64>
  check.expect_eq_const %integers, dense<[1, -1, 76, 1, 5929]> : tensor<5xi64>

  // A cast to a byte and back drops the other bits.
  %bytes = tensor.generate {
  ^bb0(%i: index):
    %c255 = arith.constant 255 : index
    %position = arith.addi %i, %c255 : index
    %byte = arith.index_castui %position : index to i8
    %back = arith.index_castui %byte : i8 to index
    %wide = arith.index_cast %back : index to i32
    tensor.yield %wide : i32
  } : tensor<3xi32>
  check.expect_eq_const %bytes, dense<[255, 0, 1]> : tensor<3xi32>

  // A size may be computed with a comparison.
  %size = tensor.dim %x, %c0 : tensor<?xf32>
  %is_short = arith.cmpi slt, %size, %c3 : index
  %taken = arith.select %is_short, %size, %c3 : index
  %slice = tensor.extract_slice %x[0] [%taken] [1] : tensor<?xf32> to tensor<?xf32>
  %y = tensor.cast %slice : tensor<?xf32> to !floats

  // Or as the distance between two ends that are known only at run time.
  %end = arith.addi %zero, %c2 : index
  %length = arith.subi %end, %zero : index
  %part = tensor.extract_slice %table[%zero] [%length] [1] : !table to tensor<?xi32>
  %pair = tensor.cast %part : tensor<?xi32> to tensor<2xi32>
  check.expect_eq_const %pair, dense<[10, 20]> : tensor<2xi32>

  // 4097 squared is rounded before the difference is taken.
  %rounded = arith.constant dense<[16785408.0, 9.0]> : !floats
  %squares = arith.mulf %y, %y fastmath<fast> : !floats
  %rest = arith.subf %squares, %rounded fastmath<fast> : !floats
  check.expect_eq_const %rest, dense<0.0> : !floats

  %mask = arith.constant dense_resource<mask> : tensor<4xi1>
  check.expect_eq_const %mask, dense<[false, true, true, false]> : tensor<4xi1>

  // A reduction may keep its dimension.
  %rows = tensor.expand_shape %table [[0, 1]] output_shape [2, 2] : !table into tensor<2x2xi32>
  %ones = arith.constant dense<1> : tensor<2x1xi32>
  %totals = linalg.generic {iterator_types = ["parallel", "reduction"],
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, 0)>]}
      ins(%rows : tensor<2x2xi32>) outs(%ones : tensor<2x1xi32>) {
  ^bb0(%element: i32, %so_far: i32):
    %next = arith.addi %so_far, %element : i32
    linalg.yield %next : i32
  } -> tensor<2x1xi32>
  check.expect_eq_const %totals, dense<[[31], [71]]> : tensor<2x1xi32>
  return
}

{-# dialect_resources: {builtin: {mask: "0x0100000000010100"}} #-}
