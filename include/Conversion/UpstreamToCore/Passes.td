// The conversion of upstream ops on tensors to the core form.

include "Dialect/Pane/Utils/CoreDialects.td"

def ConvertUpstreamToCore : CoreFormPass<"convert-upstream-to-core"> {
  let summary = "Converts tensor, linalg, scf and elementwise ops to the core form";
  let description = [{
    Elementwise ops on tensors and structured ops become maps, and slices become
    `pane` ops where they can. Ops that are in the core
    form already stay, without the `pane.` attributes that later passes set.
  }];
}
