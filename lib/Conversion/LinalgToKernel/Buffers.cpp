// Creating and placing the buffers of the kernel form.

#include "Buffers.h"
#include "Analysis/Aliasing.h"
#include "Dialect/Kernel/IR/Builders.h"
#include "Dialect/Pane/PaneOps.h"
#include "Utils/MergeEqualOps.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::pane;

MemRefType pane::getBufferType(Type type) {
  auto shaped = cast<ShapedType>(type);
  return MemRefType::get(shaped.hasStaticShape() ? shaped.getNumElements()
                                                 : ShapedType::kDynamic,
                         getStorageType(shaped.getElementType()));
}

Value pane::allocateLike(ImplicitLocOpBuilder &b, Value buffer) {
  return kernel::buildAlloc(b, kernel::buildSize(b, buffer),
                            getElementTypeOrSelf(buffer));
}

/// Whether `kernel` is a map that stores each element of `source` once it has
/// read that element of `place`, and reads no other.
static bool replacesElements(Operation *kernel, Value source, Value place) {
  auto isInKernel = [&](Operation *user) { return kernel->isAncestor(user); };
  auto stores = llvm::filter_to_vector(source.getUsers(), isInKernel);
  auto store = dyn_cast<memref::StoreOp>(stores.front());
  if (!isa<kernel::LaunchOp>(kernel) || stores.size() != 1 || !store ||
      store->getParentOp() != kernel)
    return false;
  return llvm::all_of(llvm::make_filter_range(place.getUsers(), isInKernel),
                      [&](Operation *user) {
                        auto load = dyn_cast<memref::LoadOp>(user);
                        return load && load->getParentOp() == kernel &&
                               load->isBeforeInBlock(store) &&
                               areSameValues(load.getIndices(),
                                             store.getIndices());
                      });
}

/// Computes `source` in `place`, if that overwrites nothing that is needed.
static bool relocate(Value source, Value place, Block *block) {
  auto alloc = source.getDefiningOp<memref::AllocOp>();
  if (!alloc || alloc->getBlock() != block)
    return false;
  Operation *born = getLifetime(source, block).first;
  Operation *vacated = getLifetime(place, block).second;
  if (born && vacated && !vacated->isBeforeInBlock(born)) {
    if (vacated != born || !replacesElements(born, source, place))
      return false;
    cast<kernel::LaunchOp>(born).setRepeatable(false);
  }
  source.replaceAllUsesWith(place);
  alloc.erase();
  return true;
}

void pane::moveInto(ImplicitLocOpBuilder &b, ValueRange sourceRange,
                    ValueRange places) {
  Values sources = sourceRange;
  DenseSet<Value> changing;
  for (auto [source, place] : llvm::zip_equal(sources, places))
    if (source != place)
      changing.insert(place);
  // A source that is another value's place is saved before that is overwritten.
  for (auto [source, place] : llvm::zip_equal(sources, places)) {
    if (!changing.contains(source))
      continue;
    Value saved = allocateLike(b, place);
    kernel::buildCopy(b, source, saved);
    source = saved;
  }
  DenseMap<Value, Value> relocated;
  for (auto [original, place] : llvm::zip_equal(sources, places)) {
    Value source = relocated.lookup_or(original, original);
    if (source == place)
      continue;
    if (relocate(source, place, b.getInsertionBlock()))
      relocated[source] = place;
    else
      kernel::buildCopy(b, source, place);
  }
}

/// Whether `op` can run as one thread of a kernel.
static bool isScalarCode(Operation *op) {
  return op->use_empty() && !holds<kernel::LaunchOp, memref::AllocOp,
                                   memref::CopyOp, cf::AssertOp>(op);
}

/// Whether `op` is a loop from 0 whose iterations may run in any order, and
/// whose end is known before `nest`.
static bool isParallelLoop(Operation *op, Operation *nest) {
  auto loop = dyn_cast<scf::ForOp>(op);
  return loop && loop->hasAttr(pane::attrs::parallel) &&
         isZeroInteger(loop.getLowerBound()) && isOneInteger(loop.getStep()) &&
         loop.getInductionVar().getType().isIndex() &&
         (getConstantIntValue(loop.getUpperBound()) ||
          loop.getUpperBound().getParentRegion()->isAncestor(
              nest->getParentRegion()));
}

static void wrapInKernel(Operation *nest) {
  ImplicitLocOpBuilder b(nest->getLoc(), nest->getNextNode());
  SmallVector<scf::ForOp> loops;
  Sizes shape;
  SmallVector<Operation *> body = {nest};
  while (body.size() == 1 && isParallelLoop(body.front(), nest)) {
    scf::ForOp loop = loops.emplace_back(cast<scf::ForOp>(body.front()));
    shape.push_back(Index(b, loop.getUpperBound()).toSize());
    body = llvm::to_vector(
        llvm::make_pointer_range(loop.getBody()->without_terminator()));
  }
  if (llvm::all_of(shape, [](Size size) {
        return !size.isStatic() || size.getNumber() > 0;
      }))
    kernel::buildLaunch(b, shape, [&](ValueRange indices) {
      for (auto [loop, index] : llvm::zip_equal(loops, indices))
        loop.getInductionVar().replaceAllUsesWith(index);
      for (Operation *op : body)
        op->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
    });
  if (!loops.empty())
    nest->erase();
}

void pane::wrapHostStores(Operation *root) {
  SetVector<Operation *> nests;
  DenseMap<Operation *, bool> isScalar;
  root->walk([&](memref::StoreOp store) {
    if (store->getParentOfType<kernel::LaunchOp>())
      return;
    Operation *nest = store;
    for (Operation *op = nest->getParentOp(); op != root;
         op = op->getParentOp()) {
      if (!isScalar.contains(op))
        isScalar[op] = isScalarCode(op);
      if (isScalar[op])
        nest = op;
    }
    nests.insert(nest);
  });
  llvm::for_each(nests, wrapInKernel);
}
