// The barrier before a loop and the one that ends its body stay apart, so all threads meet at each.
// RUN: pane-differ %s --exact --run=cuda-sim --run=rocm-sim --input=1xi32=6 --input=i32=1 \
// RUN:   --input=1xi32=6 --input=1xi32=6

func.func @main(%v0: tensor<1xi32>, %v1: i32, %v2: tensor<1xi32>, %v3: tensor<1xi32>) -> (tensor<1xi32>) {
  %v4 = arith.constant 0 : i32
  %v5 = arith.constant 1 : i32
  %v6 = arith.constant 0 : i32
  %v7 = arith.constant 1 : i32
  %v8 = arith.constant 2 : i32
  %v9, %v10 = "scf.while"(%v4, %v0) ({
  ^bb0(%v11: i32, %v12: tensor<1xi32>):
    %v13 = arith.cmpi slt, %v11, %v1 : i32
    scf.condition(%v13) %v11, %v12 : i32, tensor<1xi32>
  }, {
  ^bb0(%v14: i32, %v15: tensor<1xi32>):
    %v16 = arith.addi %v14, %v5 : i32
    %v17, %v18, %v19 = "scf.while"(%v6, %v15, %v2) ({
    ^bb0(%v20: i32, %v21: tensor<1xi32>, %v22: tensor<1xi32>):
      %v23 = arith.addi %v20, %v7 : i32
      %v24 = arith.cmpi slt, %v23, %v8 : i32
      scf.condition(%v24) %v23, %v3, %v22 : i32, tensor<1xi32>, tensor<1xi32>
    }, {
    ^bb0(%v25: i32, %v26: tensor<1xi32>, %v27: tensor<1xi32>):
      scf.yield %v25, %v26, %v27 : i32, tensor<1xi32>, tensor<1xi32>
    }) : (i32, tensor<1xi32>, tensor<1xi32>) -> (i32, tensor<1xi32>, tensor<1xi32>)
    scf.yield %v16, %v18 : i32, tensor<1xi32>
  }) : (i32, tensor<1xi32>) -> (i32, tensor<1xi32>)
  return %v10 : tensor<1xi32>
}
