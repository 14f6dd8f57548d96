// A float sum depends on its bracketing, which must not depend on the order that threads run in.

// DEFINE: %{run} = pane-runner %s --random-inputs --target=$target --thread-order=$order
// RUN: for target in cuda-sim rocm-sim; do for order in 0 1 2; do \
// RUN:   %{run} --output=@%t.scan$order.npy --output=@%t.sum$order.npy && \
// RUN:   cmp %t.scan0.npy %t.scan$order.npy && cmp %t.sum0.npy %t.sum$order.npy || exit; done; done
// RUN: pane-runner %s --random-inputs --target=cuda-sim --compare

func.func @main(%x: tensor<70001xf32>) -> (tensor<70001xf32>, tensor<1xf32>) {
  %zero = arith.constant 0.0 : f32
  %scan = pane.reduce_window %x init %zero window [70001] padding [[70000, 0]]
      : tensor<70001xf32> -> tensor<70001xf32> {
  ^bb0(%so_far: f32, %next: f32):
    %sum = arith.addf %so_far, %next : f32
    pane.yield %sum : f32
  }
  %total = pane.reduce_window %x init %zero window [70001] : tensor<70001xf32> -> tensor<1xf32> {
  ^bb0(%so_far: f32, %next: f32):
    %sum = arith.addf %so_far, %next : f32
    pane.yield %sum : f32
  }
  return %scan, %total : tensor<70001xf32>, tensor<1xf32>
}
