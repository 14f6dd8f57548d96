// The kernels that walk along one axis: scans and trees.

#include "Dialect/Kernel/Utils/Loops.h"
#include "Kernels.h"
#include "Support/Limits.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::pane;

/// A shorter fold is better off with one lane for each line.
static constexpr int64_t minLanewiseLength = 16;

namespace {

/// Builds loops that fold consecutive elements, backwards if `isReversed`.
class Folder {
public:
  Folder(ImplicitLocOpBuilder &b, const Chain &chain, bool isReversed)
      : b(b), chain(chain), window(chain.window), isReversed(isReversed) {
    size_t d = chain.steps.front().axes.front();
    // A few lines would leave most lanes of a costly combine idle.
    bool isAlongLanes = chain.hasCostlyCombine()
                            ? isLaneAxis(chain.inputShape, d)
                            : getPitch(chain.inputShape, d) == 1;
    takesLanes = window.getMonoid() && isAlongLanes &&
                 chain.axes[d].size >= minLanewiseLength;
  }

  /// Folds `read(0..count)` onto `inits`. A scan gives `write` each partial
  /// fold.
  Values fold(Value count, ValueRange inits, function_ref<Values(Index)> read,
              function_ref<void(Index, ValueRange)> write = nullptr) {
    auto fold = kernel::FoldOp::create(b, inits.getTypes(), count, inits,
                                       window.getCommutative());
    OpBuilder::InsertionGuard guard(b);
    auto addBlock = [&](Region &region, TypeRange first, TypeRange second) {
      SmallVector<Type> types(first);
      llvm::append_range(types, second);
      return b
          .createBlock(&region, {}, types,
                       SmallVector<Location>(types.size(), b.getLoc()))
          ->getArguments();
    };
    Type position = b.getIndexType();
    kernel::YieldOp::create(
        b, read({b, addBlock(fold.getRead(), position, {})[0]}));
    ValueRange pair = addBlock(fold.getCombine(), inits, inits);
    ValueRange soFar = pair.take_front(inits.size());
    ValueRange next = pair.drop_front(inits.size());
    kernel::YieldOp::create(b, isReversed ? chain.combine(b, next, soFar)
                                          : chain.combine(b, soFar, next));
    if (write) {
      ValueRange arguments = addBlock(fold.getWrite(), position, inits);
      write({b, arguments.front()}, arguments.drop_front());
      kernel::YieldOp::create(b);
    }
    return fold.getResults();
  }

  /// A kernel over `lines`, each of which makes one fold.
  void forEachLine(const Sizes &lines, function_ref<void(Values)> body) {
    kernel::LaunchOp launch =
        kernel::buildLaunch(b, lines, [&](ValueRange at) { body(at); });
    if (takesLanes)
      return;
    launch.setRepeatable(true);
    kernel::FoldOp fold = *launch.getOps<kernel::FoldOp>().begin();
    if (window.getMonoid())
      replaceByLoop(fold);
    else
      replaceByLeftFold(fold);
  }

private:
  ImplicitLocOpBuilder &b;
  const Chain &chain;
  sched::WindowOp window;
  bool isReversed;
  /// Whether lanes go along a line. Otherwise each takes a line of its own.
  bool takesLanes;
};

/// One state for each chunk of each line.
class Partials {
public:
  Partials(ImplicitLocOpBuilder &b, const Chain &chain, const Sizes &shape)
      : b(b), shape(shape) {
    for (Value part : chain.identity)
      buffers.push_back(
          kernel::buildAlloc(b, countElements(b, shape), part.getType()));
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
  Sizes shape;
  Values buffers;
};

} // namespace

void pane::buildTree(ImplicitLocOpBuilder &b, const Chain &chain,
                     Output &output) {
  size_t d = chain.steps.front().axes.front();
  const WindowAxis &axis = chain.axes[d];
  Folder folder(b, chain, /*isReversed=*/false);
  folder.forEachLine(chain.resultSizes, [&](const Values &at) {
    Index first = Index(b, at[d]) * axis.stride - axis.low;
    Index begin(b, 0), end(b, axis.size);
    if (chain.getPadding(d).before)
      begin = (begin - first).max(0).ceilDiv(axis.windowDilation);
    if (chain.getPadding(d).after)
      end = end.min((Index(b, chain.inputSizes[d]) - first)
                        .max(0)
                        .ceilDiv(axis.windowDilation));
    Index count = (end - begin).max(0);
    output.store(at, folder.fold(count, chain.identity, [&](Index i) {
      return chain.read(b,
                        with(at, d, (i + begin) * axis.windowDilation + first));
    }));
  });
}

namespace {

class Scanner {
public:
  Scanner(ImplicitLocOpBuilder &b, const Chain &chain, Output &output)
      : b(b), chain(chain), output(output), d(chain.steps.front().axes.front()),
        length(b, chain.resultSizes[d]),
        isReversed(!isPrefixScan(chain.axes[d], chain.resultShape[d])),
        folder(b, chain, isReversed) {}

