// A window too long for scratch is built of whole maps, which must not read an empty input's edge.
// RUN: pane-differ %s --exact --keep-dynamic --run=cuda-sim --run=rocm-sim,chip=gfx1100 \
// RUN:   --input=3xf64=1,5,2 --input=3xi32=0,1,2 --next --input=0xf64= --input=0xi32=

func.func @main(%x: tensor<?xf64>, %places: tensor<?xi32>) -> tensor<?xf64> {
  %low = arith.constant 3.0 : f64
  %none = arith.constant 2147483647 : i32
  %best:2 = pane.reduce_window %x, %places init %low, %none window [3586] padding [[3585, 0]]
      : tensor<?xf64>, tensor<?xi32> -> tensor<?xf64>, tensor<?xi32> {
  ^bb0(%a: f64, %i: i32, %b: f64, %j: i32):
    %above = arith.cmpf ogt, %a, %b : f64
    %nan = arith.cmpf une, %a, %a : f64
    %keeps = arith.ori %above, %nan : i1
    %equal = arith.cmpf oeq, %a, %b : f64
    %earlier = arith.cmpi slt, %i, %j : i32
    %tie = arith.andi %equal, %earlier : i1
    %keeps_place = arith.ori %keeps, %tie : i1
    %value = arith.select %keeps, %a, %b : f64
    %place = arith.select %keeps_place, %i, %j : i32
    pane.yield %value, %place : f64, i32
  }
  return %best#0 : tensor<?xf64>
}
