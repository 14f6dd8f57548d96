// Loads and stores of all lanes at once, through a ramp of indices.

#include "Dialect/Kernel/Utils/LaneAccesses.h"
#include "Dialect/Kernel/IR/Builders.h"
#include "Utils/Types.h"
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

Value pane::resize(ImplicitLocOpBuilder &b, Value vector, int64_t lanes) {
  return shuffle(b, vector, vector, lanes, [&](int64_t lane) {
    return lane < countLanes(vector) ? lane : vector::ShuffleOp::kPoisonIndex;
  });
}

Value pane::concatenate(ImplicitLocOpBuilder &b, ValueRange vectors) {
  Values parts = vectors;
  parts.resize(llvm::PowerOf2Ceil(parts.size()), vectors.back());
  for (; parts.size() > 1; parts.truncate(parts.size() / 2))
    for (size_t i : llvm::seq(parts.size() / 2))
      parts[i] = shuffle(b, parts[2 * i], parts[2 * i + 1],
                         2 * countLanes(parts[2 * i]),
                         [](int64_t lane) { return lane; });
  return resize(b, parts[0], vectors.size() * countLanes(vectors[0]));
}

/// LLVM makes each register of a shuffle from all its sources, one by one. So a
/// transpose goes in rounds that interleave two halves, or that undo that.
Value pane::transpose(ImplicitLocOpBuilder &b, Value vector, int64_t rows) {
  int64_t columns = countLanes(vector) / rows;
  int64_t count = std::min(rows, columns), lanes = std::max(rows, columns);
  Values parts;
  for (int64_t part : llvm::seq(count))
    parts.push_back(shuffle(b, vector, vector, lanes,
                            [&](int64_t lane) { return part * lanes + lane; }));
  for (int64_t left = count; left > 1; left /= 2) {
    Values before = parts;
    for (int64_t i : llvm::seq(count / 2))
      for (int64_t half : {0, 1})
        if (rows <= columns)
          parts[2 * i + half] = shuffle(
              b, before[i], before[i + count / 2], lanes, [&](int64_t lane) {
                return lane % 2 * lanes + half * lanes / 2 + lane / 2;
              });
        else
          parts[i + half * count / 2] =
              shuffle(b, before[2 * i], before[2 * i + 1], lanes,
                      [&](int64_t lane) { return 2 * lane + half; });
  }
  return concatenate(b, parts);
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

/// AVX masks elements of four bytes or more, and AVX-512 any.
bool LaneAccesses::hasMasks(Value buffer) const {
  return registerBytes >= 64 ||
         (registerBytes == 32 &&
          getElementBytes(getElementTypeOrSelf(buffer)) >= 4);
}

/// LLVM moves seven lanes as four, two and one. Where masks are free, this
/// gives one that makes them a single access. Otherwise it is null.
Value LaneAccesses::maskRaggedSpan(Value buffer, int64_t count) const {
  int64_t bytes = count * getElementBytes(getElementTypeOrSelf(buffer));
  if (registerBytes < 64 || llvm::popcount<uint64_t>(bytes % registerBytes) < 2)
    return nullptr;
  SmallVector<bool> isUsed(count, true);
  isUsed.resize(llvm::PowerOf2Ceil(count));
  return arith::ConstantOp::create(b, b.getBoolVectorAttr(isUsed));
}

/// `count` elements, as the first of `lanes`.
Value LaneAccesses::loadSpan(Value buffer, Index start, int64_t count,
                             int64_t lanes) const {
  Value mask = maskRaggedSpan(buffer, count);
  auto type = VectorType::get(mask ? countLanes(mask) : count,
                              getElementTypeOrSelf(buffer));
  Value span =
      mask ? vector::MaskedLoadOp::create(
                 b, type, buffer, Value(start), mask,
                 arith::ConstantOp::create(b, b.getZeroAttr(type)))
           : vector::LoadOp::create(b, type, buffer, Value(start)).getResult();
  return resize(b, span, lanes);
}

Value LaneAccesses::loadRuns(Value buffer, const Ramp &address) const {
  Runs runs(address);
  if (!runs.areEqual || runs.length < shortestRun)
    return nullptr;
  int64_t pitch = llvm::PowerOf2Ceil(runs.length);
  Values spans;
  for (size_t i = 0; i < runs.offsets.size(); i += runs.length)
    spans.push_back(loadSpan(buffer, Index(b, address.base) + runs.offsets[i],
                             runs.length, pitch));
  return permute(b, concatenate(b, spans),
                 llvm::map_to_vector(address.offsets, [&](int64_t offset) {
                   int64_t place = runs.find(offset);
                   return place / runs.length * pitch + place % runs.length;
                 }));
}

/// `width` lanes, of which the first have `offsets`. These are some of those of
/// `address`, and no load leaves its range.
Value LaneAccesses::loadRegister(Value buffer, const Ramp &address,
                                 ArrayRef<int64_t> offsets,
                                 int64_t width) const {
  int64_t end = address.getMost() + 1,
          count = std::min(width, end - address.getLeast());
  SmallVector<int64_t> pending(offsets),
      mask(width, vector::ShuffleOp::kPoisonIndex);
  llvm::sort(pending);
  Value gathered;
  for (auto *next = pending.begin(); next != pending.end();) {
    int64_t start = std::min(*next, end - count);
    Value span = loadSpan(buffer, Index(b, address.base) + start, count, width);
    for (auto [source, offset] : llvm::zip(mask, offsets))
      if (offset >= *next && offset < start + count)
        source = (gathered ? width : 0) + offset - start;
    bool isFirst = !gathered;
    next = llvm::lower_bound(pending, start + count);
    if (isFirst && next != pending.end()) {
      gathered = span;
      continue;
    }
    gathered = b.createOrFold<vector::ShuffleOp>(isFirst ? span : gathered,
                                                 span, mask);
    for (auto [lane, source] : llvm::enumerate(mask))
      source = source < 0 ? source : static_cast<int64_t>(lane);
  }
  return gathered;
}

Value LaneAccesses::load(Value buffer, const Ramp &address,
                         bool mayLeave) const {
  int64_t lanes = address.offsets.size();
  uint64_t range =
      static_cast<uint64_t>(address.getMost()) - address.getLeast() + 1;
  Index first = Index(b, address.base) + address.getLeast();
  if (mayLeave) {
    Index starts =
        (Index(b, kernel::buildSize(b, buffer)) - (range - 1)).max(0);
    return buildIf(
        b, first.isWithin(starts),
        [&] { return Values{load(buffer, address, false)}; },
        [&] { return Values{loadAtEnd(buffer, address)}; })[0];
  }
  if (address.hasStep(1))
    return loadSpan(buffer, first, lanes, lanes);
  if (range - 1 >= static_cast<uint64_t>(maxLoadWaste * lanes)) {
    Value runs = loadRuns(buffer, address);
    return runs ? runs : gather(buffer, lanes, false, [&](OpFoldResult lane) {
      return address.getLane(b, lane);
    });
  }
  // LLVM takes a shuffle of any other shape than a register's apart into lanes.
  int64_t width = llvm::PowerOf2Ceil(
      registerBytes ? std::max<int64_t>(lanes, range) : lanes);
  if (registerBytes)
    width = std::min(
        width,
        std::max<int64_t>(
            registerBytes / getElementBytes(getElementTypeOrSelf(buffer)), 2));
  Values registers;
  for (ArrayRef<int64_t> rest = address.offsets; !rest.empty();
       rest = rest.drop_front(std::min<size_t>(width, rest.size())))
    registers.push_back(
        loadRegister(buffer, address, rest.take_front(width), width));
  return resize(b, concatenate(b, registers), lanes);
}

/// Some lanes, or all, are outside the buffer.
Value LaneAccesses::loadAtEnd(Value buffer, const Ramp &address) const {
  int64_t lanes = address.offsets.size();
  auto type = VectorType::get(lanes, getElementTypeOrSelf(buffer));
  Value zeros = arith::ConstantOp::create(b, b.getZeroAttr(type));
  LaneIndices indices(b, lanes);
  std::optional<Mask> inside = indices.compare(
      arith::CmpIPredicate::ult, indices.getPieces(address),
      indices.getUniform(Index(b, kernel::buildSize(b, buffer))));
  if (inside && address.hasStep(1) && hasMasks(buffer))
    return vector::MaskedLoadOp::create(b, type, buffer,
                                        address.getLane(b, b.getIndexAttr(0)),
                                        inside->build(), zeros);
  auto loadEach = [&] {
    return Values{gather(buffer, lanes, true, [&](OpFoldResult lane) {
      return address.getLane(b, lane);
    })};
  };
  return inside
             ? buildIf(
                   b, inside->none, [&] { return Values{zeros}; }, loadEach)[0]
             : loadEach()[0];
}

Value LaneAccesses::gather(Value buffer, int64_t lanes, bool mayLeave,
                           function_ref<Value(OpFoldResult)> getIndex) const {
  auto type = VectorType::get(lanes, getElementTypeOrSelf(buffer));
  if (!mayLeave) {
    Values elements;
    for (int64_t lane : llvm::seq(lanes))
      elements.push_back(
          memref::LoadOp::create(b, buffer, getIndex(b.getIndexAttr(lane))));
    return vector::FromElementsOp::create(b, type, elements);
  }
  // A loop is slow, but small.
  Value zeros = arith::ConstantOp::create(b, b.getZeroAttr(type));
  return buildFor(b, Index(b, 0), Index(b, lanes), zeros,
                  [&](Index lane, ValueRange soFar) {
                    Value element =
                        loadIfInside(buffer, Index(b, getIndex(Value(lane))));
                    return Values{vector::InsertOp::create(
                        b, element, soFar[0], OpFoldResult(Value(lane)))};
                  })
      ->getResult(0);
}

Value LaneAccesses::loadIfInside(Value buffer, Index index) const {
  Value zero =
      arith::ConstantOp::create(b, b.getZeroAttr(getElementTypeOrSelf(buffer)));
  return buildWhen(
      b, index.isWithin(kernel::buildSize(b, buffer)),
      [&] { return Values{memref::LoadOp::create(b, buffer, Value(index))}; },
      zero)[0];
}

LogicalResult LaneAccesses::store(Value vector, Value buffer,
                                  const Ramp &address) const {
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
    Value start = Index(b, address.base) + runs.offsets[i];
    Value mask = maskRaggedSpan(buffer, runs.length);
    Value run =
        shuffle(b, vector, vector, mask ? countLanes(mask) : runs.length,
                [&](int64_t lane) {
                  return lane < runs.length ? i + lane
                                            : vector::ShuffleOp::kPoisonIndex;
                });
    if (mask)
      vector::MaskedStoreOp::create(b, buffer, start, mask, run);
    else
      vector::StoreOp::create(b, run, buffer, start);
  }
  return success();
}
