// The ops of the chlo dialect.

#include "Dialect/StableHLO/Dialects.h"
#include "Signature.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::pane::stablehlo;

#define GET_OP_CLASSES
#include "Dialect/StableHLO/Chlo.h.inc"
#define GET_OP_CLASSES
#include "Dialect/StableHLO/Chlo.cpp.inc"

void ChloDialect::initialize() {
  allowUnknownOperations();
  addOperations<
#define GET_OP_LIST
#include "Dialect/StableHLO/Chlo.cpp.inc"
      >();
}
