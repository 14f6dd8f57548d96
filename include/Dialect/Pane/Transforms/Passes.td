// Passes within the core form.

include "mlir/Pass/PassBase.td"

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
