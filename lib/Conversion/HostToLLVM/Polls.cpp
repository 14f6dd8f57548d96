// Makes long work end soon after its call has failed or was interrupted.
//
// The loops of a function share one countdown, which LLVM keeps in a register:
//
//   countdown -= the ops of an iteration
//   if (countdown < 0) {
//     countdown = pollInterval - 1
//     if (panePoll() != PaneSuccess) { free the temporaries; return }
//   }
//
// The function returns at once, because the code after a loop may trap on
// values that the loop left unfinished.

#include "Polls.h"
#include "Dialect/Kernel/IR/KernelOps.h"
#include "Runtime/Runtime.h"
#include "TripCounts.h"
#include "Utils/RuntimeCall.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"

#include <map>

using namespace mlir;
using namespace mlir::pane;

/// In ops. So many take about a millisecond, or a tenth of a second if each
/// calls the math library or misses the cache.
static constexpr int64_t pollInterval = 1 << 22;

namespace {

/// Decides where to poll, from how many ops each piece of code may run.
class Planner {
public:
  explicit Planner(ModuleOp module) : symbols(module) {}

  struct Place {
    /// The poll goes before this op.
    Operation *op;
    std::optional<int64_t> work;
  };
  SmallVector<Place> places;

  struct Summary {
    /// The most ops that run without being counted down.
    double work = 0;
    bool polls = false;
  };

  Summary plan(func::FuncOp function) {
    if (auto [known, isNew] = summaries.try_emplace(function); !isNew)
      return known->second;
    Summary summary = planRegions(function);
    return summaries[function] = summary;
  }

private:
  Summary planRegions(Operation *parent) {
    Summary total{.work = 1};
    for (Region &region : parent->getRegions())
      for (Operation &op : region.getOps()) {
        Summary summary = planOp(&op);
        total.work += summary.work;
        total.polls |= summary.polls;
      }
    return total;
  }

  Summary planOp(Operation *op) {
    if (op->hasTrait<OpTrait::ConstantLike>())
      return {};
    if (isa<scf::ForOp, scf::WhileOp>(op))
      return planLoop(op);
    if (auto call = dyn_cast<func::CallOp>(op))
      return planCall(call);
    // Work for a device may take any time, and is skipped after a failure.
    if (isa<LLVM::CallOp, gpu::LaunchFuncOp>(op))
      return {.work = pollInterval};
    return planRegions(op);
  }

  Summary planLoop(Operation *loop) {
    Summary body = planRegions(loop);
    double work = body.work * tripCounts.getUpperBound(loop);
    if (work < pollInterval)
      return {work, body.polls};
    places.push_back({&loop->getRegions().back().front().front(),
                      std::min<double>(body.work, pollInterval)});
    return {body.work, true};
  }

  Summary planCall(func::CallOp call) {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    Summary summary = callee ? plan(callee) : Summary();
    if (!summary.polls && !call->hasAttr(kernel::attrs::tasks))
      return {summary.work + 1};
    places.push_back({call->getNextNode(), std::nullopt});
    return {1, true};
  }

  SymbolTable symbols;
  TripCounts tripCounts;
  DenseMap<Operation *, Summary> summaries;
};

/// Expands the polls of one function.
class Expander {
public:
  explicit Expander(func::FuncOp function)
      : function(function), b(function.getLoc(), function.getContext()) {
    function.walk([&](Operation *op) {
      auto call = dyn_cast<LLVM::CallOp>(op);
      if (isa<memref::DeallocOp>(op) ||
          (call && call.getCallee() == "paneDeviceFreeTemporary"))
        frees.push_back(op);
    });
  }

  void expand(ArrayRef<Poll> polls) {
    DominanceInfo dominance(function);
    auto pending = llvm::map_to_vector(polls, [&](const Poll &poll) {
      return findPendingFrees(poll.call, dominance);
    });
    // Backwards, so that splitting a long block moves each op once.
    for (size_t i = polls.size(); i-- > 0;) {
      if (polls[i].work)
        leaveOnFailure(polls[i].call, getExit(pending[i]), *polls[i].work);
      else
        leaveOnFailure(polls[i].call, getExit(pending[i]));
    }
  }

private:
  using Ops = SmallVector<Operation *>;

