// Leaves only vector accesses that a GPU has an instruction for.

#include "Analysis/LinearForm.h"
#include "Dialect/GPU/Transforms/Memory.h"
#include "Dialect/GPU/Transforms/Passes.h"
#include "Dialect/Kernel/Utils/Buffers.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::pane {
#define GEN_PASS_DEF_ALIGNGPUACCESSES
#include "Dialect/GPU/Transforms/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

namespace {

Values split(ImplicitLocOpBuilder &b, Value vector) {
  return vector::ToElementsOp::create(b, vector).getElements();
}

Value join(ImplicitLocOpBuilder &b, ValueRange elements) {
  return vector::FromElementsOp::create(
      b, VectorType::get(elements.size(), elements.front().getType()),
      elements);
}

/// Whether another thread may write `buffer` while `op` reads it, so that
/// reading more than it asks for would be a race.
bool isWrittenNearby(Operation *op, Value buffer) {
  if (!isShared(buffer))
    return isWrittenByBlocks(buffer);
  while (!isa<gpu::GPUFuncOp>(op->getParentOp()) &&
         !holds<gpu::BarrierOp>(op->getParentOp()))
    op = op->getParentOp();
  while (op->getPrevNode() && !isa<gpu::BarrierOp>(op->getPrevNode()))
    op = op->getPrevNode();
  auto stopAtWrite = [&](Operation *op) {
    bool writes = isa<vector::StoreOp, memref::StoreOp>(op) &&
                  op->getOperand(1) == buffer;
    return writes ? WalkResult::interrupt() : WalkResult::advance();
  };
  for (; op && !isa<gpu::BarrierOp>(op); op = op->getNextNode())
    if (op->walk(stopAtWrite).wasInterrupted())
      return true;
  return false;
}

/// A run of neighbouring elements in a buffer. A chunk is what one aligned
/// instruction moves.
class Run {
public:
  Run(ImplicitLocOpBuilder &b, Value buffer, Value index, VectorType type)
      : b(b), buffer(buffer), start(LinearForm::of(index)),
        element(type.getElementType()),
        elementBytes(getElementBytes(getElementTypeOrSelf(buffer))),
        length(type.getNumElements()),
        chunk(std::min<int64_t>(accessBytes / elementBytes,
                                llvm::PowerOf2Ceil(length))),
        remainder(start.getRemainder(chunk)) {}

  Value load(bool mayReadMore) {
    auto loadPieces = [&](int64_t remainder, int64_t widest) {
      Values elements;
      forEachPiece(remainder, widest, [&](int64_t offset, int64_t size) {
        llvm::append_range(elements, split(b, loadAligned(at(offset), size)));
      });
      return Values{join(b, elements)};
    };
    if (!mayReadMore || (remainder == 0 && length % chunk == 0))
      return byAlignment(loadPieces).front();

    auto loadChunks = [&] {
      return Values{remainder ? loadAndPick() : loadAndShift()};
    };
    auto loadWithinBuffer = [&] {
      Index size(b, kernel::buildSize(b, buffer));
      if ((size % chunk).toSize() == 0)
        return loadChunks();
      // The buffer ends within its last chunk.
      return buildIf(b, at(length - 1).isBelow(size - size % chunk), loadChunks,
                     [&] { return loadPieces(0, 1); });
    };
    if (remainder || hasStaticSize(buffer))
      return loadWithinBuffer().front();
    // Rows of unknown length are often aligned, and then need one load.
    return buildIf(
               b, (at(0) % chunk).equals(0),
               [&] { return loadPieces(0, chunk); }, loadWithinBuffer)
        .front();
  }

  void store(Value vector) {
    Values elements = split(b, vector);
    byAlignment([&](int64_t remainder, int64_t widest) {
      forEachPiece(remainder, widest, [&](int64_t offset, int64_t size) {
        Value piece = join(b, ArrayRef(elements).slice(offset, size));
        vector::StoreOp::create(b, piece, buffer, Value(at(offset)),
                                /*nontemporal=*/false,
                                llvm::Align(size * elementBytes));
      });
      return Values();
    });
  }

private:
  Index at(int64_t offset) {
    LinearForm moved = start;
    moved.constant += offset;
    return moved.build(b);
  }

  Value loadAligned(Value index, int64_t size) {
    return vector::LoadOp::create(b, VectorType::get(size, element), buffer,
                                  index, /*nontemporal=*/false,
                                  llvm::Align(size * elementBytes));
  }

  /// Covers the run exactly, with the largest aligned pieces.
  void forEachPiece(int64_t remainder, int64_t widest,
                    function_ref<void(int64_t, int64_t)> visit) const {
    for (int64_t offset = 0, size = 0; offset < length; offset += size) {
      size = std::min<int64_t>(llvm::MinAlign(remainder + offset, widest),
                               llvm::bit_floor<uint64_t>(length - offset));
      visit(offset, size);
    }
  }

  /// Calls `emit(remainder, modulus)` with what is known of the start, behind a
  /// test at run time if that is not all.
  Values byAlignment(function_ref<Values(int64_t, int64_t)> emit) {
    if (remainder)
      return emit(*remainder, chunk);
    int64_t modulus = chunk;
    while (!start.getRemainder(modulus))
      modulus /= 2;
    return buildIf(
        b, (at(0) % chunk).equals(0), [&] { return emit(0, chunk); },
        [&] { return emit(*start.getRemainder(modulus), modulus); });
  }

