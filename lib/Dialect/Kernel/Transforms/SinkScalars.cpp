// Recomputes in each kernel the scalars that come from buffers.

#include "DeviceScalars.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/Kernel/Utils/Buffers.h"
#include "Dialect/Kernel/Utils/Form.h"
#include "Dialect/Kernel/Utils/Loops.h"
#include "Utils/Builders.h"
#include "Utils/MathLibrary.h"
#include "Utils/Simplify.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::pane {
#define GEN_PASS_DEF_SINKSCALARS
#include "Dialect/Kernel/Transforms/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

/// Without these limits, each of many kernels would repeat all of a long chain.
/// A kernel of its own computes what lies beyond them.
static constexpr int maxDepth = 32;
static constexpr size_t maxOps = 128;

/// Whether `op` is made of loads, branches and arithmetic alone.
static bool canRepeat(Operation *op) {
  return !op->walk([](Operation *inner) {
              return WalkResult(success(
                  isa<memref::LoadOp, scf::IfOp>(inner) ||
                  (inner->getNumRegions() == 0 && isMemoryEffectFree(inner))));
            }).wasInterrupted();
}

namespace {

/// What the kernels need to know of the host code.
class Host {
public:
  explicit Host(Operation *root) {
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isa<kernel::LaunchOp>(op) || (isa<scf::IfOp>(op) && canRepeat(op)))
        return WalkResult::skip();
      if (op->getNumRegions() || op->hasTrait<OpTrait::IsTerminator>() ||
          isa<cf::AssertOp>(op))
        needed.insert(op);
      return WalkResult::advance();
    });
    for (size_t next = 0; next < needed.size(); ++next)
      for (Value operand : needed[next]->getOperands())
        if (Operation *source = operand.getDefiningOp();
            source && !needed.contains(source))
          source->walk([&](Operation *inner) { needed.insert(inner); });
  }

  /// Whether a kernel might round `op` otherwise than the host has, and so
  /// contradict a branch that the host took.
  bool mayDisagree(Operation *op) const {
    return comesFromMathLibrary(op) && needed.contains(op);
  }

  /// The users other than loads. A copy from `buffer` counts, as its target may
  /// be the same memory.
  ArrayRef<Operation *> getWriters(Value buffer) {
    auto [entry, isNew] = writers.try_emplace(buffer);
    if (isNew)
      entry->second = llvm::filter_to_vector(
          buffer.getUsers(), std::not_fn(llvm::IsaPred<memref::LoadOp>));
    return entry->second;
  }

private:
  /// What stays on the host, whatever the kernels repeat.
  SetVector<Operation *> needed;
  DenseMap<Value, SmallVector<Operation *>> writers;
};

class Sinker {
public:
  Sinker(kernel::LaunchOp kernel, Host &host)
      : kernel(kernel), host(host),
        b(OpBuilder::atBlockBegin(kernel.getBody())) {}

  void run() {
    // The copies keep their own operands, some of which stay on the host.
    SmallVector<OpOperand *> uses;
    visitUsedValuesDefinedAbove(kernel->getRegions(),
                                [&](OpOperand *use) { uses.push_back(use); });
    for (OpOperand *use : uses)
      if (sink(use->get(), /*depth=*/0))
        use->set(copies.lookup(use->get()));
  }

private:
  /// Copies the ops behind `value` into the kernel, if they include a load.
  bool sink(Value value, int depth) {
    Operation *op = value.getDefiningOp();
    if (!op || op->hasTrait<OpTrait::ConstantLike>() ||
        isa<MemRefType>(value.getType()) || depth == maxDepth ||
        visited.size() == maxOps || !visited.insert(op).second)
      return copies.contains(value);
    if (!canRepeat(op))
      return false;
    bool loads = false;
    WalkResult walk = op->walk([&](Operation *inner) {
      auto load = dyn_cast<memref::LoadOp>(inner);
      loads |= static_cast<bool>(load);
      return WalkResult(
          success((!load || staysValid(load, op)) && !host.mayDisagree(inner)));
    });
    if (walk.wasInterrupted())
      return false;
    for (Value input : getInputs(op))
      loads |= sink(input, depth + 1);
    if (loads)
      b.clone(*op, copies);
    return loads;
  }

  /// Whether `load`, in host op `from`, gives the same anywhere in the kernel.
  bool staysValid(memref::LoadOp load, Operation *from) {
    Block *block = from->getBlock();
    Operation *end = block->findAncestorOpInBlock(*kernel);
    return llvm::all_of(host.getWriters(load.getMemRef()),
                        [&](Operation *user) {
                          user = block->findAncestorOpInBlock(*user);
                          return !user || user->isBeforeInBlock(from) ||
                                 end->isBeforeInBlock(user);
                        });
  }

  kernel::LaunchOp kernel;
  Host &host;
  OpBuilder b;
  IRMapping copies;
  DenseSet<Operation *> visited;
};

struct SinkScalarsPass : pane::impl::SinkScalarsBase<SinkScalarsPass> {
  void runOnOperation() override {
    if (failed(requireFlatBuffers(getOperation())))
      return signalPassFailure();
    SmallVector<func::FuncOp> functions;
    getOperation()->walk([&](func::FuncOp function) {
      if (!function.isExternal() && !isShapeFunction(function))
        functions.push_back(function);
    });
    llvm::for_each(functions, carryScalarsInBuffers);
    Host host(getOperation());
    for (kernel::LaunchOp kernel : findKernels(getOperation()))
      Sinker(kernel, host).run();
    simplify(getOperation());
    llvm::for_each(functions, moveScalarsToKernels);
  }
};

} // namespace
