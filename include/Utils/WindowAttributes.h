// The attributes and the syntax that the dialects' window ops share.

#ifndef PANE_UTILS_WINDOWATTRIBUTES_H
#define PANE_UTILS_WINDOWATTRIBUTES_H

#include "Utils/Window.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/OpImplementation.h"

namespace mlir::pane {

/// A null attribute has its default. Errors are emitted if there is a `loc`.
struct WindowAttributes {
  DenseI64ArrayAttr sizes, strides, baseDilations, windowDilations;
  DenseIntElementsAttr padding;

  /// Leaves out those that have their defaults.
  static WindowAttributes get(Builder &builder, ArrayRef<WindowAxis> axes);
  template <typename Op> static WindowAttributes of(Op op) {
    return {op.getWindowDimensionsAttr(), op.getWindowStridesAttr(),
            op.getBaseDilationsAttr(), op.getWindowDilationsAttr(),
            op.getPaddingAttr()};
  }

  FailureOr<SmallVector<WindowAxis>>
  readAxes(int64_t rank, std::optional<Location> loc) const;

  /// The number of windows in each dimension of `input`.
  FailureOr<SmallVector<int64_t>>
  countWindows(ArrayRef<int64_t> input, std::optional<Location> loc) const;
};

/// `[[low, high], ...]`
ParseResult parsePadding(OpAsmParser &parser, DenseIntElementsAttr &padding);
void printPadding(OpAsmPrinter &printer, Operation *,
                  DenseIntElementsAttr padding);

/// The inits have the types of the region's accumulators.
ParseResult parseReducer(OpAsmParser &parser, Region &reducer,
                         SmallVectorImpl<Type> &initTypes);
void printReducer(OpAsmPrinter &printer, Operation *, Region &reducer,
                  TypeRange);
LogicalResult verifyReducer(Operation *window, TypeRange accumulators,
                            StringRef yieldName);

/// Gives the reducer of one window to another, whose regions end in `Yield`.
template <typename Yield> void moveReducer(Operation *from, Operation *to) {
  to->getRegion(0).takeBody(from->getRegion(0));
  Operation *old = to->getRegion(0).front().getTerminator();
  OpBuilder builder(old);
  Yield::create(builder, old->getLoc(), old->getOperands());
  old->erase();
}

} // namespace mlir::pane

#endif // PANE_UTILS_WINDOWATTRIBUTES_H
