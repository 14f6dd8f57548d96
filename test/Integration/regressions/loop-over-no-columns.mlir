// A loop over empty tensors is not split into columns.
// RUN: pane-differ %s --exact --verify-each --keep-dynamic --run=cpu,resume=pane \
// RUN:   --input=1x1x1x0xi32= --input=i32=1 --input=i32=1 --input=1x1x1x0xf32=

func.func @main(%v0: tensor<?x?x?x0xi32>, %v1: i32, %v2: i32, %v3: tensor<?x?x?x0xf32>) -> (tensor<?x?x?x0xi32>) {
  %v4 = arith.constant 0 : i32
  %v5 = arith.constant 0 : i32
  %v6 = arith.constant 1 : i32
  %v7 = arith.constant 1 : i32
  %v8 = scf.for %v9 = %v4 to %v1 step %v7 iter_args(%v10 = %v0)
      -> (tensor<?x?x?x0xi32>) : i32 {
    %v11, %v12 = "scf.while"(%v5, %v10) ({
    ^bb0(%v13: i32, %v14: tensor<?x?x?x0xi32>):
      %v15 = arith.addi %v13, %v6 : i32
      %v16 = pane.convert %v3 : tensor<?x?x?x0xf32> -> tensor<?x?x?x0xi32>
      %v17 = arith.cmpi slt, %v15, %v2 : i32
      scf.condition(%v17) %v15, %v16 : i32, tensor<?x?x?x0xi32>
    }, {
    ^bb0(%v18: i32, %v19: tensor<?x?x?x0xi32>):
      scf.yield %v18, %v19 : i32, tensor<?x?x?x0xi32>
    }) : (i32, tensor<?x?x?x0xi32>) -> (i32, tensor<?x?x?x0xi32>)
    scf.yield %v12 : tensor<?x?x?x0xi32>
  }
  return %v8 : tensor<?x?x?x0xi32>
}
