// The kernels of a scatter. In each, an element takes its values in the order
// of the windows, so all targets give the same bits.

#include "Dialect/Pane/Utils/Extents.h"
#include "Dialect/Pane/Utils/Starts.h"
#include "Dialect/Schedule/Transforms/Scatter.h"
#include "Kernels.h"
#include "Support/Limits.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;

namespace {
/// A tile's positions along one axis, and the windows that reach those.
struct Reach {
  Reach(ImplicitLocOpBuilder &b, sched::ScatterOp op, size_t d, Value number)
      : first(Index(b, number) * (*op.getTile())[d]),
        count((Index(b, getSizes(op)[d]) - first).min((*op.getTile())[d])),
        firstWindow(first), windows(count) {
    WindowAxis axis = op.getAxes()[d];
    if (axis == WindowAxis())
      return;
    firstWindow =
        (first + (axis.low - axis.size + 1)).max(0).ceilDiv(axis.stride);
    Index end = (first + count + axis.low).max(0).ceilDiv(axis.stride);
    windows = (end.min(getSizes(op.getSource())[d]) - firstWindow).max(0);
  }

  Index first, count, firstWindow, windows;
};
} // namespace

/// Adds the value of `window` to the element that it chose, if that is in the
/// rows of `band`.
static void send(ImplicitLocOpBuilder &b, sched::ScatterOp op, Value buffer,
                 const Reach &band, const Values &window) {
  Values sent = buildExtracts(b, {op.getChoices(), op.getSource()}, window);
  Index choice(b,
               b.createOrFold<arith::IndexCastUIOp>(b.getIndexType(), sent[0]));
  Values within = delinearize(b, choice, op.getWindowDimensions());
  Values at = window;
  Values inside = {choice.isWithin(llvm::product_of(op.getWindowDimensions()))};
  Sizes sizes = getSizes(op);
  SmallVector<WindowAxis> axes = op.getAxes();
  for (size_t d : getActiveAxes(axes)) {
    Index position =
        Index(b, window[d]) * axes[d].stride - axes[d].low + within[d];
    at[d] = position;
    inside.push_back(d == op.getFirstAxis()
                         ? (position - band.first).isWithin(band.count)
                         : position.isWithin(sizes[d]));
  }
  // Each test is a branch of its own, which costs less than to join them.
  auto tryFrom = [&](auto &tryFrom, size_t next) -> void {
    if (next < inside.size())
      return buildIf(b, inside[next], [&] { tryFrom(tryFrom, next + 1); });
    Value place = linearize(b, at, sizes);
    sent[0] = memref::LoadOp::create(b, buffer, place);
    memref::StoreOp::create(b, inlineCopy(b, op.getCombiner().front(), sent)[0],
                            buffer, place);
  };
  tryFrom(tryFrom, 0);
}

/// One thread fills a band of rows, and then adds each window's value where it
/// points. That is one step for each window, whatever its size.
static kernel::LaunchOp buildBands(ImplicitLocOpBuilder &b, sched::ScatterOp op,
                                   Output &output) {
  size_t d = op.getFirstAxis();
  Sizes sizes = getSizes(op), windows = getSizes(op.getSource());
  Sizes row = ArrayRef<Size>(sizes).drop_front(d + 1);
  Sizes slab = ArrayRef<Size>(sizes).drop_front(d);
  Sizes windowSlab = ArrayRef<Size>(windows).drop_front(d);
  Sizes bands = ArrayRef<Size>(sizes).take_front(d);
  int64_t height = (*op.getTile())[d];
  bands.push_back(Index(b, sizes[d]).ceilDiv(height).toSize());
  Size rowLength = countElements(b, row);

  return kernel::buildLaunch(b, bands, [&](ValueRange band) {
    auto locate = [&](Value offset, const Sizes &shape) {
      Values at = band.drop_back();
      at.append(delinearize(b, offset, shape));
      return at;
    };
    Reach reach(b, op, d, band.back());
    Index begin = reach.first * rowLength, count = reach.count * rowLength;
    Index origin = linearize(b, locate(Index(b, 0), slab), sizes) + begin;
    Value buffer = output.getBuffer();
    // As an unsigned number, a `?` is larger than any height.
    int64_t most = rowLength.isStatic()
                       ? std::min<uint64_t>(height, sizes[d].getNumber()) *
                             rowLength.getNumber()
                       : maxExtent;
    kernel::buildStage(b, kernel::Extent(count, most), [&](ValueRange at) {
      Values from = locate(begin + at[0], slab);
      memref::StoreOp::create(b, buildExtracts(b, op.getDest(), from)[0],
                              buffer, Value(origin + at[0]));
    }).setRepeatable(true);

    windowSlab.front() = reach.windows.toSize();
    buildLoopNest(b, windowSlab, {}, [&](ValueRange position, ValueRange) {
      Values window = band.drop_back();
      llvm::append_range(window, position);
      window[d] = reach.firstWindow + window[d];
      send(b, op, buffer, reach, window);
      return Values();
    });
  });
}

