// Steers LLVM's back end for AArch64 around what it does slowly or wrongly.

#include "Arm.h"
#include "Target/Common/Chip.h"
#include "Target/Common/Selects.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using mlir::pane::neonBytes;

static bool isBf16(const Instruction &instruction) {
  return instruction.getType()->getScalarType()->isBFloatTy();
}

static bool permutesLanes(const Instruction &instruction) {
  const auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction);
  int start = 0;
  return shuffle && !shuffle->isConcat() && !shuffle->isIdentityWithPadding() &&
         !shuffle->isExtractSubvectorMask(start) &&
         getSplatIndex(shuffle->getShuffleMask()) < 0;
}

void mlir::pane::chooseSve(Function &function, int64_t vectorBytes) {
  unsigned scale = vectorBytes / neonBytes;
  // LLVM crashes on some SVE vectors of bf16.
  if (scale == 1 || any_of(instructions(function), isBf16))
    return;
  // It permutes SVE's vectors through the stack, but two of NEON's in
  // registers. With four for each, a kernel would spill, and lose its masked
  // accesses.
  if (scale > 2 || none_of(instructions(function), permutesLanes))
    function.addFnAttr(llvm::Attribute::getWithVScaleRangeArgs(
        function.getContext(), scale, scale));
}

static bool isLongMask(const Instruction *instruction) {
  auto *type = dyn_cast<FixedVectorType>(instruction->getType());
  return type && type->isIntOrIntVectorTy(1) &&
         type->getNumElements() > neonBytes;
}

/// Otherwise a long mask goes from block to block as a scalar for each lane.
static void passMasksAsBytes(Function &function) {
  IRBuilder<> builder(function.getContext());
  for (Instruction *mask : filter_to_vector(
           make_pointer_range(instructions(function)), isLongMask)) {
    llvm::Value *bytes = nullptr;
    for (Use &use : make_early_inc_range(mask->uses())) {
      auto *user = cast<Instruction>(use.getUser());
      if (user->getParent() == mask->getParent() || isa<PHINode>(user))
        continue;
      if (!bytes) {
        builder.SetInsertPoint(*mask->getInsertionPointAfterDef());
        bytes =
            builder.CreateSExt(mask, mask->getType()->getWithNewBitWidth(8));
      }
      builder.SetInsertPoint(user);
      use.set(builder.CreateTrunc(bytes, mask->getType()));
    }
  }
}

void mlir::pane::prepareForArm(Function &function) {
  // `x > c ? x : c` would become fmaxnm, which gives NaN for a signalling NaN.
  selectAsIntegers(function, [](Constant &) { return true; });
  passMasksAsBytes(function);
}
