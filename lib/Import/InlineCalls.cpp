// Inlines every call. Upstream's inliner would also canonicalize, which
// changes float results, and has no bound on the size that it reaches.

#include "CustomCalls.h"
#include "Dialect/StableHLO/Ops.h"
#include "Import/Passes.h"
#include "Support/Limits.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::pane;

namespace {
class Inliner {
public:
  LogicalResult run(func::FuncOp function);

private:
  /// What an op amounts to once the calls in it are inlined.
  struct Extent {
    uint64_t ops = 1;
    unsigned depth = 0;
  };

  func::FuncOp findCallee(Operation *op);
  FailureOr<Extent> measure(Operation *op, unsigned depth);
  FailureOr<Extent> measureCallee(Operation *call, func::FuncOp callee,
                                  unsigned depth);
  void inlineInto(Block &block);

  SymbolTableCollection symbols;
  /// Empty while the function is being measured.
  DenseMap<Operation *, std::optional<Extent>> extents;
};
} // namespace

func::FuncOp Inliner::findCallee(Operation *op) {
  FlatSymbolRefAttr name;
  if (auto call = dyn_cast<func::CallOp>(op))
    name = call.getCalleeAttr();
  else if (auto composite = dyn_cast<stablehlo::CompositeOp>(op))
    name = composite.getDecompositionAttr();
  return name ? symbols.lookupNearestSymbolFrom<func::FuncOp>(op, name)
              : nullptr;
}

FailureOr<Inliner::Extent>
Inliner::measureCallee(Operation *call, func::FuncOp callee, unsigned depth) {
  if (callee.isExternal())
    return call->emitError() << "@" << callee.getName() << " has no body";
  auto [known, isNew] = extents.try_emplace(callee);
  if (!isNew && !known->second)
    return call->emitError() << "@" << callee.getName()
                             << " calls itself; recursion is not supported";
  if (!isNew)
    return *known->second;
  FailureOr<Extent> extent = measure(callee, depth);
  extents[callee] = extent;
  return extent;
}

FailureOr<Inliner::Extent> Inliner::measure(Operation *op, unsigned depth) {
  Extent total;
  if (func::FuncOp callee = findCallee(op)) {
    FailureOr<Extent> inlined = measureCallee(op, callee, depth);
    if (failed(inlined))
      return failure();
    total = *inlined;
  }
  for (Region &region : op->getRegions()) {
    for (Operation &inner : region.getOps()) {
      FailureOr<Extent> extent =
          depth < maxNesting ? measure(&inner, depth + 1) : Extent();
      if (failed(extent))
        return failure();
      total.ops += extent->ops;
      total.depth = std::max(total.depth, extent->depth + 1);
    }
  }
  if (depth + total.depth > maxNesting)
    return op->emitError() << "calls and regions nest deeper than the limit of "
                           << maxNesting;
  if (total.ops > maxInlinedOps)
    return op->emitError() << "with its calls inlined, this has more ops than "
                           << "the limit of " << maxInlinedOps;
  return total;
}

void Inliner::inlineInto(Block &block) {
  for (Operation *op = block.empty() ? nullptr : &block.front(); op;) {
    func::FuncOp callee = findCallee(op);
    if (!callee) {
      for (Region &region : op->getRegions())
        for (Block &inner : region)
          inlineInto(inner);
      op = op->getNextNode();
      continue;
    }
    Block &body = callee.front();
    IRMapping mapping;
    mapping.map(body.getArguments(), op->getOperands());
    OpBuilder builder(&block, std::next(op->getIterator()));
    for (Operation &inner : body.without_terminator())
      builder.clone(inner, mapping);
    for (auto [result, returned] :
         llvm::zip(op->getResults(), body.getTerminator()->getOperands()))
      result.replaceAllUsesWith(mapping.lookup(returned));
    std::exchange(op, op->getNextNode())->erase();
  }
}

LogicalResult Inliner::run(func::FuncOp function) {
  if (failed(measureCallee(function, function, 0)))
    return failure();
  inlineInto(function.front());
  return success();
}

LogicalResult pane::inlineCalls(func::FuncOp function) {
  return failure(failed(expandCustomCalls(function->getParentOp())) ||
                 failed(Inliner().run(function)));
}

namespace mlir::pane {
#define GEN_PASS_DEF_INLINECALLS
#include "Import/Passes.h.inc"

namespace {
struct InlineCalls : impl::InlineCallsBase<InlineCalls> {
  void runOnOperation() override {
    if (failed(expandCustomCalls(getOperation())))
      return signalPassFailure();
    auto functions = llvm::to_vector(getOperation().getOps<func::FuncOp>());
    auto isEntry = [](func::FuncOp function) {
      return function.isPublic() || function.getName() == "main";
    };
    Inliner inliner;
    for (func::FuncOp function : llvm::make_filter_range(functions, isEntry))
      if (failed(inliner.run(function)))
        return signalPassFailure();
    for (func::FuncOp function : functions)
      if (!isEntry(function))
        function.erase();
  }
};
} // namespace
} // namespace mlir::pane
