// Keeps the scalars that come from a GPU's buffers on that GPU, since the host
// waits for the device to load one.
//
//   %total = scf.for ... (%sum = %zero) {     kernel { store %zero, %slot }
//     kernel { ... %x ... }                   scf.for ... {
//     %next = addf %sum, load %x        ->      kernel { ... %x ... }
//     scf.yield %next                           kernel { %slot += load %x }
//   }                                         }

#include "DeviceScalars.h"
#include "Dialect/Kernel/IR/Builders.h"
#include "Utils/Builders.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::pane;

/// Leaves room for as many results among the arguments that a launch takes.
static constexpr size_t mostKernelInputs = 128;

static bool loadsFromDevice(Operation *root) {
  return root
      ->walk([](memref::LoadOp load) {
        // The host has its own copy of a constant.
        return WalkResult(success(
            load.getMemRef().getDefiningOp<memref::GetGlobalOp>() != nullptr));
      })
      .wasInterrupted();
}

/// How often `loop` runs its body in one run of `root`, or infinity.
static double countSteps(scf::ForOp loop, Operation *root) {
  double steps = 1;
  for (; loop && root->isAncestor(loop);
       loop = loop->getParentOfType<scf::ForOp>()) {
    std::optional<APInt> trips = loop.getStaticTripCount();
    steps *= trips ? trips->roundToDouble() : INFINITY;
  }
  return steps;
}

/// Whether one thread of a GPU should run `root`. A long loop stays on the
/// host, which is faster at it and can be interrupted.
static bool fitsOneThread(Operation *root) {
  // As long as one wait for the device takes. A loop that loads would wait in
  // each step, so it may take about a second.
  constexpr double mostSteps = 1 << 10, mostLoadingSteps = 1 << 24;
  WalkResult walk = root->walk([&](Operation *op) {
    if (auto loop = dyn_cast<scf::ForOp>(op))
      return WalkResult(
          success(countSteps(loop, root) <=
                  (loadsFromDevice(loop) ? mostLoadingSteps : mostSteps)));
    return WalkResult(success(
        isa<memref::LoadOp, memref::StoreOp, scf::IfOp>(op) ||
        (op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
         llvm::none_of(op->getResultTypes(), llvm::IsaPred<MemRefType>))));
  });
  return !walk.wasInterrupted() && !root->hasTrait<OpTrait::IsTerminator>() &&
         getInputs(root).size() + root->getNumResults() <= mostKernelInputs;
}

namespace {

/// A scalar that a loop or a branch passes on.
struct Variable {
  /// The block arguments and results that hold it.
  Values holders;
  SmallVector<OpOperand *, 2> sources;
};

/// Sorts the host code of a function into what must stay there, and the rest.
class HostCode {
public:
  explicit HostCode(func::FuncOp function) {
    function.walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isa<kernel::LaunchOp>(op))
        return WalkResult::skip();
      if (op != function && fitsOneThread(op)) {
        scalarOps.insert(op);
        return WalkResult::skip();
      }
      addVariables(op);
      if (op != function)
        otherOps.push_back(op);
      return WalkResult::advance();
    });
    for (auto [number, variable] : llvm::enumerate(variables)) {
      for (Value holder : variable.holders)
        variableOfHolder[holder] = number;
      for (OpOperand *source : variable.sources)
        variableOfSource[source] = number;
    }
    for (bool isReturn : {false, true})
      for (Operation *op : otherOps)
        if (isa<func::ReturnOp>(op) == isReturn)
          for (OpOperand &operand : op->getOpOperands())
            if (!variableOfSource.contains(&operand))
              keep(operand.get(), /*entersLoops=*/!isReturn);
  }

  bool isScalarOp(Operation *op) const { return scalarOps.contains(op); }
  bool mayMove(Operation *op) const {
    return isScalarOp(op) && !keptOps.contains(op);
  }
  void addLoad(Operation *load) { scalarOps.insert(load); }

  /// The op of the host code, or the kernel, that is `op` or holds it.
  Operation *findOwner(Operation *op) const {
    Operation *owner = op;
    for (; op; op = op->getParentOp())
      if (isa<kernel::LaunchOp>(op) || isScalarOp(op))
        owner = op;
    return owner;
  }

  /// Those that come from the device, and that the host can do without.
  SmallVector<Variable> findDeviceVariables() const {
    SetVector<Value> onDevice;
    llvm::BitVector found(variables.size());
    for (Operation *op : scalarOps)
      if (mayMove(op) && loadsFromDevice(op))
        onDevice.insert_range(op->getResults());
    for (size_t next = 0; next < onDevice.size(); ++next) {
      for (OpOperand &use : Value(onDevice[next]).getUses()) {
        auto fed = variableOfSource.find(&use);
        if (fed != variableOfSource.end()) {
          found.set(fed->second);
          onDevice.insert_range(variables[fed->second].holders);
        } else if (Operation *user = findOwner(use.getOwner()); mayMove(user)) {
          onDevice.insert_range(user->getResults());
        }
      }
    }
    return llvm::map_to_vector(
        found.set_bits(), [&](unsigned number) { return variables[number]; });
  }

