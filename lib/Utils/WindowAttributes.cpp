// Reads, prints and checks the parts of a window op. Labels such as (W3) are
// those of docs/semantics.md.

#include "Utils/WindowAttributes.h"
#include "Support/Limits.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::pane;

WindowAttributes WindowAttributes::get(Builder &builder,
                                       ArrayRef<WindowAxis> axes) {
  auto collect = [&](int64_t WindowAxis::*member) {
    return llvm::map_to_vector(
        axes, [&](const WindowAxis &axis) { return axis.*member; });
  };
  auto unlessOnes = [&](int64_t WindowAxis::*member) {
    SmallVector<int64_t> values = collect(member);
    return llvm::count(values, 1) == std::ssize(values)
               ? nullptr
               : builder.getDenseI64ArrayAttr(values);
  };
  SmallVector<int64_t> pairs;
  for (const WindowAxis &axis : axes)
    pairs.append({axis.low, axis.high});
  DenseIntElementsAttr padding;
  if (llvm::count(pairs, 0) != std::ssize(pairs))
    padding = DenseIntElementsAttr::get(
        RankedTensorType::get({std::ssize(axes), 2}, builder.getI64Type()),
        pairs);

  return {builder.getDenseI64ArrayAttr(collect(&WindowAxis::size)),
          unlessOnes(&WindowAxis::stride),
          unlessOnes(&WindowAxis::baseDilation),
          unlessOnes(&WindowAxis::windowDilation), padding};
}

FailureOr<SmallVector<WindowAxis>>
WindowAttributes::readAxes(int64_t rank, std::optional<Location> loc) const {
  SmallVector<WindowAxis> axes(rank);
  for (auto [name, member, values] :
       {std::tuple{"window size", &WindowAxis::size, sizes},
        {"stride", &WindowAxis::stride, strides},
        {"base dilation", &WindowAxis::baseDilation, baseDilations},
        {"window dilation", &WindowAxis::windowDilation, windowDilations}}) {
    if (!values)
      continue;
    if (values.size() != rank) // (W3)
      return emitOptionalError(loc, "got ", values.size(), " ", name,
                               "s, but the input has rank ", rank);
    for (auto [d, value] : llvm::enumerate(values.asArrayRef())) {
      if (value < 1) // (W4)
        return emitOptionalError(loc, name, " ", value, " in dimension ", d,
                                 " is not positive");
      axes[d].*member = value;
    }
  }
  if (!padding || (rank == 0 && padding.empty()))
    return axes;
  if (padding.getType().getShape() != ArrayRef<int64_t>{rank, 2}) // (W5)
    return emitOptionalError(loc, "padding is a ", padding.getType(),
                             ", but the input needs ", rank, " pairs");
  auto next = padding.value_begin<int64_t>();
  for (WindowAxis &axis : axes) {
    axis.low = *next++;
    axis.high = *next++;
  }
  return axes;
}

FailureOr<SmallVector<int64_t>>
WindowAttributes::countWindows(ArrayRef<int64_t> input,
                               std::optional<Location> loc) const {
  FailureOr<SmallVector<WindowAxis>> axes = readAxes(input.size(), loc);
  if (failed(axes))
    return failure();
  SmallVector<int64_t> shape;
  uint64_t elements = 1;
  for (auto [d, axis, size] : llvm::enumerate(*axes, input)) {
    bool isKnown = ShapedType::isStatic(size);
    std::optional<int64_t> windows = axis.getResultSize(isKnown ? size : 0);
    if (!windows) // (W6)
      return emitOptionalError(
          loc, "the window, stride, padding or dilated input in dimension ", d,
          " is longer than the limit of 2^60");
    shape.push_back(isKnown ? *windows
                            : axis.getFixedResultSize().value_or(size));
    // A window that covers an axis of any size is as long as that axis.
    if (isKnown || axis.size != maxExtent)
      elements = llvm::SaturatingMultiply<uint64_t>(elements, axis.size);
  }
  if (elements > uint64_t{WindowAxis::maxLength}) // (W6)
    return emitOptionalError(
        loc, "the window has more elements than the limit of 2^60");
  return shape;
}

ParseResult pane::parsePadding(OpAsmParser &parser,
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

void pane::printPadding(OpAsmPrinter &printer, Operation *,
                        DenseIntElementsAttr padding) {
  auto values = padding.getValues<int64_t>();
  printer << '[';
  llvm::interleaveComma(llvm::seq(padding.size() / 2), printer, [&](int64_t d) {
    printer << '[' << values[2 * d] << ", " << values[2 * d + 1] << ']';
  });
  printer << ']';
}

ParseResult pane::parseReducer(OpAsmParser &parser, Region &reducer,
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

void pane::printReducer(OpAsmPrinter &printer, Operation *, Region &reducer,
                        TypeRange) {
  printer.printRegion(reducer);
}

LogicalResult pane::verifyReducer(Operation *window, TypeRange accumulators,
                                  StringRef yieldName) {
  Block &body = window->getRegion(0).front();
  SmallVector<Type> arguments(accumulators);
  llvm::append_range(arguments, accumulators);
  if (!llvm::equal(body.getArgumentTypes(), arguments)) // (W9)
    return window->emitOpError() << "reducer takes (" << body.getArgumentTypes()
                                 << "), but must take (" << arguments << ")";
  Operation &yield = body.back();
  if (yield.getName().getStringRef() != yieldName) // (W10)
    return window->emitOpError() << "reducer must end in '" << yieldName << "'";
  if (!llvm::equal(yield.getOperandTypes(), accumulators)) // (W10)
    return window->emitOpError()
           << "reducer yields (" << yield.getOperandTypes()
           << "), but must yield (" << accumulators << ")";
  if (!isMemoryEffectFree(window)) // (W11)
    return window->emitOpError() << "reducer must be free of side effects";
  return success();
}
