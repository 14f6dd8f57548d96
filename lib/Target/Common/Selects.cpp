// Keeps LLVM's back ends from taking a choice between floats for an extremum.

#include "Target/Common/Selects.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

void mlir::pane::selectAsIntegers(Function &function,
                                  function_ref<bool(Constant &)> isAtRisk) {
  auto isBoundAtRisk = [&](llvm::Value *value) {
    return isa<Constant>(value) && isAtRisk(*cast<Constant>(value));
  };
  for (Instruction &op : make_early_inc_range(instructions(function))) {
    auto *select = dyn_cast<SelectInst>(&op);
    auto *test = select ? dyn_cast<FCmpInst>(select->getCondition()) : nullptr;
    llvm::Type *type = op.getType();
    if (!test || !type->isFPOrFPVectorTy() ||
        none_of(test->operand_values(), isBoundAtRisk))
      continue;
    IRBuilder<> builder(select);
    llvm::Type *bits =
        type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits()));
    llvm::Value *first = builder.CreateBitCast(select->getTrueValue(), bits);
    llvm::Value *second = builder.CreateBitCast(select->getFalseValue(), bits);
    select->replaceAllUsesWith(
        builder.CreateBitCast(builder.CreateSelect(test, first, second), type));
    select->eraseFromParent();
  }
}