private:
  void addVariables(Operation *op) {
    auto getEnd = [&](unsigned region, unsigned operand) {
      return &op->getRegion(region).front().back().getOpOperand(operand);
    };
    if (isa<scf::IfOp>(op))
      for (auto [i, result] : llvm::enumerate(op->getResults()))
        variables.push_back({{result}, {getEnd(0, i), getEnd(1, i)}});
    if (auto loop = dyn_cast<scf::ForOp>(op))
      for (auto [i, init] : llvm::enumerate(loop.getInitArgsMutable()))
        variables.push_back({{loop.getRegionIterArg(i), loop.getResult(i)},
                             {&init, getEnd(0, i)}});
    if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      for (auto [i, init] : llvm::enumerate(loop.getInitsMutable()))
        variables.push_back(
            {{loop.getBeforeArguments()[i]}, {&init, getEnd(1, i)}});
      for (auto [i, result] : llvm::enumerate(loop.getResults()))
        variables.push_back(
            {{loop.getAfterArguments()[i], result}, {getEnd(0, i + 1)}});
    }
  }

  /// Keeps on the host what `root` is computed from. A result needs only one
  /// load after a loop, so it does not keep what the loop carries.
  void keep(Value root, bool entersLoops) {
    Values pending = {root};
    while (!pending.empty()) {
      Value value = pending.pop_back_val();
      auto held = variableOfHolder.find(value);
      if (held == variableOfHolder.end()) {
        Operation *op = value.getDefiningOp();
        if (op && isScalarOp(op) && keptOps.insert(op).second)
          llvm::append_range(pending, getInputs(op));
      } else if (entersLoops && keptVariables.insert(held->second).second) {
        for (OpOperand *source : variables[held->second].sources)
          pending.push_back(source->get());
      }
    }
  }

  SetVector<Operation *> scalarOps;
  SmallVector<Operation *> otherOps;
  SmallVector<Variable> variables;
  DenseMap<Value, size_t> variableOfHolder;
  DenseMap<OpOperand *, size_t> variableOfSource;
  DenseSet<Operation *> keptOps;
  DenseSet<size_t> keptVariables;
};

/// A buffer for one scalar.
class Slot {
public:
  Slot(Operation *before, Type type) : type(type) {
    ImplicitLocOpBuilder b(before->getLoc(), before);
    buffer = memref::AllocOp::create(
        b, MemRefType::get(1, type.isIndex() ? b.getI64Type() : type));
  }

  void store(ImplicitLocOpBuilder &b, Value value) const {
    if (type.isIndex())
      value = arith::IndexCastOp::create(b, b.getI64Type(), value);
    memref::StoreOp::create(b, value, buffer, Value(Index(b, 0)));
  }

  Value load(ImplicitLocOpBuilder &b) const {
    Value value = memref::LoadOp::create(b, buffer, Value(Index(b, 0)));
    return type.isIndex() ? arith::IndexCastOp::create(b, type, value) : value;
  }

private:
  Type type;
  Value buffer;
};

/// Gathers scalar ops of one block, until something needs them to have run.
class Batch {
public:
  explicit Batch(HostCode &host) : host(host) {}

  void run(Block &block) {
    for (Operation *op = &block.front(); op; op = op->getNextNode()) {
      bool moves = host.mayMove(op) &&
                   (isa<memref::StoreOp>(op) || loadsFromDevice(op) ||
                    llvm::any_of(getInputs(op), [&](Value input) {
                      return ops.contains(input.getDefiningOp());
                    }));
      if (moves && values.size() < mostKernelInputs)
        add(op);
      else if (!ops.empty() && (moves || mustPrecede(op)))
        op = buildKernel(op);
      else if (!host.isScalarOp(op) && !isa<kernel::LaunchOp>(op))
        for (Region &region : op->getRegions())
          for (Block &inner : region)
            Batch(host).run(inner);
    }
  }

private:
  void add(Operation *op) {
    ops.insert(op);
    values.insert_range(getInputs(op));
    values.insert_range(op->getResults());
    if (auto store = dyn_cast<memref::StoreOp>(op))
      written.insert(store.getMemRef());
  }

