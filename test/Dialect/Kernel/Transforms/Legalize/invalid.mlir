// RUN: pane-opt %s --pane-legalize-scalars --split-input-file --verify-diagnostics

func.func @tensor(%x: f16) {
  // expected-error @below {{'tensor.from_elements' op is not part of the kernel form}}
  %0 = tensor.from_elements %x : tensor<f16>
  return
}

// -----

func.func @directed_rounding(%x: f32) {
  // expected-error @below {{'arith.truncf' op is not part of the kernel form}}
  %0 = arith.truncf %x upward : f32 to f16
  return
}
