// The scalar ops whose last bits depend on the target.

#include "Utils/MathLibrary.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

bool pane::comesFromMathLibrary(Operation *op) {
  if (llvm::none_of(op->getResultTypes(),
                    llvm::IsaPred<FloatType, ComplexType>))
    return false;
  if (isa<math::MathDialect>(op->getDialect()))
    return !isa<math::AbsFOp, math::CeilOp, math::CopySignOp, math::FloorOp,
                math::FmaOp, math::RoundOp, math::RoundEvenOp, math::SqrtOp,
                math::TruncOp>(op);
  return isa<complex::ComplexDialect>(op->getDialect()) &&
         !isa<complex::AddOp, complex::ConjOp, complex::ConstantOp,
              complex::CreateOp, complex::ImOp, complex::NegOp, complex::ReOp,
              complex::SubOp>(op);
}

bool pane::isCostly(Region &region) {
  // A vector exp takes about this many instructions.
  constexpr unsigned opsOfCall = 20;
  return llvm::hasNItemsOrMore(region.getOps(), opsOfCall) ||
         llvm::any_of(region.getOps(),
                      [](Operation &op) { return comesFromMathLibrary(&op); });
}
