// Proves selections associative by trying every order of three operands.

#ifndef PANE_LIB_ANALYSIS_SELECTION_H
#define PANE_LIB_ANALYSIS_SELECTION_H

#include "Analysis/Reducer.h"

namespace mlir::pane {

/// The combiner at `positions` of `reducer`, if it is an associative selection.
std::optional<Combiner> recognizeSelection(Block &reducer,
                                           ArrayRef<unsigned> positions);

} // namespace mlir::pane

#endif // PANE_LIB_ANALYSIS_SELECTION_H
