// Rewrites of LLVM IR that keep the GPU back ends from changing its meaning.

#ifndef PANE_TARGET_GPU_SAFEGUARDS_H
#define PANE_TARGET_GPU_SAFEGUARDS_H

namespace llvm {
class Function;
} // namespace llvm

namespace mlir::pane {

/// AMD's back end would merge a product and its conversion to f16 into a fused
/// multiply-add of +0, which loses the sign of a zero. An empty piece of
/// assembly between the two hides one from the other.
void separateHalfConversions(llvm::Function &function);

/// Both back ends would turn `x < 0 ? x : 0` and its like into a minimum or a
/// maximum, which picks the other zero if x is -0. They leave integers alone.
void selectZerosAsIntegers(llvm::Function &function);

/// From sm_100 on, f32 arithmetic has instructions for pairs. ptxas fuses their
/// products and sums, even with .rn and --fmad=false.
void separateFloatPairs(llvm::Function &function);

/// In joining accesses, LLVM also spans elements that are not asked for, under
/// a mask. NVIDIA's back end would load those too, though another thread may
/// write them or the buffer may have ended. So this takes such accesses apart,
/// unless they are safe, and keeps the back end from joining any more.
void unmaskAccesses(llvm::Function &function);

} // namespace mlir::pane

#endif // PANE_TARGET_GPU_SAFEGUARDS_H
