// The kernels that walk along one axis: scans and trees.

#include "Chain.h"
#include "Dialect/Schedule/Transforms/Monoid.h"
#include "Utils/KernelForm.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::pane;

/// A shorter fold is better off with one lane for each line.
static constexpr int64_t minLanewiseLength = 16;

namespace {

/// Builds loops that fold consecutive elements, backwards if `isReversed`.
class Folder {
public:
  Folder(ImplicitLocOpBuilder &b, const Chain &chain, bool isReversed,
         FreshNames &names)
      : b(b), chain(chain), isReversed(isReversed),
        window(chain.steps.front().op) {
    size_t d = chain.steps.front().axes.front();
    if (window->hasAttr(marks::monoid) && getPitch(chain.inputShape, d) == 1 &&
        chain.axes[d].size >= minLanewiseLength)
      outline(names);
  }

  /// Folds `read(0..count)` onto `inits`. A scan gives `write` each partial
  /// fold.
  Values fold(Value count, ValueRange inits, function_ref<Values(Index)> read,
              function_ref<void(Index, ValueRange)> write = nullptr) {
    Operation *loop =
        buildFor(b, Index(b, 0), count, inits, [&](Index i, ValueRange soFar) {
          Values next =
              function ? call(soFar, read(i)) : combine(soFar, read(i));
          if (write)
            write(i, next);
          return next;
        });
    if (function)
      loop->setAttr(marks::fold, b.getUnitAttr());
    if (function && window->hasAttr(marks::commutative))
      loop->setAttr(marks::commutative, b.getUnitAttr());
    return loop->getResults();
  }

  /// A kernel over `lines`, each of which makes one fold.
  void forEachLine(ArrayRef<int64_t> lines, function_ref<void(Values)> body) {
    Operation *kernel =
        buildParallel(b, lines, [&](ValueRange at) { body(at); });
    if (!function)
      kernel->setAttr(marks::repeatable, b.getUnitAttr());
  }

private:
  Values combine(ValueRange soFar, ValueRange next) {
    return isReversed ? chain.combine(b, next, soFar)
                      : chain.combine(b, soFar, next);
  }

  Values call(ValueRange soFar, ValueRange next) {
    Values arguments = soFar;
    llvm::append_range(arguments, next);
    return func::CallOp::create(b, function, arguments).getResults();
  }

  /// A function lets the back ends combine lanes as well as elements.
  void outline(FreshNames &names) {
    SetVector<Value> captured;
    getUsedValuesDefinedAbove(window.getReducer(), captured);
    // A table would be a buffer, which only a kernel's operands can name.
    if (!llvm::all_of(captured, [](Value v) {
          return !isa<TensorType>(v.getType()) && matchPattern(v, m_Constant());
        }))
      return;
    Block &reducer = window.getReducer().front();
    function = func::FuncOp::create(
        b.getLoc(), names.getNext(),
        b.getFunctionType(reducer.getArgumentTypes(),
                          reducer.back().getOperandTypes()));
    function.setPrivate();
    window->getParentOfType<ModuleOp>().push_back(function);

    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(function.addEntryBlock());
    IRMapping constants;
    for (Value constant : captured)
      b.clone(*constant.getDefiningOp(), constants);
    ValueRange arguments = function.getArguments();
    size_t half = arguments.size() / 2;
    func::ReturnOp::create(
        b, combine(arguments.take_front(half), arguments.drop_front(half)));
    for (Value constant : captured)
      replaceAllUsesInRegionWith(constant, constants.lookup(constant),
                                 function.getBody());
  }

  ImplicitLocOpBuilder &b;
  const Chain &chain;
  bool isReversed;
  ReduceWindowOp window;
  func::FuncOp function;
};

/// One state for each chunk of each line.
class Partials {
public:
  Partials(ImplicitLocOpBuilder &b, const Chain &chain, ArrayRef<int64_t> shape)
      : b(b), shape(shape) {
    for (Value part : chain.identity)
      buffers.push_back(memref::AllocOp::create(
          b,
          MemRefType::get(ShapedType::getNumElements(shape), part.getType())));
  }

  Values load(ValueRange at) {
    return llvm::map_to_vector(buffers, [&](Value buffer) -> Value {
      return memref::LoadOp::create(b, buffer, Value(linearize(b, at, shape)));
    });
  }

  void store(ValueRange at, ValueRange state) {
    for (auto [part, buffer] : llvm::zip_equal(state, buffers))
      memref::StoreOp::create(b, part, buffer, Value(linearize(b, at, shape)));
  }

private:
  ImplicitLocOpBuilder &b;
  SmallVector<int64_t> shape;
  Values buffers;
};

} // namespace

