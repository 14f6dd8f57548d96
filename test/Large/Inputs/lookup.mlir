// Each thread of a GPU takes one of these 2^32 + 1,000 elements, so they need a second grid axis.
// Element i is table[i % 251]. The result is the last four, after the update of one.

!large = tensor<4294968296xi8>

func.func @main(%table: tensor<251xi8>, %mark: tensor<1xi8>, %at: i64) -> tensor<4xi8> {
  %period = arith.constant 251 : index
  %x = tensor.generate {
  ^bb0(%i: index):
    %place = arith.remui %i, %period : index
    %element = tensor.extract %table[%place] : tensor<251xi8>
    tensor.yield %element : i8
  } : !large
  %y = pane.dynamic_update_slice %mark into %x[%at] : tensor<1xi8> into !large[i64]
  %last = pane.dynamic_slice %y[%at] sizes [4] : !large[i64] -> tensor<4xi8>
  return %last : tensor<4xi8>
}
