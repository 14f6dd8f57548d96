// RUN: pane-opt %s --pane-import-pipeline --split-input-file --verify-diagnostics

func.func @main(%x: tensor<4xf32>) {
  // expected-error @+1 {{'stablehlo.fft' is not supported; docs/importing.md lists what is}}
  %0 = "stablehlo.fft"(%x) {fft_type = #stablehlo<fft_type RFFT>} : (tensor<4xf32>) -> tensor<4xf32>
  // expected-note @+1 {{'stablehlo.custom_call @lapack' is not supported}}
  stablehlo.custom_call @lapack(%x) : (tensor<4xf32>) -> ()
  // expected-note @+1 {{'memref.alloc' is not supported}}
  %1 = memref.alloc() : memref<4xf32>
  return
}

// -----

func.func @main() {
  call @again() : () -> ()
  return
}
func.func private @again() {
  // expected-error @+1 {{@main calls itself; recursion is not supported}}
  call @main() : () -> ()
  return
}

// -----

func.func private @elsewhere()
func.func @main() {
  // expected-error @+1 {{@elsewhere has no body}}
  call @elsewhere() : () -> ()
  return
}

// -----

// expected-error @+1 {{has several blocks; use scf ops for control flow}}
func.func @main() {
  return
^never:
  return
}

// -----

// expected-error @+1 {{is out of place: a program is one module of functions}}
%0 = stablehlo.iota dim = 0 : tensor<2xf32>

// -----

func.func @main() {
  // expected-error @+1 {{the constant's values were elided}}
  %0 = stablehlo.constant dense_resource<__elided__> : tensor<99xf32>
  return
}

// -----

// expected-error @+1 {{type 'tensor<2xi3>' is not supported}}
func.func @main(%x: tensor<2xi3>) {
  return
}

// -----

func.func @main(%x: tensor<?xf32>, %size: index) -> tensor<?xf32> {
  // expected-error @+1 {{the size of each '?' in 'tensor<?xf32>' must follow from the shapes of the inputs, and not from their data}}
  %0 = tensor.empty(%size) : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

func.func @main() {
  // expected-error @+1 {{is larger than any memory: the limit is 2^48 bytes}}
  %0 = stablehlo.iota dim = 0 : tensor<4294967296x4294967296x4294967296xi8>
  return
}

// -----

// expected-error @+1 {{rank 65 passes the limit of 64}}
func.func @main(%x: tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>) {
  return
}

// -----

func.func @main(%x: tensor<4xf32>, %step: index) -> tensor<2xf32> {
  // expected-error @+1 {{'tensor.extract_slice' needs constant, positive strides and sizes that fit}}
  %0 = tensor.extract_slice %x[0] [2] [%step] : tensor<4xf32> to tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-note @+1 {{the region belongs to this op}}
  %0 = "stablehlo.map"(%x) ({
  ^bb0(%a: tensor<f32>):
    // expected-error @+1 {{a region that runs for each element may only compute on scalars and rank-0 tensors}}
    %sum = stablehlo.reduce(%x init: %a) applies stablehlo.add across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @main(%n: ui8) -> tensor<2xui8> {
  // expected-error @+1 {{cannot take the 'ui8' argument; pass a rank-0 tensor}}
  %0 = tensor.splat %n : tensor<2xui8>
  return %0 : tensor<2xui8>
}

// -----

func.func @main(%x: tensor<2xf32>, %y: tensor<5xf32>) -> tensor<5xf32> {
  // expected-error @+1 {{may leave the 2 elements in dimension 0 of operand 0}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i mod 4)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%x : tensor<2xf32>) outs(%y : tensor<5xf32>) {
  ^bb0(%element: f32, %old: f32):
    linalg.yield %element : f32
  } -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// -----

// expected-error @+1 {{has 2 scales for the 4 elements of axis 0}}
func.func @main(%x: tensor<4x!quant.uniform<i8:f32:0, {1.0, 2.0}>>) {
  return
}

// -----

func.func @main() {
  // expected-error @+1 {{quantized axis 3 is not below the rank 1}}
  %0 = stablehlo.iota dim = 0 : tensor<2x!quant.uniform<i8:f32:3, {1.0, 2.0}>>
  return
}

// -----

func.func @main(%x: tensor<1x2xi32>) {
  %unknown = tensor.cast %x : tensor<1x2xi32> to tensor<?x?xi32>
  // expected-error @+1 {{this is a 'tensor<1x2xi32>' for these inputs, but is declared as 'tensor<?x3xi32>'}}
  %0 = stablehlo.abs %unknown : (tensor<?x?xi32>) -> tensor<?x3xi32>
  return
}

// -----

func.func @main(%which: i1, %pair: tuple<tensor<i32>, tensor<i32>>, %x: f32, %z: complex<f32>) {
  // expected-error @+1 {{'arith.select on tuples' is not supported}}
  %0 = arith.select %which, %pair, %pair : tuple<tensor<i32>, tensor<i32>>
  // expected-note @+1 {{'arith.truncf upward' is not supported}}
  %1 = arith.truncf %x upward : f32 to f16
  // expected-note @+1 {{'complex.bitcast' is not supported}}
  %2 = complex.bitcast %z : complex<f32> to i64
  return
}
