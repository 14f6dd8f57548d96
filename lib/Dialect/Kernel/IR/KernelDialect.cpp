// The dialect, its attributes, and the syntax of a box.

#include "Dialect/Kernel/IR/KernelOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::pane::kernel;

/// `(%i < 4, %j < %n, %k < %m max 64) { ... }`
static ParseResult
parseBox(OpAsmParser &parser,
         SmallVectorImpl<OpAsmParser::UnresolvedOperand> &dynamicExtents,
         DenseI64ArrayAttr &staticExtents, DenseI64ArrayAttr &limits,
         Region &body) {
  Builder &b = parser.getBuilder();
  SmallVector<OpAsmParser::Argument> indices;
  SmallVector<int64_t> extents, bounds;
  auto parseDimension = [&]() -> ParseResult {
    if (parser.parseArgument(indices.emplace_back()) || parser.parseLess())
      return failure();
    indices.back().type = b.getIndexType();
    int64_t &extent = extents.emplace_back(ShapedType::kDynamic);
    OptionalParseResult number = parser.parseOptionalInteger(extent);
    int64_t &bound = bounds.emplace_back(extent);
    if (number.has_value())
      return *number;
    return failure(parser.parseOperand(dynamicExtents.emplace_back()) ||
                   (succeeded(parser.parseOptionalKeyword("max")) &&
                    parser.parseInteger(bound)));
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren,
                                     parseDimension))
    return failure();
  staticExtents = b.getDenseI64ArrayAttr(extents);
  limits = b.getDenseI64ArrayAttr(bounds);
  if (parser.parseRegion(body, indices))
    return failure();
  LaunchOp::ensureTerminator(body, b,
                             parser.getEncodedSourceLoc(parser.getNameLoc()));
  return success();
}

static void printBox(OpAsmPrinter &printer, Operation *,
                     OperandRange dynamicExtents,
                     ArrayRef<int64_t> staticExtents, ArrayRef<int64_t> limits,
                     Region &body) {
  auto next = dynamicExtents.begin();
  printer << '(';
  llvm::interleaveComma(llvm::seq(limits.size()), printer, [&](size_t d) {
    printer << body.getArgument(d) << " < ";
    if (ShapedType::isStatic(staticExtents[d])) {
      printer << staticExtents[d];
      return;
    }
    printer << *next++;
    if (ShapedType::isStatic(limits[d]))
      printer << " max " << limits[d];
  });
  printer << ") ";
  printer.printRegion(body, /*printEntryBlockArgs=*/false,
                      /*printBlockTerminators=*/false);
}

#include "Dialect/Kernel/IR/KernelDialect.cpp.inc"
#include "Dialect/Kernel/IR/KernelInterfaces.cpp.inc"

#define GET_OP_CLASSES
#include "Dialect/Kernel/IR/KernelOps.cpp.inc"

void KernelDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "Dialect/Kernel/IR/KernelOps.cpp.inc"
      >();
}

static std::optional<uint64_t> getNumber(Attribute attribute) {
  auto number = dyn_cast<IntegerAttr>(attribute);
  if (!number || !number.getType().isSignlessInteger(64) || number.getInt() < 0)
    return std::nullopt;
  return number.getInt();
}

LogicalResult KernelDialect::verifyOperationAttribute(Operation *op,
                                                      NamedAttribute named) {
  auto type = dyn_cast<TypeAttr>(named.getValue());
  if (named.getName() == attrs::signature &&
      !(type && isa<FunctionType>(type.getValue())))
    return op->emitError() << named.getName() << " must be a function type";
  if (named.getName() == attrs::maxTrips && !getNumber(named.getValue()))
    return op->emitError() << named.getName() << " must be a count";
  return success();
}

LogicalResult KernelDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                      unsigned argument,
                                                      NamedAttribute named) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  if (named.getName() != attrs::mayAlias || !function)
    return success();
  std::optional<uint64_t> donor = getNumber(named.getValue());
  ArrayRef<Type> types = function.getArgumentTypes();
  if (!donor || *donor >= argument || types[*donor] != types[argument])
    return op->emitError() << named.getName()
                           << " must name an earlier argument of the same type";
  return success();
}
