// Arrays as they are typed and printed on a command line.

#ifndef PANE_DRIVER_ARRAYTEXT_H
#define PANE_DRIVER_ARRAYTEXT_H

#include "Driver/Array.h"

namespace mlir::pane {

/// Reads `@file.npy`, `2x3xf32=1,2,3,4,5,6`, `4xi8=7` or `i32=5`. An error's
/// message continues a sentence about the array. See readNpy for `wanted`.
llvm::Expected<Array> readArray(llvm::StringRef text,
                                const ElementFormat *wanted);

/// The shortest text that reads back as the element at `index`.
std::string formatElement(const Array &array, int64_t index);

/// Prints in a form that readArray reads, unless the array is long and is
/// abridged.
void printArray(const Array &array, llvm::raw_ostream &out);

} // namespace mlir::pane

#endif // PANE_DRIVER_ARRAYTEXT_H