  /// Adds `op` to `ops`, after the casts that compute its operands from values
  /// which exist at `poll`. Gives false if there are no such values.
  static bool addWithCasts(Operation *op, Operation *poll,
                           DominanceInfo &dominance, Ops &ops) {
    for (Value operand : op->getOperands()) {
      if (dominance.properlyDominates(operand, poll))
        continue;
      Operation *cast = operand.getDefiningOp();
      if (!cast || !isPure(cast) || !addWithCasts(cast, poll, dominance, ops))
        return false;
    }
    ops.push_back(op);
    return true;
  }

  /// The ops that free what is allocated at `poll`.
  Ops findPendingFrees(Operation *poll, DominanceInfo &dominance) {
    Ops pending;
    for (Operation *free : frees)
      if (Ops ops; !dominance.dominates(free, poll) &&
                   addWithCasts(free, poll, dominance, ops))
        pending.append(ops);
    return pending;
  }

  /// A block that runs `ops` and returns.
  Block *getExit(const Ops &ops) {
    Block *&exit = exits[ops];
    if (exit)
      return exit;
    exit = b.createBlock(&function.getBody(), function.end());
    IRMapping mapping;
    for (Operation *op : ops)
      b.clone(*op, mapping);
    func::ReturnOp::create(
        b, llvm::map_to_vector(function.getResultTypes(), [&](Type type) {
          return Value(ub::PoisonOp::create(b, type));
        }));
    return exit;
  }

  Value getConstant(int64_t value) {
    return arith::ConstantIntOp::create(b, value, 32);
  }

  Value getCountdown() {
    if (!countdown) {
      b.setInsertionPointToStart(&function.front());
      countdown = LLVM::AllocaOp::create(b, b.getType<LLVM::LLVMPointerType>(),
                                         b.getI32Type(), getConstant(1));
      LLVM::StoreOp::create(b, getConstant(pollInterval - 1), countdown);
    }
    return countdown;
  }

  void branchIfRare(Value condition, Block *rare, Block *usual) {
    cf::CondBranchOp::create(b, condition, rare, ValueRange(), usual,
                             ValueRange(), ArrayRef<int32_t>{1, 1 << 20});
  }

  /// Gives the block with the code after `call`.
  Block *leaveOnFailure(LLVM::CallOp call, Block *exit) {
    Block *rest = call->getBlock()->splitBlock(call->getNextNode());
    b.setInsertionPointAfter(call);
    branchIfRare(arith::CmpIOp::create(b, arith::CmpIPredicate::ne,
                                       call.getResult(),
                                       getConstant(PaneSuccess)),
                 exit, rest);
    return rest;
  }

  /// The same, but `call` runs only when `work` has used up the countdown.
  void leaveOnFailure(LLVM::CallOp call, Block *exit, int64_t work) {
    Value counter = getCountdown();
    Block *rest = leaveOnFailure(call, exit);
    Block *before = call->getBlock();
    Block *polling = before->splitBlock(call);
    b.setInsertionPoint(call);
    LLVM::StoreOp::create(b, getConstant(pollInterval - 1), counter);
    b.setInsertionPointToEnd(before);
    Value left = LLVM::LoadOp::create(b, b.getI32Type(), counter);
    left = arith::SubIOp::create(b, left, getConstant(work));
    LLVM::StoreOp::create(b, left, counter);
    branchIfRare(arith::CmpIOp::create(b, arith::CmpIPredicate::slt, left,
                                       getConstant(0)),
                 polling, rest);
  }

  func::FuncOp function;
  ImplicitLocOpBuilder b;
  Ops frees;
  std::map<Ops, Block *> exits;
  Value countdown;
};

} // namespace

SmallVector<Poll> pane::placePolls(ModuleOp module) {
  Planner planner(module);
  for (auto function : module.getOps<func::FuncOp>())
    planner.plan(function);
  SmallVector<Poll> polls;
  for (auto [op, work] : planner.places) {
    ImplicitLocOpBuilder b(op->getLoc(), op);
    polls.push_back(
        {callRuntime(b, module, "panePoll", b.getI32Type(), {}), work});
  }
  return polls;
}

void pane::expandPolls(ArrayRef<Poll> polls) {
  llvm::MapVector<func::FuncOp, SmallVector<Poll>> byFunction;
  for (const Poll &poll : polls)
    if (auto function = dyn_cast<func::FuncOp>(poll.call->getParentOp()))
      byFunction[function].push_back(poll);
  for (auto &[function, ofFunction] : byFunction)
    Expander(function).expand(ofFunction);
}
