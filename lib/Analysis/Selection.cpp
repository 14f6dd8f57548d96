// Proves selections associative by trying every order of three operands.
//
// A selection only compares and picks, so it cannot tell values apart that are
// ordered alike. Three ranks and NaN thus stand for all triples of operands.

#include "Selection.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::pane;

namespace {

constexpr uint8_t nanRank = 3;
/// Each compared position multiplies the triples to try by up to 64.
constexpr size_t maxComparedPositions = 3;
/// Bounds the stack of `compile`. Real selections are a few ops deep.
constexpr unsigned maxDepth = 64;

/// A value of the reducer: a condition in `rank`, or an operand's item.
struct Item {
  uint8_t rank = 0;
  /// The operands that its bits may come from; 0.0 and -0.0 have one rank.
  uint8_t origins = 0;
};
using Tuple = SmallVector<Item, 4>;

/// The outcomes of a comparison, as bits of a set.
enum Outcome : uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

/// Computes the next register from the registers `a`, `b` and `c`. But a
/// constant has its bit in `a`, and a comparison its true outcomes in `c`.
struct Step {
  enum Kind { Constant, Compare, And, Or, Xor, Select, Min, Max } kind;
  unsigned a = 0, b = 0, c = 0;
};

/// The reducer, compiled to steps on items.
class Model {
public:
  Model(Block &reducer, ArrayRef<unsigned> positions);
  bool isValid() const { return valid; }
  Tuple combine(const Tuple &a, const Tuple &b);
  bool isSame(const Tuple &a, const Tuple &b) const;
  /// Every tuple of ranks, as operand number `operand`.
  SmallVector<Tuple> enumerate(unsigned operand) const;
  SmallVector<unsigned, 2> getComparedFloats() const;

private:
  static constexpr int condition = -1;
  /// The register that holds `value`, after the steps that compute it.
  unsigned compile(Value value, unsigned depth = 0);
  unsigned add(Step step, int slot);
  int compare(unsigned a, unsigned b, std::optional<bool> isSigned);
  unsigned reject();

  struct Slot {
    unsigned position;
    bool isFloat;
    bool compared = false;
    std::optional<bool> isSigned = std::nullopt;
    std::optional<Step::Kind> extreme = std::nullopt;
  };
  SmallVector<Slot> slots;
  DenseMap<Value, unsigned> registerOf;
  /// The slot whose items each register holds, or `condition`.
  SmallVector<int> slotOf;
  SmallVector<Step> steps;
  SmallVector<unsigned> results;
  SmallVector<Item> registers;
  bool valid = true;
};

} // namespace

static uint8_t getTrueOutcomes(arith::CmpFOp op) {
  auto holds = [&](double a, double b) {
    return arith::applyCmpPredicate(op.getPredicate(), APFloat(a), APFloat(b));
  };
  return holds(0, 1) * Less | holds(0, 0) * Equal | holds(1, 0) * Greater |
         holds(0, std::numeric_limits<double>::quiet_NaN()) * Unordered;
}

static uint8_t getTrueOutcomes(arith::CmpIOp op) {
  auto holds = [&](uint64_t a, uint64_t b) {
    return arith::applyCmpPredicate(op.getPredicate(), APInt(8, a),
                                    APInt(8, b));
  };
  return holds(0, 1) * Less | holds(0, 0) * Equal | holds(1, 0) * Greater;
}

static std::optional<bool> comparesSigned(arith::CmpIOp op) {
  using enum arith::CmpIPredicate;
  if (llvm::is_contained({eq, ne}, op.getPredicate()))
    return std::nullopt;
  return llvm::is_contained({slt, sle, sgt, sge}, op.getPredicate());
}

