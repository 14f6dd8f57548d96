// The '?' of each upstream op follows from the input's shape.

// RUN: %each_target pane-runner %s --verify-each --input=2x3xi32=1,2,3,4,5,6
// RUN: pane-runner %s --verify-each --keep-dynamic --input=2x3xi32=1,2,3,4,5,6
// RUN: expect-exit 2 pane-runner %s --entry=negative --input=2xi32=0 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// RUN: expect-exit 2 pane-runner %s --entry=promised --input=2xi32=0 2>&1 | FileCheck %s --check-prefix=PROMISED

!grid = tensor<?x?xi32>
!list = tensor<?xi32>

func.func @main(%x: !grid) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %nine = arith.constant 9 : i32
  %rows = tensor.dim %x, %c0 : !grid
  %columns = tensor.dim %x, %c1 : !grid

  %flat = tensor.collapse_shape %x [[0, 1]] : !grid into !list
  %six = tensor.cast %flat : !list to tensor<6xi32>
  check.expect_eq_const %six, dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>

  %tall = tensor.expand_shape %flat [[0, 1]] output_shape [%columns, %rows] : !list into !grid
  %expanded = tensor.cast %tall : !grid to tensor<3x2xi32>
  check.expect_eq_const %expanded, dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>

  %sizes = tensor.from_elements %columns, %rows : tensor<2xindex>
  %turned = tensor.reshape %x(%sizes) : (!grid, tensor<2xindex>) -> !grid
  %reshaped = tensor.cast %turned : !grid to tensor<3x2xi32>
  check.expect_eq_const %reshaped, dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %known = arith.constant dense<[1, 6]> : tensor<2xi32>
  %wide = tensor.reshape %x(%known) : (!grid, tensor<2xi32>) -> !grid
  %row = tensor.cast %wide : !grid to tensor<1x6xi32>
  check.expect_eq_const %row, dense<[[1, 2, 3, 4, 5, 6]]> : tensor<1x6xi32>

  %ramp = tensor.generate %columns {
  ^bb0(%i: index):
    %value = arith.index_cast %i : index to i32
    tensor.yield %value : i32
  } : !list
  %framed = tensor.pad %ramp low[%rows] high[1] {
  ^bb0(%i: index):
    tensor.yield %nine : i32
  } : !list to !list
  %both = tensor.concat dim(0) %framed, %ramp : (!list, !list) -> !list
  %joined = tensor.cast %both : !list to tensor<9xi32>
  check.expect_eq_const %joined, dense<[9, 9, 0, 1, 2, 9, 0, 1, 2]> : tensor<9xi32>

  // Doubles the ramp until its second element passes 9.
  %grown = scf.while (%now = %ramp) : (!list) -> !list {
    %second = tensor.extract %now[%c1] : !list
    %more = arith.cmpi slt, %second, %nine : i32
    scf.condition(%more) %now : !list
  } do {
  ^bb0(%now: !list):
    %next = arith.addi %now, %now : !list
    scf.yield %next : !list
  }
  %second = tensor.extract %grown[%c1] : !list
  %passed = arith.cmpi sgt, %second, %nine : i32
  %chosen = scf.if %passed -> !list {
    scf.yield %grown : !list
  } else {
    scf.yield %ramp : !list
  }
  %doubled = tensor.cast %chosen : !list to tensor<3xi32>
  check.expect_eq_const %doubled, dense<[0, 16, 32]> : tensor<3xi32>
  return
}

func.func @negative(%x: !list) -> !list {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %size = tensor.dim %x, %c0 : !list
  %less = arith.subi %size, %c5 : index
  // NEGATIVE: [[@LINE+1]]:{{[0-9]+}}: error: size -3 is negative
  %y = tensor.empty(%less) : !list
  return %y : !list
}

func.func @promised(%x: !list) -> tensor<3xi32> {
  %y = stablehlo.add %x, %x : (!list, !list) -> tensor<3xi32>
  // PROMISED: error: {{.*}}tensor<3xi32>
  return %y : tensor<3xi32>
}
