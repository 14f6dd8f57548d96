// Loads and stores of all lanes at once, through a ramp of indices.

#include "Dialect/Kernel/Utils/LaneAccesses.h"
#include "Dialect/Kernel/IR/Builders.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;

/// A load may cover this many times the elements that it needs.
static constexpr int64_t maxLoadWaste = 4;
/// Shorter runs take more shuffles than their elements would take loads.
static constexpr int64_t shortestRun = 3;

static int64_t countLanes(Value vector) { return getShape(vector).front(); }

static Value shuffle(ImplicitLocOpBuilder &b, Value x, Value y, int64_t lanes,
                     function_ref<int64_t(int64_t)> getSource) {
  return b.createOrFold<vector::ShuffleOp>(
      x, y, llvm::map_to_vector(llvm::seq(lanes), getSource));
}

static Value slice(ImplicitLocOpBuilder &b, Value vector, int64_t first,
                   int64_t count) {
  return shuffle(b, vector, vector, count,
                 [&](int64_t lane) { return first + lane; });
}

Value pane::concatenate(ImplicitLocOpBuilder &b, ValueRange vectors) {
  Values parts = vectors;
  parts.resize(llvm::PowerOf2Ceil(parts.size()), vectors.back());
  for (; parts.size() > 1; parts.truncate(parts.size() / 2))
    for (size_t i : llvm::seq(parts.size() / 2))
      parts[i] = shuffle(b, parts[2 * i], parts[2 * i + 1],
                         2 * countLanes(parts[2 * i]),
                         [](int64_t lane) { return lane; });
  return slice(b, parts[0], 0, vectors.size() * countLanes(vectors[0]));
}

/// LLVM makes each register of a shuffle from all its sources, one by one. So a
/// transpose goes in rounds that interleave two halves, or that undo that.
Value pane::transpose(ImplicitLocOpBuilder &b, Value vector, int64_t rows) {
  int64_t lanes = countLanes(vector), half = lanes / 2, columns = lanes / rows;
  for (int64_t left = std::min(rows, columns); left > 1; left /= 2)
    vector = shuffle(b, vector, vector, lanes, [&](int64_t lane) {
      return rows <= columns ? lane % 2 * half + lane / 2
                             : lane % half * 2 + lane / half;
    });
  return vector;
}

static Value permute(ImplicitLocOpBuilder &b, Value vector,
                     ArrayRef<int64_t> sources) {
  int64_t lanes = sources.size();
  int64_t columns = lanes > 1 ? std::max<int64_t>(sources[1], 1) : 1;
  int64_t rows = lanes / columns;
  bool transposes =
      lanes == countLanes(vector) && llvm::isPowerOf2_64(lanes) && rows > 2 &&
      columns > 2 && llvm::all_of(llvm::seq(lanes), [&](int64_t lane) {
        return sources[lane] == lane % rows * columns + lane / rows;
      });
  return transposes
             ? transpose(b, vector, rows)
             : b.createOrFold<vector::ShuffleOp>(vector, vector, sources);
}

namespace {
/// The offsets of a ramp in order, as runs of neighbours.
struct Runs {
  explicit Runs(const Ramp &ramp) : offsets(ramp.offsets) {
    llvm::sort(offsets);
    offsets.erase(llvm::unique(offsets), offsets.end());
    auto follows = [&](int64_t i) { return offsets[i] == offsets[i - 1] + 1; };
    int64_t count = offsets.size();
    while (length < count && follows(length))
      ++length;
    areEqual = count % length == 0;
    for (int64_t i : llvm::seq(count))
      areEqual &= i % length == 0 || follows(i);
  }

  int64_t find(int64_t offset) const {
    return llvm::lower_bound(offsets, offset) - offsets.begin();
  }

  SmallVector<int64_t, 0> offsets;
  int64_t length = 1;
  bool areEqual;
};
} // namespace

static Value loadRuns(ImplicitLocOpBuilder &b, const Ramp &address,
                      SpanLoader load) {
  Runs runs(address);
  if (!runs.areEqual || runs.length < shortestRun)
    return nullptr;
  Values spans;
  for (size_t i = 0; i < runs.offsets.size(); i += runs.length)
    spans.push_back(
        load(Index(b, address.base) + runs.offsets[i], runs.length));
  return permute(b, concatenate(b, spans),
                 llvm::map_to_vector(address.offsets, [&](int64_t offset) {
                   return runs.find(offset);
                 }));
}

