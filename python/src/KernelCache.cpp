// The compiled code of the kernels that XLA calls.

#include "KernelCache.h"
#include "Compile.h"

using namespace mlir::pane;
using llvm::Expected;
using llvm::StringRef;
using python::KernelCache;

/// A step that has more kernels compiles each again whenever it runs, so this
/// is well above a model's. It bounds a process that meets new shapes for ever.
static constexpr ptrdiff_t capacity = 512;

static Expected<Executable> compileText(StringRef text, const Target &target,
                                        llvm::ArrayRef<Shape> shapes) {
  Expected<Program> program = python::load(text, "<kernel>", "");
  if (!program)
    return program.takeError();
  std::vector<ArrayType> arguments = program->getSignature().arguments;
  for (auto [type, shape] : llvm::zip(arguments, shapes))
    if (llvm::any_of(type.shape, [](int64_t size) { return size < 0; }))
      type.shape = shape;
  return python::compile(*program, arguments, {.target = &target});
}

KernelCache &KernelCache::get() {
  // Never destroyed, because XLA's threads may outlive static objects.
  static auto *cache = new KernelCache;
  return *cache;
}

Expected<KernelCache::Kernel> KernelCache::find(StringRef digest,
                                                StringRef text,
                                                const Target &target,
                                                llvm::ArrayRef<Shape> shapes) {
  // The GPUs of one machine may differ.
  std::string chip;
  if (target.device) {
    Expected<Chip> found = target.findChip("");
    if (!found)
      return found.takeError();
    chip = found->name;
  }
  std::unique_lock lock(mutex);
  auto found = std::ranges::find_if(entries, [&](const Entry &entry) {
    return entry.digest == digest && entry.chip == chip &&
           llvm::equal(entry.shapes, shapes);
  });
  if (found != entries.end()) {
    entries.splice(entries.begin(), entries, found);
    return found->kernel;
  }
  // Other kernels keep running meanwhile.
  lock.unlock();
  Expected<Executable> compiled = compileText(text, target, shapes);
  if (!compiled)
    return compiled.takeError();
  lock.lock();
  // A GPU's kernel stays, since unloading it would wait for the device, and
  // XLA may have initialized it for a run that is under way.
  auto isForCpu = [](const Entry &entry) { return entry.chip.empty(); };
  if (llvm::count_if(entries, isForCpu) >= capacity)
    entries.erase(
        std::prev(llvm::find_if(llvm::reverse(entries), isForCpu).base()));
  entries.push_front({digest.str(), chip, shapes.vec(),
                      std::make_shared<Executable>(std::move(*compiled))});
  return entries.front().kernel;
}
