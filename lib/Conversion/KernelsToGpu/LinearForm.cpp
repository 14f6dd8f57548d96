// Reads an index as a sum of multiples, to find strides and alignment.

#include "LinearForm.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::pane;

/// Wraps as index arithmetic does.
static int64_t multiplyAdd(uint64_t x, uint64_t y, uint64_t sum = 0) {
  return x * y + sum;
}

/// The remainder that `index` has whichever of several values it takes.
static std::optional<int64_t> getCommonRemainder(Value index, int64_t modulus) {
  auto remainderOf = [&](Value value) {
    return LinearForm::of(value).getRemainder(modulus);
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
void LinearForm::add(Value index, int64_t factor, int64_t modulus) {
  if (modulus != 0 && factor % modulus == 0)
    return;
  std::optional<int64_t> known = getConstantIntValue(index);
  if (!known && modulus != 0)
    known = getCommonRemainder(index, modulus / std::gcd(modulus, factor));
  if (known) {
    constant = multiplyAdd(*known, factor, constant);
    return;
  }

  Operation *op = index.getDefiningOp();
  if (isa_and_present<arith::AddIOp, arith::SubIOp>(op)) {
    add(op->getOperand(0), factor, modulus);
    add(op->getOperand(1), multiplyAdd(factor, isa<arith::AddIOp>(op) ? 1 : -1),
        modulus);
    return;
  }
  if (isa_and_present<arith::MulIOp, arith::RemUIOp>(op)) {
    Value left = op->getOperand(0);
    std::optional<int64_t> right = getConstantIntValue(op->getOperand(1));
    if (right && isa<arith::MulIOp>(op))
      return add(left, multiplyAdd(factor, *right), modulus);
    if (right && modulus != 0 && *right % modulus == 0)
      return add(left, factor, modulus);
  }
  terms[index] = multiplyAdd(factor, 1, terms[index]);
}

LinearForm LinearForm::of(Value index) {
  LinearForm form;
  form.add(index, 1);
  form.terms.remove_if([](auto &term) { return term.second == 0; });
  return form;
}

Index LinearForm::build(ImplicitLocOpBuilder &b) const {
  Index sum(b, 0);
  for (auto [term, factor] : terms)
    sum = sum + Index(b, term) * factor;
  return sum + constant;
}

std::optional<int64_t> LinearForm::getRemainder(int64_t modulus) const {
  LinearForm reduced{.constant = constant};
  for (auto [term, factor] : terms)
    reduced.add(term, factor, modulus);
  if (llvm::any_of(reduced.terms,
                   [&](auto &term) { return term.second % modulus != 0; }))
    return std::nullopt;
  return reduced.constant & (modulus - 1);
}

bool pane::isShared(Value buffer) {
  return gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(
      cast<MemRefType>(buffer.getType()));
}
