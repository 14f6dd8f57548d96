// Passes from the core form to fused linalg on tensors.

include "mlir/Pass/PassBase.td"

def PaneToLinalg : Pass<"convert-pane-to-linalg"> {
  let summary = "Lowers the pane ops to linalg.generic and tensor.insert_slice";
  let description = [{
    An update becomes a `tensor.insert_slice` where it can run in place, and
    otherwise a map that chooses between its operands. Windows become loops over
    their real elements, unless they have a `pane.method`.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect",
    "::mlir::scf::SCFDialect", "::mlir::math::MathDialect",
    "::mlir::complex::ComplexDialect"];
}

def FuseMaps : Pass<"pane-fuse-maps"> {
  let summary = "Computes the elements of a linalg.generic where they are read";
  let description = [{
    A map fuses if that repeats no work, or if it is cheap. It does not fuse past
    an update of a tensor that it reads, which would cost a copy. So that compile
    time stays linear, a kernel takes in about 512 ops, 256 operands and 8 levels
    of branches at most.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect"];
}
