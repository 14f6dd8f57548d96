// Reads an index as a sum of multiples, to find strides, alignment and maps.

#include "Analysis/LinearForm.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::pane;

/// One question looks at this many ops, and takes what lies behind them as
/// terms. A long chain would use up the stack, or be walked once for each path.
static constexpr int mostSteps = 256;

static void addTerms(LinearForm &form, Value index, int64_t factor,
                     int64_t modulus, int &steps);
static std::optional<int64_t> findRemainder(const LinearForm &form,
                                            int64_t modulus, int &steps);

/// Wraps as index arithmetic does.
static int64_t multiplyAdd(uint64_t x, uint64_t y, uint64_t sum = 0) {
  return x * y + sum;
}

SmallVector<std::pair<Value, int64_t>, 2> pane::getSummands(Operation *op) {
  if (!isa_and_present<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op) ||
      !op->getResult(0).getType().isIndex())
    return {};
  Value left = op->getOperand(0), right = op->getOperand(1);
  if (!isa<arith::MulIOp>(op))
    return {{left, 1}, {right, isa<arith::AddIOp>(op) ? 1 : -1}};
  if (std::optional<int64_t> factor = getConstantIntValue(right))
    return {{left, *factor}};
  if (std::optional<int64_t> factor = getConstantIntValue(left))
    return {{right, *factor}};
  return {};
}

/// The remainder that `index` has whichever of several values it takes.
static std::optional<int64_t> getCommonRemainder(Value index, int64_t modulus,
                                                 int &steps) {
  auto remainderOf = [&](Value value) {
    LinearForm form;
    addTerms(form, value, 1, 0, steps);
    return findRemainder(form, modulus, steps);
  };
  if (scf::ForOp loop = scf::getForInductionVarOwner(index))
    return remainderOf(loop.getStep()) == 0 ? remainderOf(loop.getLowerBound())
                                            : std::nullopt;
  Operation *op = index.getDefiningOp();
  if (!isa_and_present<arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp,
                       arith::MaxUIOp, arith::SelectOp>(op))
    return std::nullopt;
  ValueRange choices = op->getOperands().take_back(2);
  std::optional<int64_t> last = remainderOf(choices[1]);
  return last && last == remainderOf(choices[0]) ? last : std::nullopt;
}

/// With a modulus, the form need only be congruent to the sum.
static void addTerms(LinearForm &form, Value index, int64_t factor,
                     int64_t modulus, int &steps) {
  if (modulus != 0 && factor % modulus == 0)
    return;
  bool goesOn = ++steps <= mostSteps;
  std::optional<int64_t> known = getConstantIntValue(index);
  if (!known && modulus != 0 && goesOn)
    known =
        getCommonRemainder(index, modulus / std::gcd(modulus, factor), steps);
  if (known) {
    form.constant = multiplyAdd(*known, factor, form.constant);
    return;
  }

  auto add = [&](Value part, int64_t multiple) {
    addTerms(form, part, multiplyAdd(factor, multiple), modulus, steps);
  };
  Operation *op = goesOn ? index.getDefiningOp() : nullptr;
  if (auto summands = getSummands(op); !summands.empty()) {
    for (auto [part, multiple] : summands)
      add(part, multiple);
    return;
  }
  if (auto remainder = dyn_cast_if_present<arith::RemUIOp>(op)) {
    std::optional<int64_t> divisor = getConstantIntValue(remainder.getRhs());
    if (divisor && modulus != 0 && *divisor % modulus == 0)
      return add(remainder.getLhs(), 1);
  }
  form.terms[index] = multiplyAdd(factor, 1, form.terms[index]);
}

static std::optional<int64_t> findRemainder(const LinearForm &form,
                                            int64_t modulus, int &steps) {
  LinearForm reduced{.constant = form.constant};
  for (auto [term, factor] : form.terms)
    addTerms(reduced, term, factor, modulus, steps);
  if (llvm::any_of(reduced.terms,
                   [&](auto &term) { return term.second % modulus != 0; }))
    return std::nullopt;
  return reduced.constant & (modulus - 1);
}

void LinearForm::add(Value index, int64_t factor) {
  int steps = 0;
  addTerms(*this, index, factor, 0, steps);
}

LinearForm LinearForm::of(Value index) {
  LinearForm form;
  form.add(index, 1);
  form.terms.remove_if([](auto &term) { return term.second == 0; });
  return form;
}

bool LinearForm::isCutShort() const {
  return llvm::any_of(llvm::make_first_range(terms), [](Value term) {
    return !getSummands(term.getDefiningOp()).empty();
  });
}

Index LinearForm::build(ImplicitLocOpBuilder &b) const {
  Index sum(b, 0);
  for (auto [term, factor] : terms)
    sum = sum + Index(b, term) * factor;
  return sum + constant;
}

std::optional<int64_t> LinearForm::getRemainder(int64_t modulus) const {
  int steps = 0;
  return findRemainder(*this, modulus, steps);
}

bool LinearForm::equals(int64_t number) const {
  return constant == number &&
         llvm::all_of(terms, [](auto &term) { return term.second == 0; });
}
