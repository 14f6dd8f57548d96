// The outer loop needs room for a tensor whose buffer is made inside it.
// RUN: pane-differ %s --exact --verify-each --keep-dynamic --run=cpu,resume=pane \
// RUN:   --input=1xi32=6 --input=i32=1 --input=i32=1 --input=1xi32=6 --input=1xi32=6

func.func @main(%v0: tensor<?xi32>, %v1: i32, %v2: i32, %v3: tensor<?xi32>, %v4: tensor<?xi32>) -> (tensor<?xi32>) {
  %v5 = arith.constant 0 : i32
  %v6 = arith.constant 1 : i32
  %v7 = arith.constant 0 : i32
  %v8 = arith.constant 1 : i32
  %v9, %v10 = "scf.while"(%v5, %v0) ({
  ^bb0(%v11: i32, %v12: tensor<?xi32>):
    %v13 = arith.addi %v11, %v6 : i32
    %v14, %v15, %v16 = "scf.while"(%v7, %v12, %v3) ({
    ^bb0(%v17: i32, %v18: tensor<?xi32>, %v19: tensor<?xi32>):
      %v20 = arith.addi %v17, %v8 : i32
      %v21 = arith.cmpi slt, %v20, %v2 : i32
      scf.condition(%v21) %v20, %v4, %v19 : i32, tensor<?xi32>, tensor<?xi32>
    }, {
    ^bb0(%v22: i32, %v23: tensor<?xi32>, %v24: tensor<?xi32>):
      scf.yield %v22, %v23, %v24 : i32, tensor<?xi32>, tensor<?xi32>
    }) : (i32, tensor<?xi32>, tensor<?xi32>) -> (i32, tensor<?xi32>, tensor<?xi32>)
    %v25 = arith.cmpi slt, %v13, %v1 : i32
    scf.condition(%v25) %v13, %v15 : i32, tensor<?xi32>
  }, {
  ^bb0(%v26: i32, %v27: tensor<?xi32>):
    scf.yield %v26, %v27 : i32, tensor<?xi32>
  }) : (i32, tensor<?xi32>) -> (i32, tensor<?xi32>)
  return %v10 : tensor<?xi32>
}
