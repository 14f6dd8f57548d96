// A constant NaN of f8E8M0FNU stays one when it is widened.
// RUN: pane-differ %s --exact --keep-dynamic --run=cpu \
// RUN:   --input=1xf8E8M0FNU=1.1754943508222875e-38

func.func @main(%v0: tensor<?xf8E8M0FNU>) -> (tensor<?xf8E8M0FNU>) {
  %v1_data = arith.constant dense<"0xff"> : tensor<f8E8M0FNU>
  %v1 = tensor.extract %v1_data[] : tensor<f8E8M0FNU>
  %v2 = pane.reduce_window %v0 init %v1 window [1]
      : tensor<?xf8E8M0FNU> -> tensor<?xf8E8M0FNU> {
  ^bb0(%v3: f8E8M0FNU, %v4: f8E8M0FNU):
    %v5 = arith.minimumf %v3, %v4 : f8E8M0FNU
    pane.yield %v5 : f8E8M0FNU
  }
  return %v2 : tensor<?xf8E8M0FNU>
}