/// A block copies the windows that reach its tile to scratch. Each element then
/// looks there for those that chose it.
static kernel::LaunchOp buildBoxes(ImplicitLocOpBuilder &b, sched::ScatterOp op,
                                   Output &output) {
  ArrayRef<int64_t> tile = *op.getTile();
  Sizes counts;
  SmallVector<int64_t> table;
  uint64_t tableSize = 1;
  for (auto [whole, size, axis, windows] : llvm::zip_equal(
           getSizes(op), tile, op.getAxes(), getShape(op.getSource()))) {
    counts.push_back(Index(b, whole).ceilDiv(size).toSize());
    table.push_back(std::min<uint64_t>(countWindowsOver(axis, size), windows));
    tableSize = std::min<uint64_t>(
        llvm::SaturatingMultiply<uint64_t>(tableSize, table.back()), maxExtent);
  }
  Values inputs = {op.getChoices(), op.getSource()};

  return kernel::buildLaunch(b, counts, [&](ValueRange numbers) {
    Values tables;
    for (Value input : inputs)
      tables.push_back(kernel::ScratchOp::create(
          b, MemRefType::get(tableSize, getElementTypeOrSelf(input))));
    SmallVector<kernel::Extent> results, windows;
    Values first, firstWindow, toTable;
    for (auto [d, number] : llvm::enumerate(numbers)) {
      Reach reach(b, op, d, number);
      first.push_back(reach.first);
      firstWindow.push_back(reach.firstWindow);
      toTable.push_back(Index(b, 0) - reach.firstWindow);
      results.emplace_back(reach.count, tile[d]);
      windows.emplace_back(reach.windows, table[d]);
    }
    kernel::buildStage(b, windows, [&](ValueRange at) {
      Values sent = buildExtracts(b, inputs, addOffsets(b, at, firstWindow));
      for (auto [value, buffer] : llvm::zip_equal(sent, tables))
        memref::StoreOp::create(b, value, buffer,
                                Value(linearize(b, at, table)));
    });
    auto read = [&](ValueRange window) {
      Value offset = linearize(b, addOffsets(b, window, toTable), table);
      return llvm::map_to_vector(tables, [&](Value buffer) -> Value {
        return memref::LoadOp::create(b, buffer, offset);
      });
    };
    kernel::buildStage(b, results, [&](ValueRange offsets) {
      Values at = addOffsets(b, offsets, first);
      output.store(at, gatherChosen(b, op, at, read));
    });
  });
}

kernel::LaunchOp pane::buildScatter(ImplicitLocOpBuilder &b,
                                    sched::ScatterOp op,
                                    sched::TargetAttr target, Output &output) {
  kernel::LaunchOp launch = target.hasSerialTiles() ? buildBands(b, op, output)
                                                    : buildBoxes(b, op, output);
  launch.setTiled(true);
  return launch;
}
