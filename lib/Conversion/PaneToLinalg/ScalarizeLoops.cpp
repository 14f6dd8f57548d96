// Makes loops and branches carry integer scalars instead of rank-0 tensors.

#include "Conversion/PaneToLinalg/Passes.h"
#include "Dialect/Pane/Types.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::pane {
#define GEN_PASS_DEF_SCALARIZELOOPS
#include "Conversion/PaneToLinalg/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

namespace {
struct ScalarizeLoopsPass : pane::impl::ScalarizeLoopsBase<ScalarizeLoopsPass> {
  void runOnOperation() override {
    TypeConverter converter;
    converter.addConversion([](Type type) -> Type {
      // A float is data, which should not leave the device in every step.
      auto tensor = dyn_cast<RankedTensorType>(type);
      if (tensor && tensor.getRank() == 0 &&
          tensor.getElementType().isIntOrIndex())
        return getStorageType(tensor.getElementType());
      return type;
    });
    converter.addSourceMaterialization([](OpBuilder &b, Type type,
                                          ValueRange scalar, Location loc) {
      Value tensor =
          tensor::FromElementsOp::create(b, loc, getStorageType(type), scalar);
      return castFromStorage(b, loc, tensor, type);
    });
    converter.addTargetMaterialization(
        [](OpBuilder &b, Type, ValueRange tensor, Location loc) -> Value {
          return tensor::ExtractOp::create(
              b, loc, castToStorage(b, loc, tensor.front()), ValueRange());
        });

    ConversionTarget target(getContext());
    RewritePatternSet patterns(&getContext());
    scf::populateSCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                         target);
    if (failed(applyPartialConversion(getOperation(), target,
                                      std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
