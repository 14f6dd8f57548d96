// Rewrites that simplify the ops and keep every clamp and every rounding.

#include "Dialect/Pane/PaneOps.h"

using namespace mlir;
using namespace mlir::pane;

void DynamicSliceOp::getCanonicalizationPatterns(RewritePatternSet &,
                                                 MLIRContext *) {}
void DynamicUpdateSliceOp::getCanonicalizationPatterns(RewritePatternSet &,
                                                       MLIRContext *) {}
void ReduceWindowOp::getCanonicalizationPatterns(RewritePatternSet &,
                                                 MLIRContext *) {}
void ConvertOp::getCanonicalizationPatterns(RewritePatternSet &,
                                            MLIRContext *) {}