Model::Model(Block &reducer, ArrayRef<unsigned> positions) {
  unsigned count = reducer.getNumArguments() / 2;
  for (unsigned position : positions)
    slots.push_back(
        {position, isa<FloatType>(reducer.getArgument(position).getType())});
  for (unsigned first : {0u, count})
    for (auto [slot, position] : llvm::enumerate(positions)) {
      registerOf[reducer.getArgument(first + position)] = slotOf.size();
      slotOf.push_back(slot);
    }
  for (auto [slot, position] : llvm::enumerate(positions)) {
    results.push_back(compile(reducer.back().getOperand(position)));
    valid &= slotOf[results.back()] == static_cast<int>(slot);
  }
  valid &= llvm::count_if(slots, [](Slot &slot) { return slot.compared; }) <=
           static_cast<ptrdiff_t>(maxComparedPositions);
  registers.resize(slotOf.size());
}

unsigned Model::add(Step step, int slot) {
  steps.push_back(step);
  slotOf.push_back(slot);
  return slotOf.size() - 1;
}

unsigned Model::reject() {
  valid = false;
  return 0;
}

/// Notes that two registers are compared, and gives their slot.
int Model::compare(unsigned a, unsigned b, std::optional<bool> isSigned) {
  if (slotOf[a] == condition || slotOf[a] != slotOf[b])
    return reject();
  Slot &slot = slots[slotOf[a]];
  slot.compared = true;
  if (isSigned && std::exchange(slot.isSigned, isSigned) == !*isSigned)
    return reject();
  return slotOf[a];
}

unsigned Model::compile(Value value, unsigned depth) {
  if (auto known = registerOf.find(value); known != registerOf.end())
    return known->second;
  if (APInt bit;
      value.getType().isInteger(1) && matchPattern(value, m_ConstantInt(&bit)))
    return add({Step::Constant, bit.isOne()}, condition);
  Operation *op = value.getDefiningOp();
  if (!valid || !op || op->getNumOperands() < 2 || depth == maxDepth)
    return reject();
  unsigned a = compile(op->getOperand(0), depth + 1);
  unsigned b = compile(op->getOperand(1), depth + 1);
  auto logic = [&](Step::Kind kind) {
    return slotOf[a] == condition && slotOf[b] == condition
               ? add({kind, a, b}, condition)
               : reject();
  };
  auto extreme = [&](Step::Kind kind, std::optional<bool> isSigned) {
    int slot = compare(a, b, isSigned);
    // Of two zeros, a minimum and a maximum pick different ones, which their
    // origins would not show.
    if (slots[slot].isFloat &&
        std::exchange(slots[slot].extreme, kind).value_or(kind) != kind)
      return reject();
    return add({kind, a, b}, slot);
  };
  unsigned result =
      TypeSwitch<Operation *, unsigned>(op)
          .Case([&](arith::CmpFOp cmp) {
            compare(a, b, std::nullopt);
            return add({Step::Compare, a, b, getTrueOutcomes(cmp)}, condition);
          })
          .Case([&](arith::CmpIOp cmp) {
            compare(a, b, comparesSigned(cmp));
            return add({Step::Compare, a, b, getTrueOutcomes(cmp)}, condition);
          })
          .Case([&](arith::SelectOp select) {
            unsigned c = compile(select.getFalseValue(), depth + 1);
            return slotOf[a] == condition && slotOf[b] == slotOf[c]
                       ? add({Step::Select, a, b, c}, slotOf[b])
                       : reject();
          })
          .Case([&](arith::AndIOp) { return logic(Step::And); })
          .Case([&](arith::OrIOp) { return logic(Step::Or); })
          .Case([&](arith::XOrIOp) { return logic(Step::Xor); })
          .Case([&](arith::MinimumFOp) { return extreme(Step::Min, {}); })
          .Case([&](arith::MaximumFOp) { return extreme(Step::Max, {}); })
          .Case([&](arith::MinSIOp) { return extreme(Step::Min, true); })
          .Case([&](arith::MaxSIOp) { return extreme(Step::Max, true); })
          .Case([&](arith::MinUIOp) { return extreme(Step::Min, false); })
          .Case([&](arith::MaxUIOp) { return extreme(Step::Max, false); })
          .Default([&](Operation *) { return reject(); });
  return registerOf[value] = result;
}

static Outcome order(Item a, Item b) {
  if (a.rank == nanRank || b.rank == nanRank)
    return Unordered;
  if (a.rank == b.rank)
    return Equal;
  return a.rank < b.rank ? Less : Greater;
}

