// Computes the elements of maps where they are read.

#include "Analysis/Aliasing.h"
#include "Dialect/Kernel/IR/KernelOps.h"
#include "Dialect/Pane/Transforms/Fusion.h"
#include "Dialect/Pane/Transforms/Maps.h"
#include "Dialect/Pane/Transforms/Passes.h"
#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Dialect/Pane/Utils/Extents.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Utils/MergeEqualOps.h"
#include "Utils/Simplify.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::pane {
#define GEN_PASS_DEF_FUSEMAPS
#include "Dialect/Pane/Transforms/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

/// Each place that reads a map gets a copy of it. With more, the map is stored.
static constexpr size_t maxCopies = 64;
/// A kernel that has taken in this many ops takes no more, since LLVM's time
/// grows with the square of a block's size. A load and a store cost far less.
static constexpr int64_t maxGrowth = 512;
/// Branches fuse into branches only so deep, as each level costs a pass over
/// all that it holds.
static constexpr int maxNesting = 8;
/// A GPU passes 4 KiB of arguments to a kernel, 8 bytes for each.
static constexpr size_t maxOperands = 256;

static bool isKernel(Operation *op) {
  return isa<linalg::GenericOp, kernel::LaunchOp>(op);
}

/// Whether `map` uses its indices only to read tensors of its own shape there.
static bool isElementwise(linalg::GenericOp map) {
  return !map.walk([&](linalg::IndexOp index) {
               for (OpOperand &use : index->getUses())
                 if (!isa<tensor::ExtractOp>(use.getOwner()) ||
                     use.getOperandNumber() != index.getDim() + 1 ||
                     getShape(use.getOwner()->getOperand(0)) !=
                         getShape(map.getResult(0)))
                   return WalkResult::interrupt();
               return WalkResult::advance();
             })
              .wasInterrupted();
}

/// The ops that a copy of `map` adds to its reader.
static int64_t countOps(linalg::GenericOp map) {
  int64_t count = 0;
  map.getBody()->walk([&](Operation *op) {
    count += !isa<linalg::IndexOp, linalg::YieldOp, arith::ConstantOp>(op);
  });
  return count;
}

namespace {

/// The reads in one block of one position of a map's results.
struct Site {
  SmallVector<tensor::ExtractOp> reads;

  bool accepts(tensor::ExtractOp read) {
    tensor::ExtractOp first = reads.front();
    return first->getBlock() == read->getBlock() &&
           areSameValues(first.getIndices(), read.getIndices()) &&
           getSizes(first.getTensor()) == getSizes(read.getTensor());
  }

  /// The outermost kernel around the reads, or else the op that holds them.
  Operation *getKernel() {
    Operation *kernel = reads.front()->getParentOp();
    for (Operation *op = kernel; op; op = op->getParentOp())
      if (isKernel(op))
        kernel = op;
    return kernel;
  }

  /// How many branches lie around the reads in their kernel.
  int countBranches() {
    int count = 0;
    Operation *kernel = getKernel();
    for (Operation *op = reads.front(); op != kernel; op = op->getParentOp())
      count += isa<scf::IfOp>(op);
    return count;
  }

  /// Whether the reads are in the scalar code of a tile, which gets no lanes.
  bool isBetweenStages() {
    auto launch = dyn_cast<kernel::LaunchOp>(getKernel());
    return launch && launch.getTiled() &&
           !reads.front()->getParentOfType<kernel::StageOp>();
  }

  tensor::ExtractOp getFirst() {
    return *llvm::min_element(reads, [](Operation *a, Operation *b) {
      return a->isBeforeInBlock(b);
    });
  }
};

/// How far each kernel has grown.
class Growth {
public:
  bool hasRoom(Operation *kernel, linalg::GenericOp map) {
    Tally &tally = get(kernel);
    return tally.ops < maxGrowth &&
           tally.operands.size() + getOperands(map).size() <= maxOperands;
  }

  void add(Operation *kernel, linalg::GenericOp map) {
    Tally &tally = get(kernel);
    tally.ops += countOps(map);
    tally.operands.set_subtract(map.getResults());
    tally.operands.set_union(getOperands(map));
  }

private:
  struct Tally {
    int64_t ops = 0;
    SetVector<Value> operands;
  };

  static SetVector<Value> getOperands(Operation *kernel) {
    SetVector<Value> operands;
    if (isKernel(kernel))
      getUsedValuesDefinedAbove(kernel->getRegions(), operands);
    operands.remove_if([](Value operand) {
      return !isa<TensorType>(operand.getType()) &&
             matchPattern(operand, m_Constant());
    });
    return operands;
  }

