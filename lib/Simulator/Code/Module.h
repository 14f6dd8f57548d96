// A loaded module: GPU kernels, compiled for the host with every access
// checked.

#ifndef PANE_SIMULATOR_CODE_MODULE_H
#define PANE_SIMULATOR_CODE_MODULE_H

#include "Simulator/Device/Kernel.h"
#include "llvm/ADT/StringMap.h"

#include <deque>
#include <memory>

namespace llvm {
class Module;
namespace orc {
class LLJIT;
} // namespace orc
} // namespace llvm

namespace pane::sim {

/// The address spaces of LLVM IR, which both vendors number alike.
enum AddressSpace : unsigned {
  GenericSpace = 0,
  GlobalSpace = 1,
  SharedSpace = 3,
  ConstantSpace = 4,
  LocalSpace = 5,
};

/// A function's attribute for the most threads that a block may have.
constexpr llvm::StringLiteral mostThreadsAttribute = "pane-most-threads";

class Module {
public:
  /// Each function that `code` defines is a kernel, and holds nothing of a
  /// vendor but address spaces. A load is non-coherent if it is marked
  /// invariant. Throws an Error for what cannot be simulated.
  Module(llvm::Module &code, int32_t warpSize);
  ~Module();

  /// Null if there is none. A weak pointer to it expires with the module.
  const std::shared_ptr<const Kernel> *find(llvm::StringRef name) const;

private:
  std::unique_ptr<llvm::orc::LLJIT> jit;
  std::deque<Access> accesses;
  llvm::StringMap<std::shared_ptr<const Kernel>> kernels;
};

} // namespace pane::sim

#endif // PANE_SIMULATOR_CODE_MODULE_H