static Item evaluate(const Step &step, ArrayRef<Item> registers) {
  Item a = registers[step.a], b = registers[step.b];
  auto truth = [](bool holds) { return Item{holds}; };
  switch (step.kind) {
  case Step::Constant:
    return truth(step.a);
  case Step::Compare:
    return truth(order(a, b) & step.c);
  case Step::And:
    return truth(a.rank & b.rank);
  case Step::Or:
    return truth(a.rank | b.rank);
  case Step::Xor:
    return truth(a.rank ^ b.rank);
  case Step::Select:
    return a.rank ? b : registers[step.c];
  case Step::Min:
  case Step::Max:
    break;
  }
  Outcome outcome = order(a, b);
  if (outcome & (Equal | Unordered))
    return {std::max(a.rank, b.rank),
            static_cast<uint8_t>(a.origins | b.origins)};
  return (outcome == Less) == (step.kind == Step::Min) ? a : b;
}

Tuple Model::combine(const Tuple &a, const Tuple &b) {
  Item *next = llvm::copy(b, llvm::copy(a, registers.begin()));
  for (const Step &step : steps)
    *next++ = evaluate(step, registers);
  Tuple result;
  for (unsigned index : results)
    result.push_back(registers[index]);
  return result;
}

bool Model::isSame(const Tuple &a, const Tuple &b) const {
  for (auto [slot, x, y] : llvm::zip_equal(slots, a, b)) {
    bool rankDecides = slot.compared && (!slot.isFloat || x.rank == nanRank);
    if (x.rank != y.rank || (!rankDecides && x.origins != y.origins))
      return false;
  }
  return true;
}

SmallVector<Tuple> Model::enumerate(unsigned operand) const {
  SmallVector<Tuple> tuples(1);
  for (const Slot &slot : slots) {
    uint8_t ranks = slot.compared ? nanRank + slot.isFloat : 1;
    SmallVector<Tuple> longer;
    for (const Tuple &tuple : tuples)
      for (uint8_t rank = 0; rank < ranks; ++rank)
        longer.emplace_back(tuple).push_back(
            {rank, static_cast<uint8_t>(1 << operand)});
    tuples = std::move(longer);
  }
  return tuples;
}

SmallVector<unsigned, 2> Model::getComparedFloats() const {
  SmallVector<unsigned, 2> positions;
  for (const Slot &slot : slots)
    if (slot.compared && slot.isFloat)
      positions.push_back(slot.position);
  return positions;
}

static bool hasNaN(const Tuple &tuple) {
  return llvm::any_of(tuple, [](Item item) { return item.rank == nanRank; });
}

std::optional<Combiner> pane::recognizeSelection(Block &reducer,
                                                 ArrayRef<unsigned> positions) {
  Model model(reducer, positions);
  if (!model.isValid())
    return std::nullopt;

  bool commutative = true, associative = true;
  bool nanDisplaces = true, nanIsSkipped = true;
  SmallVector<Tuple> seconds = model.enumerate(1), thirds = model.enumerate(2);
  for (const Tuple &a : model.enumerate(0))
    for (const Tuple &b : seconds) {
      Tuple ab = model.combine(a, b);
      commutative &= model.isSame(ab, model.combine(b, a));
      if (hasNaN(b)) {
        nanDisplaces &= model.isSame(ab, b);
        nanIsSkipped &= model.isSame(ab, a);
      }
      for (const Tuple &c : thirds) {
        if (model.isSame(model.combine(ab, c),
                         model.combine(a, model.combine(b, c))))
          continue;
        if (!hasNaN(b) && !hasNaN(c))
          return std::nullopt;
        associative = false;
      }
    }

  Combiner combiner{CombinerKind::Selection, llvm::to_vector<2>(positions),
                    commutative && associative, /*idempotent=*/true};
  if (associative)
    return combiner;
  if (!nanDisplaces && !nanIsSkipped)
    return std::nullopt;
  combiner.nanRule = nanDisplaces ? NaNRule::Displaces : NaNRule::Skipped;
  combiner.nanPositions = model.getComparedFloats();
  return combiner;
}
