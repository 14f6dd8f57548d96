// An index may hold the counter of a loop that is still being built.
// RUN: pane-differ %s --exact --keep-dynamic --run=rocm-sim,order=0 --input=1x1x1x2xi32=0,1 \
// RUN:   --input=i32=0 --input=i32=0

func.func @main(%v0: tensor<1x?x?x2xi32>, %v1: i32, %v2: i32) -> (tensor<1x?x?x2xi32>) {
  %v3 = arith.constant 1 : index
  %v4 = "arith.index_cast"(%v3) : (index) -> (i32)
  %v5 = arith.constant 1 : index
  %v6 = tensor.dim %v0, %v5 : tensor<1x?x?x2xi32>
  %v7 = "arith.index_cast"(%v6) : (index) -> (i32)
  %v8 = arith.constant 1 : index
  %v9 = tensor.dim %v0, %v8 : tensor<1x?x?x2xi32>
  %v10 = "arith.index_cast"(%v9) : (index) -> (i32)
  %v11 = arith.constant 2 : index
  %v12 = "arith.index_cast"(%v11) : (index) -> (i32)
  %v13 = "tensor.from_elements"(%v4, %v7, %v10, %v12) : (i32, i32, i32, i32) -> (tensor<4xi32>)
  %v14 = "stablehlo.dynamic_iota"(%v13) {iota_dimension = 0 : i64} : (tensor<4xi32>) -> (tensor<1x?x?x2xi32>)
  %v15, %v16 = pane.reduce_window %v0, %v14 init %v1, %v2 window [1, 1, 1, 2] padding [[0, 0], [0, 0], [0, 0], [0, 1]]
      : tensor<1x?x?x2xi32>, tensor<1x?x?x2xi32> -> tensor<1x?x?x2xi32>, tensor<1x?x?x2xi32> {
  ^bb0(%v17: i32, %v18: i32, %v19: i32, %v20: i32):
    %v21 = arith.cmpi sgt, %v17, %v19 : i32
    %v22 = arith.cmpi ne, %v17, %v17 : i32
    %v23 = arith.ori %v21, %v22 : i1
    %v24 = arith.cmpi eq, %v17, %v19 : i32
    %v25 = arith.cmpi slt, %v18, %v20 : i32
    %v26 = arith.andi %v24, %v25 : i1
    %v27 = arith.ori %v23, %v26 : i1
    %v28 = "arith.select"(%v23, %v17, %v19) : (i1, i32, i32) -> (i32)
    %v29 = "arith.select"(%v27, %v18, %v20) : (i1, i32, i32) -> (i32)
    pane.yield %v28, %v29 : i32, i32
  }
  return %v15 : tensor<1x?x?x2xi32>
}
