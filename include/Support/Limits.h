// The limits that docs/limits.md states.

#ifndef PANE_SUPPORT_LIMITS_H
#define PANE_SUPPORT_LIMITS_H

#include "llvm/ADT/ArrayRef.h"

#include <optional>
#include <string>

namespace mlir::pane {

constexpr unsigned maxRank = 64;
constexpr unsigned maxTensorBytesLog2 = 48;
/// So no size is larger, and a window this long covers any axis.
constexpr int64_t maxExtent = int64_t{1} << maxTensorBytesLog2;
/// Of brackets in the text, of tuples, and of regions and calls.
constexpr unsigned maxNesting = 256;
/// Of an attribute or type, where each operator of an affine expression counts
/// as a bracket, and each alias is written out.
constexpr unsigned maxExpandedNesting = 4096;
/// What the aliases within an alias come to when they are written out.
constexpr unsigned maxAliasedTokens = 1'000'000;
/// Those of nested tuples count too.
constexpr unsigned maxTupleMembers = 65'536;
/// APFloat overruns a buffer past 16,383 digits. An f64 is exact with 1,077.
constexpr unsigned maxNumberLength = 4096;
constexpr unsigned maxInlinedOps = 1'000'000;
/// Lines and columns have 32 bits.
constexpr uint64_t maxProgramBytes = (uint64_t{1} << 32) - 1;
constexpr unsigned maxNpyHeaderBytes = 65'535;

/// If a tensor passes a limit, the rest of a sentence about it. Sizes of 0 and
/// `?` count as 1, so that no product of some of the sizes overflows either.
std::optional<std::string> findPassedLimit(llvm::ArrayRef<int64_t> shape,
                                           int64_t elementBytes);

/// The sentence about a number that passes `maxNumberLength`.
std::string describeLongNumber();

} // namespace mlir::pane

#endif // PANE_SUPPORT_LIMITS_H
