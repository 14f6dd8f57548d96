// The size of a loop's result is computed inside the loop, and needed after it.
// RUN: pane-differ %s --exact --verify-each --keep-dynamic --input=1xi32=6 --input=i32=1 \
// RUN:   --input=i64=0 --input=1xi32=-32897

func.func @main(%v0: tensor<?xi32>, %v1: i32, %v2: i64, %v3: tensor<?xi32>) -> (tensor<?xi32>) {
  %v4 = arith.constant 0 : i32
  %v5 = arith.constant 1 : i32
  %v6, %v7 = "scf.while"(%v4, %v0) ({
  ^bb0(%v8: i32, %v9: tensor<?xi32>):
    %v10 = arith.addi %v8, %v5 : i32
    %v11 = arith.constant 0 : index
    %v12 = tensor.dim %v9, %v11 : tensor<?xi32>
    %v13 = arith.index_cast %v2 : i64 to index
    %v14 = tensor.extract_slice %v9[%v13] [%v12] [1] : tensor<?xi32> to tensor<?xi32>
    %v15 = arith.cmpi slt, %v10, %v1 : i32
    scf.condition(%v15) %v10, %v14 : i32, tensor<?xi32>
  }, {
  ^bb0(%v16: i32, %v17: tensor<?xi32>):
    scf.yield %v16, %v17 : i32, tensor<?xi32>
  }) : (i32, tensor<?xi32>) -> (i32, tensor<?xi32>)
  %v18 = "stablehlo.add"(%v7, %v3) : (tensor<?xi32>, tensor<?xi32>) -> (tensor<?xi32>)
  return %v18 : tensor<?xi32>
}
