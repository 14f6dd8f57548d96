// The NaN of f8E8M0FNU is no infinity.
// REQUIRES: numpy
// RUN: %python %source/test/Integration/random_data.py %t.0.npy '2x27xf8E8M0FNU' edges 0
// RUN: pane-differ %s --exact --keep-dynamic --run=cpu --input=@%t.0.npy

func.func @main(%v0: tensor<?x?xf8E8M0FNU>) -> (tensor<?x?xf8E8M0FNU>) {
  %v1 = "stablehlo.sign"(%v0) : (tensor<?x?xf8E8M0FNU>) -> (tensor<?x?xf8E8M0FNU>)
  return %v1 : tensor<?x?xf8E8M0FNU>
}
