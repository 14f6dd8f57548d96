// Finds and runs the parts of the CUDA Toolkit and of ROCm that Pane can use.

#ifndef PANE_TARGET_GPU_TOOLKIT_H
#define PANE_TARGET_GPU_TOOLKIT_H

#include "Target/Common/Chip.h"

namespace mlir::pane {

/// The vendor's math library, as LLVM bitcode.
llvm::Expected<std::string> findMathLibrary(Vendor vendor);

/// Makes a cubin from PTX, or an hsaco from an object file.
llvm::Expected<std::string> runBinaryTool(const Chip &chip,
                                          llvm::StringRef input);

} // namespace mlir::pane

#endif // PANE_TARGET_GPU_TOOLKIT_H
