// NumPy's .npy files.

#ifndef PANE_DRIVER_NPY_H
#define PANE_DRIVER_NPY_H

#include "Driver/Array.h"

#include <cstdio>

namespace mlir::pane {

/// Reads any version, byte order and layout. A file of raw 1-byte elements
/// that does not record its type takes it from `wanted`, if that is an 8-bit
/// float.
llvm::Expected<Array> readNpy(std::FILE *file, const ElementFormat *wanted);
/// The path "-" is standard input.
llvm::Expected<Array> readNpy(llvm::StringRef path,
                              const ElementFormat *wanted);

/// A type that NumPy lacks is written as raw bytes, and is recorded in a
/// comment in the header.
void writeNpy(const Array &array, llvm::raw_ostream &out);

} // namespace mlir::pane

#endif // PANE_DRIVER_NPY_H
