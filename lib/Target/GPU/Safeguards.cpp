// Rewrites of LLVM IR that keep the GPU back ends from changing its meaning.

#include "Safeguards.h"
#include "Target/Common/Selects.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

void mlir::pane::separateHalfConversions(Function &function) {
  for (Instruction &conversion : instructions(function)) {
    if (!isa<FPTruncInst>(conversion) ||
        !conversion.getType()->getScalarType()->isHalfTy())
      continue;
    IRBuilder<> builder(&conversion);
    auto hide = [&](llvm::Value *scalar) {
      llvm::Type *type = scalar->getType();
      CallInst *call = builder.CreateCall(
          InlineAsm::get(llvm::FunctionType::get(type, type, false), "", "=v,0",
                         /*hasSideEffects=*/false),
          scalar);
      call->setDoesNotAccessMemory();
      return call;
    };
    llvm::Value *source = conversion.getOperand(0);
    if (auto *vector = dyn_cast<llvm::FixedVectorType>(source->getType()))
      for (unsigned lane : seq(vector->getNumElements()))
        source = builder.CreateInsertElement(
            source, hide(builder.CreateExtractElement(source, lane)), lane);
    else
      source = hide(source);
    conversion.setOperand(0, source);
  }
}

void mlir::pane::selectZerosAsIntegers(Function &function) {
  selectAsIntegers(function,
                   [](Constant &bound) { return !bound.isFiniteNonZeroFP(); });
}

void mlir::pane::separateFloatPairs(Function &function) {
  for (Instruction &op : make_early_inc_range(instructions(function))) {
    auto *type = dyn_cast<llvm::FixedVectorType>(op.getType());
    auto *arithmetic = dyn_cast<BinaryOperator>(&op);
    if (!arithmetic || !type || !type->getElementType()->isFloatTy())
      continue;
    IRBuilder<> builder(&op);
    llvm::Value *result = PoisonValue::get(type);
    for (unsigned lane : seq(type->getNumElements())) {
      llvm::Value *left = builder.CreateExtractElement(op.getOperand(0), lane);
      llvm::Value *right = builder.CreateExtractElement(op.getOperand(1), lane);
      result = builder.CreateInsertElement(
          result, builder.CreateBinOp(arithmetic->getOpcode(), left, right),
          lane);
    }
    op.replaceAllUsesWith(result);
    op.eraseFromParent();
  }
}

/// Only a buffer that no thread writes has its size noted. An aligned load
/// stays within it, if that size is a whole number of such loads.
static bool canLoadAllLanes(const IntrinsicInst &load) {
  const auto *buffer =
      dyn_cast<Argument>(getUnderlyingObject(load.getArgOperand(0)));
  uint64_t size = buffer ? buffer->getDereferenceableBytes() : 0;
  return size > 0 &&
         size % load.getDataLayout().getTypeStoreSize(load.getType()) == 0;
}

void mlir::pane::unmaskAccesses(Function &function) {
  function.addFnAttr(llvm::Attribute::NoImplicitFloat);
  for (Instruction &op : make_early_inc_range(instructions(function))) {
    auto *access = dyn_cast<IntrinsicInst>(&op);
    Intrinsic::ID kind = access ? access->getIntrinsicID() : 0;
    bool isStore = kind == Intrinsic::masked_store;
    if (!isStore && kind != Intrinsic::masked_load)
      continue;
    if (!isStore && canLoadAllLanes(*access))
      continue;
    IRBuilder<> builder(access);
    llvm::Value *values = access->getArgOperand(isStore ? 0 : 2);
    auto *type = cast<llvm::FixedVectorType>(values->getType());
    auto *mask = cast<Constant>(access->getArgOperand(isStore + 1));
    llvm::Type *element = type->getElementType();
    Align alignment = function.getDataLayout().getABITypeAlign(element);
    for (unsigned lane : seq(type->getNumElements())) {
      if (mask->getAggregateElement(lane)->isNullValue())
        continue;
      llvm::Value *pointer = builder.CreateConstGEP1_32(
          element, access->getArgOperand(isStore), lane);
      if (isStore)
        builder.CreateAlignedStore(builder.CreateExtractElement(values, lane),
                                   pointer, alignment);
      else
        values = builder.CreateInsertElement(
            values, builder.CreateAlignedLoad(element, pointer, alignment),
            lane);
    }
    if (!isStore)
      access->replaceAllUsesWith(values);
    access->eraseFromParent();
  }
}
