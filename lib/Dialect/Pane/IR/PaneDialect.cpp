// The dialect, and the syntax that format strings cannot express.

#include "Dialect/Pane/PaneOps.h"
#include "Utils/WindowAttributes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace mlir::pane;

#include "Dialect/Pane/IR/PaneDialect.cpp.inc"

#define GET_OP_CLASSES
#include "Dialect/Pane/IR/PaneOps.cpp.inc"

namespace {
/// Pane's ops may be inlined anywhere, and anything into a reducer.
struct PaneInliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const final {
    return true;
  }
};
} // namespace

void PaneDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "Dialect/Pane/IR/PaneOps.cpp.inc"
      >();
  addInterfaces<PaneInliner>();
}
