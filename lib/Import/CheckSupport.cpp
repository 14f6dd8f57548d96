// Which ops Pane runs, and the one message about those that it does not.

#include "Dialect/StableHLO/Ops.h"
#include "Import/Passes.h"
#include "Utils/TypeLimits.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::pane;

constexpr StringLiteral wholeDialects[] = {
    "arith", "check", "chlo", "complex", "math", "pane", "sdy", "stablehlo"};

constexpr StringLiteral singleOps[] = {"builtin.module",
                                       "cf.assert",
                                       "func.call",
                                       "func.func",
                                       "func.return",
                                       "linalg.index",
                                       "linalg.yield",
                                       "quant.dcast",
                                       "quant.qcast",
                                       "quant.scast",
                                       "sched.scatter",
                                       "sched.yield",
                                       "scf.condition",
                                       "scf.execute_region",
                                       "scf.for",
                                       "scf.if",
                                       "scf.index_switch",
                                       "scf.while",
                                       "scf.yield",
                                       "tensor.bitcast",
                                       "tensor.cast",
                                       "tensor.collapse_shape",
                                       "tensor.concat",
                                       "tensor.dim",
                                       "tensor.empty",
                                       "tensor.expand_shape",
                                       "tensor.extract",
                                       "tensor.extract_slice",
                                       "tensor.from_elements",
                                       "tensor.generate",
                                       "tensor.insert",
                                       "tensor.insert_slice",
                                       "tensor.pad",
                                       "tensor.rank",
                                       "tensor.reshape",
                                       "tensor.splat",
                                       "tensor.yield"};

bool pane::isSupportedOp(OperationName name) {
  return name.isRegistered() &&
         (llvm::is_contained(wholeDialects, name.getDialectNamespace()) ||
          llvm::is_contained(singleOps, name.getStringRef()) ||
          name.hasInterface<linalg::LinalgOp>());
}

LogicalResult pane::reportUnsupported(ArrayRef<Unsupported> found) {
  if (found.empty())
    return success();
  InFlightDiagnostic error = stablehlo::emitUnsupported(
      found.front().location, "'" + found.front().name + "'");
  for (const Unsupported &op : found.drop_front())
    error.attachNote(op.location) << "'" << op.name << "' is not supported";
  if (llvm::any_of(found, [](const Unsupported &op) {
        return StringRef(op.name).ends_with("@pane_kernel");
      }))
    error.attachNote() << "that is how XLA calls Pane; lower the function "
                          "without pane.jax.kernel or pane.jax.accelerate";
  return error;
}

/// The name under which `op` is listed, if Pane cannot run it.
static std::optional<std::string> describeUnsupported(Operation *op) {
  std::string name = op->getName().getStringRef().str();
  if (auto call = dyn_cast<stablehlo::CustomCallOp>(op))
    if (stablehlo::classifyCallTarget(call.getCallTargetName()) ==
        stablehlo::CallTarget::Unknown)
      return name + " @" + call.getCallTargetName().str();
  if (!isSupportedOp(op->getName()) ||
      isa<arith::ScalingExtFOp, arith::ScalingTruncFOp, complex::BitcastOp>(op))
    return name;
  if (isa<arith::SelectOp>(op) &&
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<TupleType>))
    return name + " on tuples";
  auto narrowing = dyn_cast<arith::TruncFOp>(op);
  if (auto mode = narrowing ? narrowing.getRoundingmode() : std::nullopt;
      mode && mode != arith::RoundingMode::to_nearest_even)
    return name + " " + stringifyRoundingMode(*mode).str();
  return std::nullopt;
}

/// Gives a constant, however it is stored, as dense elements.
static LogicalResult makeDense(Operation *op) {
  auto value = op->getAttrOfType<ElementsAttr>("value");
  if (!value || isa<DenseIntOrFPElementsAttr>(value))
    return success();
  auto resource = dyn_cast<DenseResourceElementsAttr>(value);
  if (!resource)
    return stablehlo::emitUnsupported(op->getLoc(),
                                      "a constant that is not dense");
  AsmResourceBlob *blob = resource.getRawHandle().getBlob();
  if (!blob)
    return op->emitError() << "the constant's values were elided; print the "
                              "program again with large constants";
  ArrayRef<char> data = blob->getData();
  bool areBooleans = value.getElementType().isInteger(1);
  if (areBooleans && std::ssize(data) == value.getNumElements()) {
    op->setAttr("value", DenseElementsAttr::get(
                             value.getShapedType(),
                             SmallVector<bool>(data.begin(), data.end())));
    return success();
  }
  bool isSplat;
  if (areBooleans || !DenseElementsAttr::isValidRawBuffer(value.getShapedType(),
                                                          data, isSplat))
    return op->emitError() << "cannot read a resource of " << data.size()
                           << " bytes as a " << value.getType();
  op->setAttr("value",
              DenseElementsAttr::getFromRawBuffer(value.getShapedType(), data));
  return success();
}

/// These flags would let each back end give an answer of its own.
static void dropLiberties(Operation *op) {
  MLIRContext *context = op->getContext();
  if (auto real = dyn_cast<arith::ArithFastMathInterface>(op);
      real && real.getFastMathFlagsAttr())
    op->setAttr(
        real.getFastMathAttrName(),
        arith::FastMathFlagsAttr::get(context, arith::FastMathFlags::none));
  if (auto integer = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
    op->setAttr(integer.getIntegerOverflowAttrName(),
                arith::IntegerOverflowFlagsAttr::get(
                    context, arith::IntegerOverflowFlags::none));
  op->removeAttr("isExact");
  // Only the default mode is supported, and LLVM takes it better unsaid.
  op->removeAttr("roundingmode");
}

static LogicalResult checkTypes(Operation *op) {
  SmallVector<Value> values = op->getResults();
  for (Region &region : op->getRegions())
    llvm::append_range(values, region.getArguments());
  return success(llvm::all_of(values, [](Value value) {
    return succeeded(checkLimits(value.getLoc(), value.getType()));
  }));
}

static LogicalResult checkStructure(Operation *op, ModuleOp module) {
  if (isa<ModuleOp, func::FuncOp>(op)
          ? op != module && op->getParentOp() != module
          : op->getParentOp() == module && op->getNumResults())
    return op->emitOpError() << "is out of place: a program is one module of "
                                "functions";
  for (Region &region : op->getRegions())
    if (!region.empty() && !region.hasOneBlock())
      return op->emitOpError() << "has several blocks; use scf ops for "
                                  "control flow";
  dropLiberties(op);
  return failure(failed(checkTypes(op)) || failed(makeDense(op)));
}

LogicalResult pane::checkSupport(ModuleOp module) {
  SmallVector<Unsupported> found;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    // The terminator of an unsupported op says nothing new.
    bool isImplied = op->hasTrait<OpTrait::IsTerminator>() &&
                     !isSupportedOp(op->getParentOp()->getName());
    if (auto name = describeUnsupported(op); name && !isImplied)
      found.push_back({*name, op->getLoc()});
  });
  if (failed(reportUnsupported(found)))
    return failure();
  return failure(module
                     .walk([&](Operation *op) -> WalkResult {
                       return checkStructure(op, module);
                     })
                     .wasInterrupted());
}

namespace mlir::pane {
#define GEN_PASS_DEF_CHECKSUPPORT
#include "Import/Passes.h.inc"

namespace {
struct CheckSupport : impl::CheckSupportBase<CheckSupport> {
  void runOnOperation() override {
    if (failed(checkSupport(getOperation())))
      return signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
} // namespace mlir::pane
