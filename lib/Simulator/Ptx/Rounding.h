// Moves one lane of a float type between its bits and the host's floats.

#ifndef PANE_SIMULATOR_PTX_ROUNDING_H
#define PANE_SIMULATOR_PTX_ROUNDING_H

#include "Simulator/Ptx/Instruction.h"

namespace pane::sim::ptx {

/// The value of `bits`, exactly: an f64 for an f64, and otherwise an f32.
Value *decode(Builder &b, const Format &format, Value *bits);

/// The bits of an f32 or f64, rounded to nearest. Below f64, a NaN loses its
/// sign and payload, as on the device.
Value *encode(Builder &b, const Format &format, Value *value);

/// The same in any direction. With `staysFinite`, overflow and infinity give
/// the largest finite number.
Value *encode(Builder &b, const Format &format, Value *value,
              llvm::RoundingMode mode, bool staysFinite = false);

/// What .ftz does: a subnormal number becomes a zero of its sign.
Value *flushBits(Builder &b, const Format &format, Value *bits);

/// What .sat does: NaN becomes +0, and the rest is clamped to [0, 1].
Value *saturate(Builder &b, Value *value);

/// The direction that .rn, .rz, .rm or .rp names. `suffix` follows those.
std::optional<llvm::RoundingMode> takeRounding(Instruction &i,
                                               StringRef suffix = "");

} // namespace pane::sim::ptx

#endif // PANE_SIMULATOR_PTX_ROUNDING_H
