// Steers LLVM's back end for AVX-512 around a case in which it never ends.

#include "Avx512.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

static constexpr unsigned registerBytes = 64;

static bool fillsRegistersWithBytes(Type *type) {
  auto *vector = dyn_cast<FixedVectorType>(type);
  return vector && vector->isIntOrIntVectorTy(8) &&
         vector->getNumElements() >= registerBytes &&
         vector->getNumElements() % sizeof(float) == 0;
}

static bool movesLanes(const Value *value) {
  const auto *shuffle = dyn_cast<ShuffleVectorInst>(value);
  return shuffle && getSplatIndex(shuffle->getShuffleMask()) < 0;
}

static bool computes(const Value *value) {
  return isa<BinaryOperator, CastInst, FreezeInst, IntrinsicInst, SelectInst>(
      value);
}

static bool needsFence(const Use &use) {
  return fillsRegistersWithBytes(use->getType()) &&
         ((computes(use) && movesLanes(use.getUser())) ||
          (movesLanes(use) && computes(use.getUser())));
}

static void fence(Use &use) {
  IRBuilder<> builder(cast<Instruction>(use.getUser()));
  // Only floats can pass a fence.
  auto *bytes = cast<FixedVectorType>(use->getType());
  Type *floats = FixedVectorType::get(builder.getFloatTy(),
                                      bytes->getNumElements() / sizeof(float));
  Value *fenced =
      builder.CreateArithmeticFence(builder.CreateBitCast(use, floats), floats);
  use.set(builder.CreateBitCast(fenced, bytes));
}

void mlir::pane::fenceByteShuffles(Function &function) {
  for (Instruction &user : instructions(function))
    for (Use &use : user.operands())
      if (needsFence(use))
        fence(use);
}
