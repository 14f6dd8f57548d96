// Prints the table of supported ops that docs/importing.md holds.

#include "Dialect/StableHLO/Ops.h"
#include "Import/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <map>

using namespace mlir;
using namespace mlir::pane;

/// Whether the constraints of a pointwise op let an operand have `element`.
static bool accepts(OperationName name, Type element) {
  Builder builder(name.getContext());
  Location loc = builder.getUnknownLoc();
  Block block;
  OperationState state(loc, name);
  state.addTypes(RankedTensorType::get({}, element));
  state.addOperands(block.addArgument(state.types.front(), loc));
  state.addAttribute(
      "comparison_direction",
      builder.getAttr<stablehlo::DirectionAttr>(stablehlo::Direction::EQ));
  for (const char *bits : {"exponent_bits", "mantissa_bits"})
    state.addAttribute(bits, builder.getI32IntegerAttr(1));
  OwningOpRef<Operation *> op = Operation::create(state);
  ScopedDiagnosticHandler silence(name.getContext(), [](Diagnostic &) {});
  return succeeded(name.verifyInvariants(*op));
}

static std::string describeElements(OperationName name) {
  if (!name.hasTrait<stablehlo::Pointwise>())
    return "any";
  Builder builder(name.getContext());
  Type real = builder.getF32Type();
  Type quantized = quant::UniformQuantizedType::get(
      0, builder.getI8Type(), real, /*scale=*/1, /*zeroPoint=*/0, 0, UINT8_MAX);
  const std::pair<StringRef, Type> samples[] = {
      {"boolean", builder.getI1Type()},
      {"integer", builder.getI32Type()},
      {"float", real},
      {"complex", ComplexType::get(real)},
      {"quantized", quantized}};
  SmallVector<StringRef> kinds;
  for (auto [kind, element] : samples)
    if (accepts(name, element))
      kinds.push_back(kind);
  return kinds.size() == std::size(samples) ? "any" : llvm::join(kinds, ", ");
}

static std::string quote(ArrayRef<std::string> names) {
  return names.empty() ? "" : "`" + llvm::join(names, "`, `") + "`";
}

static void printSupportedOps(MLIRContext *context, raw_ostream &out) {
  std::map<std::string, SmallVector<std::string>> opcodes;
  for (const std::string &opcode : listOpcodes(context))
    opcodes[findOpForOpcode(context, opcode)].push_back(opcode);

  out << "| Op | Elements | HLO opcode |\n|---|---|---|\n";
  std::map<StringRef, SmallVector<std::string>> others;
  auto sorted = llvm::to_vector(context->getRegisteredOperations());
  llvm::sort(sorted, [](OperationName a, OperationName b) {
    return a.getStringRef() < b.getStringRef();
  });
  for (OperationName name : sorted) {
    StringRef dialect = name.getDialectNamespace();
    if (dialect == "stablehlo" || dialect == "chlo")
      out << "| `" << name << "` | " << describeElements(name) << " | "
          << quote(opcodes[name.getStringRef().str()]) << " |\n";
    else if (isSupportedOp(name) &&
             llvm::is_contained(
                 {"cf", "check", "func", "quant", "scf", "sdy", "tensor"},
                 dialect))
      others[dialect].push_back(name.stripDialect().str());
  }
  out << "\n| Dialect | Ops |\n|---|---|\n| HLO | " << quote(opcodes[""])
      << " |\n";
  for (auto &[dialect, names] : others)
    out << "| `" << dialect << "` | " << quote(names) << " |\n";
}

namespace mlir::pane {
#define GEN_PASS_DEF_PRINTSUPPORTEDOPS
#include "Import/Passes.h.inc"

namespace {
struct PrintSupportedOps : impl::PrintSupportedOpsBase<PrintSupportedOps> {
  void runOnOperation() override {
    printSupportedOps(&getContext(), llvm::outs());
    markAllAnalysesPreserved();
  }
};
} // namespace
} // namespace mlir::pane
