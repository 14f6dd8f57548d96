// Prepares the function that is about to run, before the import pipeline.

#include "Import/Entry.h"
#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Dialect/StableHLO/Annotations.h"
#include "Dialect/StableHLO/Ops.h"
#include "Import/Passes.h"
#include "Import/Shapes.h"
#include "Utils/Builders.h"
#include "Utils/Simplify.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;

constexpr StringLiteral checkAttribute = "pane.check";

LogicalResult pane::refineArguments(func::FuncOp function,
                                    ArrayRef<ArrayRef<int64_t>> shapes) {
  if (failed(checkSupport(function->getParentOfType<ModuleOp>())) ||
      failed(inlineCalls(function)))
    return failure();
  function.getContext()
      ->loadDialect<arith::ArithDialect, cf::ControlFlowDialect,
                    math::MathDialect, scf::SCFDialect,
                    tensor::TensorDialect>();
  for (auto check : function.getOps<cf::AssertOp>())
    if (checksExtents(check))
      markShapeCheck(check);
  for (auto [argument, shape] : llvm::zip(function.getArguments(), shapes)) {
    auto declared = dyn_cast<TensorType>(argument.getType());
    if (!declared)
      continue;
    Type given = RankedTensorType::get(shape, declared.getElementType());
    if (failed(verifyCompatibleShape(given, declared)))
      return emitError(argument.getLoc())
             << "input " << argument.getArgNumber() << " is a " << given
             << ", but @" << function.getName() << " takes " << declared;
    argument.setType(given);
  }
  return refineShapes(function);
}

bool pane::unboxScalar(func::FuncOp function, unsigned number) {
  BlockArgument argument = function.getArgument(number);
  auto type = cast<RankedTensorType>(argument.getType());
  Type element = getStorageType(type.getElementType());
  if (type.getRank() != 0 || !element.isIntOrFloat())
    return false;
  auto uses = llvm::to_vector(llvm::make_pointer_range(argument.getUses()));
  auto b =
      ImplicitLocOpBuilder::atBlockBegin(argument.getLoc(), &function.front());
  argument.setType(b.getIntegerType(8 * getElementBytes(element)));
  function.setArgAttrs(number, DictionaryAttr::get(b.getContext()));
  function.setType(b.getFunctionType(function.front().getArgumentTypes(),
                                     function.getResultTypes()));
  b.getContext()->loadDialect<arith::ArithDialect, tensor::TensorDialect>();
  Value scalar = argument;
  if (element.isInteger(1))
    scalar = arith::CmpIOp::create(
        b, arith::CmpIPredicate::ne, scalar,
        arith::ConstantOp::create(b, b.getZeroAttr(scalar.getType())));
  else if (unsigned width = element.getIntOrFloatBitWidth(); width < 8)
    scalar = arith::TruncIOp::create(b, b.getIntegerType(width), scalar);
  if (element != scalar.getType())
    scalar = arith::BitcastOp::create(b, element, scalar);
  Value stored = tensor::FromElementsOp::create(
      b, RankedTensorType::get({}, element), scalar);
  Value boxed = castFromStorage(b, b.getLoc(), stored, type);
  for (OpOperand *use : uses) {
    use->set(boxed);
    // So that reads fold to the scalar.
    Operation *user = use->getOwner();
    if (isStorageCast(user) && user->getResult(0).getType() == stored.getType())
      user->getResult(0).replaceAllUsesWith(stored);
  }
  simplify(function);
  return true;
}

void pane::liftChecks(func::FuncOp function) {
  WalkResult search = function->getParentOp()->walk([](Operation *op) {
    return WalkResult(failure(stablehlo::isCheck(op)));
  });
  if (!search.wasInterrupted() || !function.getBody().hasOneBlock())
    return;
  // The import pipeline will report why the calls cannot be inlined.
  ScopedDiagnosticHandler silence(function.getContext(), [](Diagnostic &) {});
  if (failed(checkSupport(function->getParentOfType<ModuleOp>())) ||
      failed(inlineCalls(function)))
    return;

  function.getContext()->loadDialect<stablehlo::StableHLODialect>();
  Operation *exit = function.front().getTerminator();
  for (Operation &op : llvm::make_early_inc_range(function.front())) {
    if (!stablehlo::isCheck(&op))
      continue;
    OpBuilder builder(&op);
    stablehlo::Expectation check = stablehlo::readCheck(&op);
    Value actual = op.getOperand(0);
    Value expected = check.constant
                         ? stablehlo::ConstantOp::create(
                               builder, op.getLoc(), actual.getType(),
                               ElementsAttr(check.constant))
                         : op.getOperand(1);
    Attribute record = builder.getDictionaryAttr(
        {{"name", builder.getStringAttr(check.name)},
         {"location", LocationAttr(op.getLoc())},
         {"tolerance", builder.getF64FloatAttr(check.tolerance)},
         {"max_ulps", builder.getI64IntegerAttr(check.maxUlps)}});
    unsigned first = function.getNumResults();
    exit->insertOperands(first, {actual, expected});
    function.setType(function.getFunctionType().clone(
        function.getArgumentTypes(), exit->getOperandTypes()));
    function.setResultAttr(first, checkAttribute, record);
    for (Value passed : op.getResults())
      passed.replaceAllUsesWith(stablehlo::ConstantOp::create(
          builder, op.getLoc(), passed.getType(),
          ElementsAttr(DenseElementsAttr::get(
              cast<ShapedType>(passed.getType()), true))));
    op.erase();
  }
}

SmallVector<LiftedCheck> pane::getLiftedChecks(func::FuncOp function) {
  SmallVector<LiftedCheck> checks;
  for (unsigned i = 0; i + 1 < function.getNumResults(); ++i) {
    auto record =
        function.getResultAttrOfType<DictionaryAttr>(i, checkAttribute);
    if (!record)
      continue;
    auto name = record.getAs<StringAttr>("name");
    auto location = record.getAs<LocationAttr>("location");
    auto tolerance = record.getAs<FloatAttr>("tolerance");
    auto maxUlps = record.getAs<IntegerAttr>("max_ulps");
    if (name && location && tolerance && maxUlps)
      checks.push_back({i, name, location, tolerance.getValueAsDouble(),
                        maxUlps.getValue().getLimitedValue()});
  }
  return checks;
}
