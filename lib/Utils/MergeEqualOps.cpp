// Merges equal ops, in time that is linear in their number.
//
// MLIR hashes an op without its regions, so it would compare each map with all
// others of its shape. While it runs, an attribute tells them apart.

#include "Utils/MergeEqualOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Transforms/CSE.h"

using namespace mlir;

namespace {

/// Hashes how values are computed, so that ops which may merge hash alike even
/// before their operands have merged.
class Fingerprints {
public:
  /// An op comes after those before it and those inside it.
  size_t add(Operation *op) {
    size_t inputs = ofOperands(op);
    for (Region &region : op->getRegions())
      if (!region.empty() && !region.front().empty())
        inputs = llvm::hash_combine(inputs, ofOperands(&region.front().back()));
    size_t hash = llvm::hash_combine(op->getName(), op->getRawDictionaryAttrs(),
                                     op->hashProperties(), inputs);
    for (OpResult result : op->getResults())
      known[result] =
          llvm::hash_combine(hash, result.getResultNumber(), result.getType());
    return hash;
  }

private:
  size_t of(Value value) const {
    if (auto argument = dyn_cast<BlockArgument>(value))
      return llvm::hash_value(argument.getArgNumber());
    return known.lookup(value);
  }

  size_t ofOperands(Operation *op) const {
    bool commutes = op->hasTrait<OpTrait::IsCommutative>();
    size_t hash = 0;
    for (Value operand : op->getOperands())
      hash = commutes ? hash + of(operand)
                      : size_t(llvm::hash_combine(hash, of(operand)));
    return hash;
  }

  DenseMap<Value, size_t> known;
};

} // namespace

bool pane::mergeEqualOps(Operation *root) {
  IRRewriter rewriter(root->getContext());
  StringAttr name = rewriter.getStringAttr("pane.fingerprint");
  Fingerprints fingerprints;
  root->walk([&](Operation *op) {
    size_t hash = fingerprints.add(op);
    if (op->getNumRegions() != 0 && op->getNumResults() != 0)
      op->setDiscardableAttr(name, rewriter.getI64IntegerAttr(hash));
  });
  DominanceInfo dominance;
  bool merged = false;
  eliminateCommonSubExpressions(rewriter, dominance, root, &merged);
  root->walk([&](Operation *op) {
    if (op->getNumRegions() != 0)
      op->removeDiscardableAttr(name);
  });
  return merged;
}

bool pane::areSameValues(ValueRange first, ValueRange second) {
  constexpr size_t maxPairs = 1024;
  if (first.size() != second.size())
    return false;
  // Each pair is compared once, however many paths lead to it.
  SetVector<std::pair<Value, Value>> pairs;
  auto add = [&](Value a, Value b) {
    if (a != b)
      pairs.insert({a, b});
  };
  for (auto [a, b] : llvm::zip_equal(first, second))
    add(a, b);
  for (size_t next = 0; next < pairs.size(); ++next) {
    Operation *x = pairs[next].first.getDefiningOp();
    Operation *y = pairs[next].second.getDefiningOp();
    if (next == maxPairs || !x || !y || x->getNumRegions() != 0 ||
        x->getNumResults() != 1 || !isMemoryEffectFree(x) ||
        !OperationEquivalence::isEquivalentTo(
            x, y, OperationEquivalence::ignoreValueEquivalence, nullptr,
            OperationEquivalence::IgnoreLocations))
      return false;
    for (auto [a, b] : llvm::zip_equal(x->getOperands(), y->getOperands()))
      add(a, b);
  }
  return true;
}