Value pane::loadRamp(ImplicitLocOpBuilder &b, const Ramp &address,
                     SpanLoader load) {
  int64_t lanes = address.offsets.size(), first = address.getLeast();
  if (static_cast<uint64_t>(address.getMost()) - first >=
      static_cast<uint64_t>(maxLoadWaste * lanes))
    return loadRuns(b, address, load);

  // The last span moves back, so that no load passes the last lane's element.
  int64_t range = address.getMost() - first + 1, width = std::min(lanes, range);
  Value gathered;
  SmallVector<int64_t> mask(lanes, 0);
  for (int64_t next = 0; next < range; next += width) {
    int64_t start = first + std::min(next, range - width);
    Value span = load(Index(b, address.base) + start, width);
    int64_t shift = gathered ? lanes : 0;
    for (auto [source, offset] : llvm::zip_equal(mask, address.offsets))
      if (offset >= first + next && offset < start + width)
        source = shift + offset - start;
    if (width == range)
      return permute(b, span, mask);
    if (gathered) {
      gathered = b.createOrFold<vector::ShuffleOp>(gathered, span, mask);
      mask = llvm::to_vector(llvm::seq(lanes));
    } else {
      gathered = span;
    }
  }
  return gathered;
}

LogicalResult pane::storeRamp(ImplicitLocOpBuilder &b, Value vector,
                              Value buffer, const Ramp &address) {
  Runs runs(address);
  int64_t lanes = address.offsets.size();
  if (!runs.areEqual || std::ssize(runs.offsets) != lanes ||
      runs.length < std::min(shortestRun, lanes))
    return failure();
  SmallVector<int64_t> sources(lanes);
  for (auto [lane, offset] : llvm::enumerate(address.offsets))
    sources[runs.find(offset)] = lane;
  vector = permute(b, vector, sources);
  for (int64_t i = 0; i < lanes; i += runs.length) {
    Value run = slice(b, vector, i, runs.length);
    vector::StoreOp::create(b, run, buffer,
                            Value(Index(b, address.base) + runs.offsets[i]));
  }
  return success();
}

Value pane::buildEachLane(ImplicitLocOpBuilder &b, VectorType type,
                          function_ref<Value(Index)> getLane) {
  Value zeros = arith::ConstantOp::create(b, b.getZeroAttr(type));
  return buildFor(b, Index(b, 0), Index(b, type.getNumElements()), zeros,
                  [&](Index lane, ValueRange soFar) {
                    return Values{vector::InsertOp::create(
                        b, getLane(lane), soFar[0], OpFoldResult(Value(lane)))};
                  })
      ->getResult(0);
}

Value pane::loadIfInside(ImplicitLocOpBuilder &b, Value buffer, Index index) {
  Value zero =
      arith::ConstantOp::create(b, b.getZeroAttr(getElementTypeOrSelf(buffer)));
  return buildWhen(
      b, index.isWithin(kernel::buildSize(b, buffer)),
      [&] { return Values{memref::LoadOp::create(b, buffer, Value(index))}; },
      zero)[0];
}

Value pane::loadSpanIfInside(ImplicitLocOpBuilder &b, Value buffer, Index start,
                             int64_t count, bool hasMaskedLoad) {
  auto type = VectorType::get(count, getElementTypeOrSelf(buffer));
  Value zeros = arith::ConstantOp::create(b, b.getZeroAttr(type));
  LaneIndices indices(b, count);
  Mask inside = *indices.compare(
      arith::CmpIPredicate::ult,
      indices.getPieces({start, llvm::to_vector<0>(llvm::seq(count))}),
      indices.getUniform(Index(b, kernel::buildSize(b, buffer))));
  if (hasMaskedLoad)
    return vector::MaskedLoadOp::create(b, type, buffer, Value(start),
                                        inside.build(), zeros);
  auto loadPart = [&] {
    return Values{buildEachLane(b, type, [&](Index lane) {
      return loadIfInside(b, buffer, start + lane);
    })};
  };
  return buildIf(
      b, inside.all,
      [&] {
        return Values{vector::LoadOp::create(b, type, buffer, Value(start))};
      },
      [&] {
        return buildIf(b, inside.none, [&] { return Values{zeros}; }, loadPart);
      })[0];
}
