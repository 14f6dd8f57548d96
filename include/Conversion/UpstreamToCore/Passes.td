// The conversion of upstream ops on tensors to the core form.

include "Conversion/CoreBuilder/CoreDialects.td"

def ConvertUpstreamToCore : CoreFormPass<"convert-upstream-to-core"> {
  let summary = "Converts tensor, linalg, scf and elementwise ops to the core form";
  let description = [{
    Shapes must be static. Ops that are in the core form already stay.
  }];
}