  Tally &get(Operation *kernel) {
    auto [entry, isNew] = tallies.try_emplace(kernel);
    if (isNew)
      entry->second.operands = getOperands(kernel);
    return entry->second;
  }

  DenseMap<Operation *, Tally> tallies;
};

/// The ops that may overwrite each tensor. Fusion adds and removes none.
class Updates {
public:
  ArrayRef<Operation *> of(Value tensor) {
    auto [entry, isNew] = known.try_emplace(tensor);
    if (isNew && isWritable(tensor))
      for (OpOperand *use : getUsesThroughViews(tensor))
        if (overwrites(*use))
          entry->second.push_back(use->getOwner());
    return entry->second;
  }

private:
  static bool overwrites(OpOperand &use) {
    return isa<scf::ForOp, scf::WhileOp>(use.getOwner()) ||
           (isa<tensor::InsertSliceOp, tensor::InsertOp>(use.getOwner()) &&
            use.getOperandNumber() == 1);
  }

  DenseMap<Value, SmallVector<Operation *>> known;
};

/// Decides whether one map fuses into its readers, and does so.
class Fusion {
public:
  Fusion(linalg::GenericOp map, Growth &growth, Updates &updates)
      : map(map), shape(getShape(map.getResult(0))), growth(growth),
        updates(updates) {
    for (Value result : map.getResults())
      for (OpOperand *use : getUsesThroughViews(result))
        add(use->getOwner());
  }

  void run() {
    if (llvm::is_contained(shape, 0) || !isWorthwhile())
      return;
    for (Site &site : sites) {
      growth.add(site.getKernel(), map);
      inlineAt(site);
    }
  }

private:
  void add(Operation *user) {
    auto read = dyn_cast<tensor::ExtractOp>(user);
    if (!read || sites.size() > maxCopies) {
      isNeededWhole = true;
      return;
    }
    auto *site = llvm::find_if(sites, [&](Site &s) { return s.accepts(read); });
    (site == sites.end() ? sites.emplace_back() : *site).reads.push_back(read);
  }

  Operation *getConsumer(Site &site) {
    return map->getBlock()->findAncestorOpInBlock(*site.reads.front());
  }

  /// How often the site runs, or infinity if that is not known.
  double countRuns(Site &site) {
    double runs = 1;
    for (Operation *op = site.reads.front()->getParentOp();
         op != map->getParentOp(); op = op->getParentOp()) {
      // A window kernel stages each costly element once.
      if (isa<kernel::LaunchOp>(op))
        runs = estimateElements(map.getResult(0));
      else if (isa<linalg::GenericOp>(op))
        runs *= isCoreGeneric(op) ? estimateElements(op->getResult(0))
                                  : std::numeric_limits<double>::infinity();
      else if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
        runs *= loop.getStaticTripCount()
                    ? loop.getStaticTripCount()->roundToDouble()
                    : std::numeric_limits<double>::infinity();
    }
    return runs;
  }

  /// Whether a tensor that the map reads is updated by the time of `consumer`.
  bool passesUpdate(Operation *consumer) {
    auto isPassed = [&](Operation *update) {
      update = map->getBlock()->findAncestorOpInBlock(*update);
      return update && map->isBeforeInBlock(update) &&
             !consumer->isBeforeInBlock(update);
    };
    return llvm::any_of(getLoads(map), [&](tensor::ExtractOp load) {
      return llvm::any_of(updates.of(skipViews(load.getTensor())), isPassed);
    });
  }

  /// Whether the map would get indices that are quotients and remainders.
  bool splitsIndices(Site &site) {
    tensor::ExtractOp read = site.reads.front();
    return countLongAxes(getShape(read.getTensor())) < countLongAxes(shape) ||
           (!read.getIndices().empty() &&
            read.getIndices().back().getDefiningOp<arith::RemUIOp>());
  }

  /// Whether the map makes a narrower copy of a computed tensor. Storing that
  /// copy in place of the other saves memory traffic.
  bool narrows() {
    SmallVector<tensor::ExtractOp> loads = getLoads(map);
    return map.getNumResults() == 1 && loads.size() == 1 &&
           skipViews(loads[0].getTensor()).getDefiningOp() &&
           getElementBytes(loads[0].getType()) >
               getElementBytes(getElementTypeOrSelf(map.getResult(0)));
  }

