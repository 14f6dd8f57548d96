// Hands the calls that are marked `pane.tasks` to the runtime's threads.

#include "TaskCalls.h"
#include "Dialect/Kernel/IR/KernelOps.h"
#include "Utils/RuntimeCall.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::pane;

static Value getField(ImplicitLocOpBuilder &b, Value context,
                      LLVM::LLVMStructType layout, int32_t field) {
  return LLVM::GEPOp::create(b, context.getType(), layout, context,
                             ArrayRef<LLVM::GEPArg>{0, field});
}

/// A function `(context, begin, end)` that makes `call` for that range.
static LLVM::LLVMFuncOp buildRangeFunction(LLVM::CallOp call,
                                           LLVM::LLVMStructType layout,
                                           SymbolTable &symbols) {
  ImplicitLocOpBuilder b(call.getLoc(), call.getContext());
  auto type = LLVM::LLVMFunctionType::get(
      b.getType<LLVM::LLVMVoidType>(),
      {b.getType<LLVM::LLVMPointerType>(), b.getI64Type(), b.getI64Type()});
  auto function = LLVM::LLVMFuncOp::create(
      b, (*call.getCallee() + ".range").str(), type, LLVM::Linkage::Internal);
  symbols.insert(function);
  b.setInsertionPointToStart(function.addEntryBlock(b));
  SmallVector<Value> operands(function.getArguments().drop_front());
  for (auto [field, fieldType] : llvm::enumerate(layout.getBody()))
    operands.push_back(LLVM::LoadOp::create(
        b, fieldType, getField(b, function.getArgument(0), layout, field)));
  LLVM::CallOp::create(b, TypeRange(), call.getCalleeAttr(), operands);
  LLVM::ReturnOp::create(b, ValueRange());
  return function;
}

static void lower(LLVM::CallOp call, SymbolTable &symbols) {
  ValueRange shared = call.getArgOperands().drop_front(2);
  auto layout = LLVM::LLVMStructType::getLiteral(
      call.getContext(), llvm::to_vector(shared.getTypes()));
  // Anywhere but in the entry block, a loop would grow the stack.
  auto b = ImplicitLocOpBuilder::atBlockBegin(
      call.getLoc(), &call->getParentRegion()->front());
  Value context = LLVM::AllocaOp::create(b, b.getType<LLVM::LLVMPointerType>(),
                                         layout, createI32(b, 1));
  b.setInsertionPoint(call);
  for (auto [field, value] : llvm::enumerate(shared))
    LLVM::StoreOp::create(b, value, getField(b, context, layout, field));
  Value run =
      LLVM::AddressOfOp::create(b, buildRangeFunction(call, layout, symbols));
  callRuntime(b, call->getParentOfType<ModuleOp>(), "paneRunTasks", {},
              {run, context, call.getArgOperands()[1]});
  call.erase();
}

static bool isWellFormed(LLVM::CallOp call) {
  OperandRange operands = call.getArgOperands();
  return call.getCallee() && call.getNumResults() == 0 &&
         operands.size() >= 2 && matchPattern(operands[0], m_Zero()) &&
         operands[0].getType().isInteger(64) &&
         operands[1].getType().isInteger(64);
}

LogicalResult pane::lowerTaskCalls(ModuleOp module) {
  SmallVector<LLVM::CallOp> calls;
  module.walk([&](LLVM::CallOp call) {
    if (call->hasAttr(kernel::attrs::tasks))
      calls.push_back(call);
  });
  if (calls.empty())
    return success();
  SymbolTable symbols(module);
  for (LLVM::CallOp call : calls) {
    if (!isWellFormed(call))
      return call.emitError("a call marked '")
             << kernel::attrs::tasks
             << "' must start with the indices 0 and a count, and have no "
                "result";
    lower(call, symbols);
  }
  return success();
}
