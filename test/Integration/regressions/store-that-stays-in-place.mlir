// A store that ignores the last index is no vector store.
// RUN: pane-differ %s --exact --keep-dynamic \
// RUN:   --run=cuda-sim,resume=kernel,canonicalize,order=0 --input=4x1xi32=6,2,0,-4 \
// RUN:   --input=i32=0 --input=i32=0 --input=i64=0 --input=i64=0 --input=i32=0 --input=i32=0 \
// RUN:   --input=i32=0 --input=i32=0

func.func @main(%v0: tensor<?x?xi32>, %v1: tensor<i32>, %v2: tensor<i32>, %v3: i64, %v4: i64, %v5: tensor<i32>, %v6: tensor<i32>, %v7: tensor<i32>, %v8: tensor<i32>) -> (tensor<?x?xi32>) {
  %v9 = pane.dynamic_slice %v0[%v1, %v2] sizes [4, 1] : tensor<?x?xi32>[tensor<i32>, tensor<i32>] -> tensor<4x1xi32>
  %v10 = tensor.cast %v9 : tensor<4x1xi32> to tensor<4x?xi32>
  %v11 = arith.constant 1 : index
  %v12 = tensor.dim %v10, %v11 : tensor<4x?xi32>
  %v13 = arith.constant 1 : index
  %v14 = arith.minsi %v12, %v13 : index
  %v15 = arith.index_cast %v3 : i64 to index
  %v16 = arith.index_cast %v4 : i64 to index
  %v17 = tensor.extract_slice %v10[%v15, %v16] [4, %v14] [1, 1] : tensor<4x?xi32> to tensor<4x?xi32>
  %v18 = pane.dynamic_update_slice %v17 into %v9[%v5, %v6] : tensor<4x?xi32> into tensor<4x1xi32>[tensor<i32>, tensor<i32>]
  %v19 = pane.dynamic_update_slice %v18 into %v0[%v7, %v8] : tensor<4x1xi32> into tensor<?x?xi32>[tensor<i32>, tensor<i32>]
  return %v19 : tensor<?x?xi32>
}