  /// Whether `root` ends the block, uses a result of the batch, or shares a
  /// buffer with it that one of the two may write.
  bool mustPrecede(Operation *root) const {
    auto visit = [&](Operation *op) {
      return WalkResult(
          failure(llvm::any_of(op->getOperands(), [&](Value used) {
            if (!isa<MemRefType>(used.getType()))
              return ops.contains(used.getDefiningOp());
            return isa<memref::LoadOp>(op) ? written.contains(used)
                                           : values.contains(used);
          })));
    };
    return root->hasTrait<OpTrait::IsTerminator>() ||
           root->walk(visit).wasInterrupted();
  }

  Operation *buildKernel(Operation *before) {
    ImplicitLocOpBuilder b(ops.front()->getLoc(), before);
    Operation *kernel = kernel::buildLaunch(b, {}, [&](ValueRange) {
      for (Operation *op : ops)
        op->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
    });
    for (Operation *op : ops)
      for (Value result : op->getResults())
        passOn(result, kernel);
    ops.clear();
    values.clear();
    written.clear();
    return kernel;
  }

  /// Makes the users of `value` outside `kernel` load it.
  void passOn(Value value, Operation *kernel) {
    llvm::MapVector<Operation *, SmallVector<OpOperand *>> uses;
    for (OpOperand &use : value.getUses())
      if (!kernel->isAncestor(use.getOwner()))
        uses[host.findOwner(use.getOwner())].push_back(&use);
    if (uses.empty())
      return;
    Slot slot(kernel, value.getType());
    ImplicitLocOpBuilder b(value.getLoc(),
                           value.getParentBlock()->getTerminator());
    slot.store(b, value);
    for (auto &[user, operands] : uses) {
      if (auto reader = dyn_cast<kernel::LaunchOp>(user))
        b.setInsertionPointToStart(reader.getBody());
      else
        b.setInsertionPoint(user);
      Value loaded = slot.load(b);
      for (OpOperand *operand : operands)
        operand->set(loaded);
      if (isa<kernel::LaunchOp>(user))
        continue;
      host.addLoad(loaded.getDefiningOp());
      if (auto cast = loaded.getDefiningOp<arith::IndexCastOp>())
        host.addLoad(cast.getIn().getDefiningOp());
    }
  }

  HostCode &host;
  SetVector<Operation *> ops;
  /// All that the ops use and define, buffers too.
  DenseSet<Value> values, written;
};

} // namespace

/// Erases holders that have no uses left, and their sources.
static void erase(ArrayRef<Variable> variables) {
  llvm::MapVector<Operation *, llvm::BitVector> operands, results;
  auto mark = [](llvm::BitVector &bits, unsigned size, unsigned number) {
    bits.resize(size);
    bits.set(number);
  };
  for (const Variable &variable : variables) {
    for (OpOperand *source : variable.sources)
      mark(operands[source->getOwner()], source->getOwner()->getNumOperands(),
           source->getOperandNumber());
    for (Value holder : variable.holders) {
      if (auto argument = dyn_cast<BlockArgument>(holder))
        argument.getOwner()->eraseArgument(argument.getArgNumber());
      else
        mark(results[holder.getDefiningOp()],
             holder.getDefiningOp()->getNumResults(),
             cast<OpResult>(holder).getResultNumber());
    }
  }
  for (auto &[op, numbers] : operands)
    op->eraseOperands(numbers);
  for (auto &[op, numbers] : results)
    IRRewriter(op).eraseOpResults(op, numbers);
}

void pane::carryScalarsInBuffers(func::FuncOp function) {
  SmallVector<Variable> variables = HostCode(function).findDeviceVariables();
  for (const Variable &variable : variables) {
    Value first = variable.holders.front();
    Operation *owner = isa<OpResult>(first)
                           ? first.getDefiningOp()
                           : first.getParentRegion()->getParentOp();
    Slot slot(owner, first.getType());
    ImplicitLocOpBuilder b(owner->getLoc(), owner);
    for (OpOperand *source : variable.sources) {
      b.setInsertionPoint(source->getOwner());
      slot.store(b, source->get());
    }
    for (Value holder : variable.holders) {
      b.setInsertionPointAfterValue(holder);
      holder.replaceAllUsesWith(slot.load(b));
    }
  }
  erase(variables);
}

void pane::moveScalarsToKernels(func::FuncOp function) {
  HostCode host(function);
  Batch(host).run(function.front());
}