  void scanWholeLines() {
    Sizes lines = chain.resultSizes;
    lines[d] = 1;
    folder.forEachLine(lines, [&](const Values &at) {
      foldPart(at, Index(b, 0), length, chain.identity, /*writes=*/true);
    });
  }

  /// Totals of the chunks, a scan of those, and a scan of each chunk.
  void scanChunks(int64_t chunk) {
    Sizes chunks = chain.resultSizes, lines = chunks;
    chunks[d] = length.ceilDiv(chunk).toSize();
    lines[d] = 1;
    auto foldChunk = [&](const Values &at, ValueRange inits, bool writes) {
      Index first = Index(b, at[d]) * chunk;
      Index count = (length % chunk).toSize() == 0
                        ? Index(b, chunk)
                        : (length - first).min(chunk);
      return foldPart(at, first, count, inits, writes);
    };
    Partials totals(b, chain, chunks), prefixes(b, chain, chunks);
    folder.forEachLine(chunks, [&](const Values &at) {
      totals.store(at, foldChunk(at, chain.identity, /*writes=*/false));
    });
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
                /*writes=*/true);
    });
  }

private:
  Values read(const Values &at) {
    int64_t shift = getScanShift(chain.axes[d], chain.resultShape[d]);
    if (shift == 0 && chain.resultShape[d] <= chain.inputShape[d])
      return chain.read(b, at);
    return chain.readPadded(b, with(at, d, Index(b, at[d]) + shift),
                            /*branches=*/true);
  }

  /// Folds `count` elements of the line `at`, from the `first` that it meets.
  Values foldPart(const Values &at, Index first, Index count, ValueRange inits,
                  bool writes) {
    auto locate = [&](Index i) {
      return with(at, d, isReversed ? length - 1 - first - i : i + first);
    };
    auto readNext = [&](Index i) { return read(locate(i)); };
    if (!writes)
      return folder.fold(count, inits, readNext);
    return folder.fold(count, inits, readNext, [&](Index i, ValueRange state) {
      output.store(locate(i), state);
    });
  }

  ImplicitLocOpBuilder &b;
  const Chain &chain;
  Output &output;
  size_t d;
  Index length;
  bool isReversed;
  Folder folder;
};

} // namespace

void pane::buildScan(ImplicitLocOpBuilder &b, const Chain &chain,
                     sched::TargetAttr target, Output &output) {
  Scanner scanner(b, chain, output);
  Size length = chain.resultSizes[chain.steps.front().axes.front()];
  int64_t chunk = chain.schedule.getChunk();
  if (chunk >= (length.isStatic() ? length.getNumber() : maxExtent))
    return scanner.scanWholeLines();
  if (ShapedType::isStaticShape(chain.resultShape))
    return scanner.scanChunks(chunk);
  buildEither(
      b, chain.paysToSplitScan(b, target, chunk),
      [&] { scanner.scanChunks(chunk); }, [&] { scanner.scanWholeLines(); });
}