void pane::buildTree(ImplicitLocOpBuilder &b, const Chain &chain,
                     Output &output, FreshNames &names) {
  size_t d = chain.steps.front().axes.front();
  const WindowAxis &axis = chain.axes[d];
  Folder folder(b, chain, /*isReversed=*/false, names);
  folder.forEachLine(chain.resultShape, [&](const Values &at) {
    Index first = Index(b, at[d]) * axis.stride - axis.low;
    Index begin(b, 0), end(b, axis.size);
    if (chain.getPadding(d).before)
      begin = (begin - first).max(0).ceilDiv(axis.windowDilation);
    if (chain.getPadding(d).after)
      end = end.min((Index(b, chain.inputShape[d]) - first)
                        .max(0)
                        .ceilDiv(axis.windowDilation));
    Index count = (end - begin).max(0);
    output.store(at, folder.fold(count, chain.identity, [&](Index i) {
      return chain.read(b,
                        with(at, d, (i + begin) * axis.windowDilation + first));
    }));
  });
}

/// How many elements of a line one task scans. Lines are split, at the price of
/// reading them twice, only if they are too few to occupy the machine. This
/// never depends on the number of threads, and so neither does the result.
static int64_t chooseChunk(const Chain &chain, Machine machine, size_t d) {
  int64_t length = chain.resultShape[d], pitch = getPitch(chain.inputShape, d);
  constexpr int64_t linesInTask = 32;
  int64_t tasks = ShapedType::getNumElements(chain.inputShape.take_front(d)) *
                  llvm::divideCeil(pitch, linesInTask);
  int64_t chunk = (pitch == 1 ? 16384 : 1024) / (machine.isGpu ? 4 : 1);
  bool splits = chain.steps.front().op->hasAttr(marks::monoid) &&
                tasks < (machine.isGpu ? 512 : 8) && length >= 4 * chunk;
  return splits ? chunk : length;
}

void pane::buildScan(ImplicitLocOpBuilder &b, const Chain &chain,
                     Machine machine, Output &output, FreshNames &names) {
  size_t d = chain.steps.front().axes.front();
  int64_t length = chain.resultShape[d], chunk = chooseChunk(chain, machine, d);
  bool isReversed = !isPrefixScan(chain.axes[d], length);
  int64_t shift = getScanShift(chain.axes[d], length);
  Folder folder(b, chain, isReversed, names);
  SmallVector<int64_t> chunks(chain.resultShape);
  chunks[d] = llvm::divideCeil(length, chunk);

  auto read = [&](const Values &at) {
    if (shift == 0 && length <= chain.inputShape[d])
      return chain.read(b, at);
    return chain.readPadded(b, with(at, d, Index(b, at[d]) + shift),
                            /*branches=*/true);
  };
  auto foldChunk = [&](const Values &at, ValueRange inits, bool writes) {
    Index first = Index(b, at[d]) * chunk;
    Index count = length % chunk == 0 ? Index(b, chunk)
                                      : (Index(b, length) - first).min(chunk);
    auto locate = [&](Index i) {
      return with(at, d,
                  isReversed ? Index(b, length - 1) - first - i : i + first);
    };
    return folder.fold(
        count, inits, [&](Index i) { return read(locate(i)); },
        [&](Index i, ValueRange state) {
          if (writes)
            output.store(locate(i), state);
        });
  };
  if (chunks[d] == 1)
    return folder.forEachLine(chunks, [&](const Values &at) {
      foldChunk(with(at, d, Index(b, 0)), chain.identity, true);
    });

  Partials totals(b, chain, chunks), prefixes(b, chain, chunks);
  folder.forEachLine(chunks, [&](const Values &at) {
    totals.store(at, foldChunk(at, chain.identity, false));
  });
  SmallVector<int64_t> lines = chunks;
  lines[d] = 1;
  folder.forEachLine(lines, [&](const Values &at) {
    folder.fold(
        Index(b, chunks[d]), chain.identity,
        [&](Index i) { return totals.load(with(at, d, i)); },
        [&](Index i, ValueRange state) {
          prefixes.store(with(at, d, i), state);
        });
  });
  folder.forEachLine(chunks, [&](const Values &at) {
    Index index(b, at[d]);
    Values before = prefixes.load(with(at, d, (index - 1).max(0)));
    foldChunk(at, buildSelect(b, index.equals(0), chain.identity, before),
              true);
  });
}
