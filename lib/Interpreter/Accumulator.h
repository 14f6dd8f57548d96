// Float sums, products and log-add-exps that are more accurate than any
// bracketing in the reducer's own type.

#ifndef PANE_LIB_INTERPRETER_ACCUMULATOR_H
#define PANE_LIB_INTERPRETER_ACCUMULATOR_H

#include "Analysis/Reducer.h"
#include "Scalar.h"

#include <memory>

namespace mlir::pane::interpreter {

/// The error that a sum of `terms` may have before its last rounding, in
/// epsilons of the sum of their magnitudes.
double getSumAllowance(int64_t terms);

/// Whether the bracketing of `kind` on `type` changes how it rounds.
bool roundsFreely(CombinerKind kind, Type type);

class Accumulator {
public:
  /// `type` is f32, f64 or complex. With `findsIntervals`, a result's intervals
  /// hold what other bracketings give, for any terms within theirs.
  static std::unique_ptr<Accumulator> create(CombinerKind kind, Type type,
                                             bool findsIntervals);
  virtual ~Accumulator() = default;

  virtual void start(const Scalar &init) = 0;
  virtual void add(const Scalar &term) = 0;
  /// The result so far, rounded once.
  virtual Scalar get() const = 0;
};

} // namespace mlir::pane::interpreter

#endif // PANE_LIB_INTERPRETER_ACCUMULATOR_H
