// Proves that an index in a kernel is not negative.

#include "Signs.h"
#include "Analysis/LinearForm.h"
#include "Dialect/Kernel/IR/Builders.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::pane;

/// Whether `index` is a sum of counters and of other terms that are never
/// negative. The search is cut short, since it may meet a term many times.
static bool isNeverNegative(Value index, int depth = 0) {
  constexpr int maxDepth = 4;
  auto isKnown = [&](Value term) { return isNeverNegative(term, depth + 1); };
  LinearForm form = LinearForm::of(index);
  // What counts down is least at its last step.
  for (auto [term, factor] : llvm::to_vector(form.terms)) {
    auto counter = dyn_cast<BlockArgument>(term);
    auto loop = dyn_cast_if_present<kernel::ParallelOp>(
        counter ? counter.getOwner()->getParentOp() : nullptr);
    if (!loop || factor >= 0)
      continue;
    kernel::Extent extent = getExtents(loop)[counter.getArgNumber()];
    form.terms[term] = 0;
    form.constant += factor * ((extent.size ? 0 : extent.limit) - 1);
    if (extent.size)
      form.add(extent.size, factor);
  }
  return depth < maxDepth && form.constant >= 0 &&
         llvm::all_of(
             form.terms,
             [&](auto &entry) {
               auto [term, factor] = entry;
               Operation *op = term.getDefiningOp();
               if (factor <= 0)
                 return factor == 0;
               if (!op)
                 return isa_and_present<kernel::ParallelOp, kernel::FoldOp>(
                     term.getParentBlock()->getParentOp());
               if (isa<arith::MaxSIOp>(op))
                 return llvm::any_of(op->getOperands(), isKnown);
               return isa<arith::DivUIOp, arith::RemUIOp, arith::MinSIOp>(op) &&
                      llvm::all_of(op->getOperands(), isKnown);
             });
}

/// Whether `condition` holds only if `0 <= index < some size`.
static bool bounds(Value condition, Value index, int depth = 0) {
  constexpr int maxDepth = 8;
  if (auto both = condition.getDefiningOp<arith::AndIOp>();
      both && depth < maxDepth)
    return bounds(both.getLhs(), index, depth + 1) ||
           bounds(both.getRhs(), index, depth + 1);
  auto test = condition.getDefiningOp<arith::CmpIOp>();
  return test && test.getPredicate() == arith::CmpIPredicate::ult &&
         test.getLhs() == index && isNeverNegative(test.getRhs());
}

bool pane::cannotBeNegative(Value index, Operation *user) {
  for (Block *block = user->getBlock(); block && block->getParentOp();
       block = block->getParentOp()->getBlock())
    if (auto branch = dyn_cast<scf::IfOp>(block->getParentOp());
        branch && branch.thenBlock() == block &&
        bounds(branch.getCondition(), index))
      return true;
  return isNeverNegative(index);
}
