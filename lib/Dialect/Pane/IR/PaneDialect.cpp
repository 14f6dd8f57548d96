// The dialect, and the syntax that format strings cannot express.

#include "Dialect/Pane/PaneOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace mlir::pane;

/// `[[low, high], ...]`
static ParseResult parsePadding(OpAsmParser &parser,
                                DenseIntElementsAttr &padding) {
  SmallVector<int64_t> values;
  auto parsePair = [&] {
    return failure(
        parser.parseLSquare() || parser.parseInteger(values.emplace_back()) ||
        parser.parseComma() || parser.parseInteger(values.emplace_back()) ||
        parser.parseRSquare());
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, parsePair))
    return failure();
  auto type = RankedTensorType::get({std::ssize(values) / 2, 2},
                                    parser.getBuilder().getI64Type());
  padding = DenseIntElementsAttr::get(type, values);
  return success();
}

static void printPadding(OpAsmPrinter &printer, Operation *,
                         DenseIntElementsAttr padding) {
  auto values = padding.getValues<int64_t>();
  printer << '[';
  llvm::interleaveComma(llvm::seq(padding.size() / 2), printer, [&](int64_t d) {
    printer << '[' << values[2 * d] << ", " << values[2 * d + 1] << ']';
  });
  printer << ']';
}

/// The inits have the types of the region's accumulators.
static ParseResult parseReducer(OpAsmParser &parser, Region &reducer,
                                SmallVectorImpl<Type> &initTypes) {
  SMLoc loc = parser.getCurrentLocation();
  if (parser.parseRegion(reducer))
    return failure();
  if (reducer.empty() || reducer.getNumArguments() % 2 != 0)
    return parser.emitError(loc, "the reducer must take N accumulators and "
                                 "then N elements");
  for (unsigned i : llvm::seq(reducer.getNumArguments() / 2))
    initTypes.push_back(reducer.getArgument(i).getType());
  return success();
}

static void printReducer(OpAsmPrinter &printer, Operation *, Region &reducer,
                         TypeRange) {
  printer.printRegion(reducer);
}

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