  /// Whether one map reads no more elements in all than there are, as one that
  /// packs neighbours does.
  bool isReadInParts() {
    constexpr size_t mostParts = 4;
    double runs = 0;
    for (Site &site : sites)
      runs += countRuns(site);
    return sites.size() <= mostParts &&
           runs <= estimateElements(map.getResult(0)) &&
           llvm::all_of(sites, [&](Site &site) {
             return isa<linalg::GenericOp>(site.getKernel()) &&
                    site.getKernel() == sites.front().getKernel();
           });
  }

  /// Whether the map makes a state of several parts from each element, for the
  /// passes of a scan. To store and load those costs more than to repeat them.
  bool liftsForPasses() {
    constexpr size_t fewestParts = 3, mostPasses = 3;
    return map.getNumResults() >= fewestParts * getLoads(map).size() &&
           sites.size() <= mostPasses && llvm::all_of(sites, [](Site &site) {
             return isa<kernel::LaunchOp>(site.getKernel());
           });
  }

  bool isWorthwhile() {
    bool cheap = isCheap(map);
    if (cheap && getLoads(map).empty())
      return true;
    bool mayRepeat = cheap && !narrows();
    // Each copy would test for the edge again.
    constexpr size_t mostCopiesWithEdges = 9;
    if (sites.size() > mostCopiesWithEdges && branchesAlongLanes(map))
      return false;
    if (isNeededWhole ||
        (!cheap && sites.size() > 1 && !isReadInParts() && !liftsForPasses()))
      return false;
    return llvm::all_of(sites, [&](Site &site) {
      Operation *consumer = getConsumer(site);
      if (site.isBetweenStages() || site.countBranches() >= maxNesting ||
          !growth.hasRoom(site.getKernel(), map) || passesUpdate(consumer) ||
          (!isKernel(consumer) && holds<LoopLikeOpInterface>(map)) ||
          (splitsIndices(site) && !isElementwise(map)))
        return false;
      return (mayRepeat && isKernel(consumer)) ||
             countRuns(site) <= estimateElements(map.getResult(0));
    });
  }

  void inlineAt(Site &site) {
    tensor::ExtractOp first = site.getFirst();
    ImplicitLocOpBuilder b(first.getLoc(), first);
    Values elements = inlineElement(b, map,
                                    reshapeIndices(b, first.getIndices(),
                                                   getSizes(first.getTensor()),
                                                   getSizes(map.getResult(0))));
    for (tensor::ExtractOp read : site.reads) {
      auto result = cast<OpResult>(skipViews(read.getTensor()));
      read.replaceAllUsesWith(elements[result.getResultNumber()]);
      read.erase();
    }
  }

  linalg::GenericOp map;
  ArrayRef<int64_t> shape;
  Growth &growth;
  Updates &updates;
  SmallVector<Site> sites;
  bool isNeededWhole = false;
};

} // namespace

/// Reads a scalar or a splat directly, whatever views it has.
static void forwardScalar(tensor::ExtractOp read) {
  Value tensor = skipViews(read.getTensor()), scalar;
  OpBuilder b(read);
  if (auto elements = tensor.getDefiningOp<tensor::FromElementsOp>();
      elements && elements.getElements().size() == 1)
    scalar = elements.getElements().front();
  else if (SplatElementsAttr splat; matchPattern(tensor, m_Constant(&splat)))
    scalar = b.createOrFold<tensor::ExtractOp>(
        read.getLoc(), tensor,
        Values(getShape(tensor).size(),
               arith::ConstantIndexOp::create(b, read.getLoc(), 0)));
  if (scalar && scalar.getType() == read.getType())
    read.replaceAllUsesWith(scalar);
}

static void eraseIfUnused(Operation *op) {
  for (Operation *user : llvm::to_vector(op->getUsers()))
    if (isView(user))
      eraseIfUnused(user);
  if (op->use_empty())
    op->erase();
}

namespace {
struct FuseMapsPass : pane::impl::FuseMapsBase<FuseMapsPass> {
  void runOnOperation() override {
    Operation *root = getOperation();
    if (failed(lowerToMaps(root)))
      return signalPassFailure();
    root->walk(forwardScalar);
    simplify(root);
    // Consumers go first, so each body is copied to its final place only.
    SmallVector<linalg::GenericOp> maps;
    root->walk([&](linalg::GenericOp map) {
      if (isCoreGeneric(map))
        maps.push_back(map);
    });
    Growth growth;
    Updates updates;
    for (linalg::GenericOp map : llvm::reverse(maps)) {
      Fusion(map, growth, updates).run();
      eraseIfUnused(map);
    }
    simplify(root);
    SmallVector<Operation *> windows;
    root->walk([&](sched::WindowOp window) { windows.push_back(window); });
    llvm::for_each(windows, mergeEpilogues);
  }
};
} // namespace
