// The one table of element types, and rounding to its floats.

#ifndef PANE_SUPPORT_FORMATS_H
#define PANE_SUPPORT_FORMATS_H

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/ArrayRef.h"

namespace mlir::pane {

/// An element type as it is stored. Quantized types count as their storage
/// type. There is one object for each, so addresses can be compared.
struct ElementFormat {
  enum Kind { Bool, Signed, Unsigned, Float, Complex };

  /// As in MLIR, "ui8", and in HLO, "u8".
  llvm::StringRef name, hloName;
  /// As in NumPy and ml_dtypes: "uint8".
  llvm::StringRef dtype;
  /// As in a .npy header, without the byte order: "u1".
  llvm::StringRef npyCode;
  llvm::StringRef cType;
  uint8_t dlpackCode;
  Kind kind;
  /// Of the element, or of each part of a complex number. Fewer than 8 are the
  /// low ones of a byte.
  unsigned bits;
  /// The format of a float, or of each part of a complex number.
  const llvm::fltSemantics *semantics = nullptr;
  int64_t bytes = getNumParts() * getPartBytes();

  int64_t getNumParts() const { return kind == Complex ? 2 : 1; }
  int64_t getPartBytes() const { return (bits + 7) / 8; }
  /// The bits of the part at `data`, and the value of a float part.
  uint64_t readBits(const char *data) const;
  double readFloat(const char *data) const;
  void writeBits(char *data, uint64_t value) const;

  static llvm::ArrayRef<ElementFormat> getAll();
  /// The format whose `field` is `value`, or null.
  static const ElementFormat *find(llvm::StringRef ElementFormat::*field,
                                   llvm::StringRef value);
};

/// In the FNUZ floats, the bits of -0 are the only NaN.
bool hasNegativeZero(const llvm::fltSemantics &semantics);

/// APFloat's own arithmetic is not defined for these floats, as a result may
/// have no value in them.
bool lacksNaNOrZero(const llvm::fltSemantics &semantics);

/// As APFloat's own, which makes an infinity of a NaN that has no fraction.
double toDouble(const llvm::APFloat &value);

/// One rounding, as pane.convert does it. For a format that lacks NaN or zero,
/// `value` may be wider than an f64.
llvm::APFloat roundTo(llvm::APFloat value, const llvm::fltSemantics &semantics);

/// The float nearest to a number in text, or nothing if there is no such value.
/// Where `mayOverflow`, one that is too large becomes an infinity.
std::optional<llvm::APFloat> parseFloat(llvm::StringRef text,
                                        const llvm::fltSemantics &semantics,
                                        bool mayOverflow);

} // namespace mlir::pane

#endif // PANE_SUPPORT_FORMATS_H