  /// Neighbouring runs load the same chunks, which then merge.
  Value loadAndPick() {
    Values elements;
    for (int64_t offset = -*remainder; offset < length; offset += chunk)
      llvm::append_range(elements, split(b, loadAligned(at(offset), chunk)));
    return join(b, ArrayRef(elements).slice(*remainder, length));
  }

  /// Loads the chunks that the run touches, and shifts them in registers: by
  /// whole words with selects, and then by bytes with funnel shifts.
  Value loadAndShift() {
    int64_t wordBytes =
        std::clamp<int64_t>(4, elementBytes, chunk * elementBytes);
    int64_t perWord = wordBytes / elementBytes, chunkWords = chunk / perWord;
    Type word = b.getIntegerType(wordBytes * 8);
    Values words;
    int64_t chunks = llvm::divideCeil(length, chunk);
    for (int64_t number : llvm::seq(chunks + 1)) {
      Index index = at(std::min(number * chunk, length - 1));
      Value loaded = loadAligned(index / chunk * chunk, chunk);
      llvm::append_range(
          words, split(b, vector::BitCastOp::create(
                              b, VectorType::get(chunkWords, word), loaded)));
    }

    Index shift = at(0) % chunk;
    for (int64_t distance = chunkWords / 2; distance > 0; distance /= 2)
      words = buildSelect(b, (shift / (perWord * distance) % 2).equals(0),
                          ArrayRef(words).drop_back(distance),
                          ArrayRef(words).drop_front(distance));

    Value shifted = join(b, ArrayRef(words).drop_back());
    if (perWord > 1)
      shifted = funnel(shifted, join(b, ArrayRef(words).drop_front()),
                       shift % perWord * (elementBytes * 8));
    Value elements = vector::BitCastOp::create(
        b, VectorType::get(chunks * chunk, element), shifted);
    return join(b, ArrayRef<Value>(split(b, elements)).take_front(length));
  }

  /// The low word of each (high, low) >> bits.
  Value funnel(Value low, Value high, Value bits) {
    auto type = cast<VectorType>(low.getType());
    int64_t width = type.getElementTypeBitWidth();
    VectorType wide = type.clone(b.getIntegerType(2 * width));
    auto amount = [&](Value index) -> Value {
      return vector::BroadcastOp::create(
          b, wide, arith::IndexCastOp::create(b, wide.getElementType(), index));
    };
    Value upper = arith::ExtUIOp::create(b, wide, high);
    upper = arith::ShLIOp::create(b, upper, amount(Index(b, width)));
    Value pair =
        arith::OrIOp::create(b, upper, arith::ExtUIOp::create(b, wide, low));
    return arith::TruncIOp::create(
        b, type, arith::ShRUIOp::create(b, pair, amount(bits)));
  }

  ImplicitLocOpBuilder &b;
  Value buffer;
  LinearForm start;
  Type element;
  int64_t elementBytes, length, chunk;
  std::optional<int64_t> remainder;
};

// A GPU cannot index its registers, and would put the vector in slow memory.

Value extractBySelects(ImplicitLocOpBuilder &b, vector::ExtractOp op) {
  Index position(b, op.getDynamicPosition().front());
  Value chosen;
  for (auto [lane, element] : llvm::enumerate(split(b, op.getSource())))
    chosen = lane == 0
                 ? element
                 : arith::SelectOp::create(b, position.equals(int64_t(lane)),
                                           element, chosen);
  return chosen;
}

Value insertBySelects(ImplicitLocOpBuilder &b, vector::InsertOp op) {
  Index position(b, op.getDynamicPosition().front());
  Values elements = split(b, op.getDest());
  for (auto [lane, element] : llvm::enumerate(elements))
    element = arith::SelectOp::create(b, position.equals(int64_t(lane)),
                                      op.getValueToStore(), element);
  return join(b, elements);
}

struct AlignGpuAccessesPass
    : pane::impl::AlignGpuAccessesBase<AlignGpuAccessesPass> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      ImplicitLocOpBuilder b(op->getLoc(), op);
      Values results;
      if (auto load = dyn_cast<vector::LoadOp>(op)) {
        Value buffer = load.getBase();
        results = {Run(b, buffer, load.getIndices().front(), load.getType())
                       .load(!isWrittenNearby(op, buffer))};
      } else if (auto store = dyn_cast<vector::StoreOp>(op)) {
        Run(b, store.getBase(), store.getIndices().front(),
            store.getVectorType())
            .store(store.getValueToStore());
      } else if (auto extract = dyn_cast<vector::ExtractOp>(op);
                 extract && extract.hasDynamicPosition()) {
        results = {extractBySelects(b, extract)};
      } else if (auto insert = dyn_cast<vector::InsertOp>(op);
                 insert && insert.hasDynamicPosition()) {
        results = {insertBySelects(b, insert)};
      } else {
        return;
      }
      op->replaceAllUsesWith(results);
      op->erase();
    });
  }
};

} // namespace
