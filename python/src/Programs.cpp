// Loading, compiling and calling, for Python.

#include "Arrays.h"
#include "Compile.h"
#include "Driver/Invocation.h"
#include "Gil.h"
#include "Interrupts.h"
#include "Support/Error.h"
#include "llvm/ADT/STLExtras.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

using namespace mlir::pane;
using namespace mlir::pane::python;
using llvm::Error;
using llvm::Twine;

static std::vector<std::string> format(llvm::ArrayRef<ArrayType> types) {
  std::vector<std::string> texts;
  for (const ArrayType &type : types)
    texts.push_back(type.str());
  return texts;
}

static Program loadText(const nb::bytes &text, std::string_view file,
                        const std::string &entry) {
  llvm::StringRef contents(text.c_str(), text.size());
  return take(withoutGil([&] { return load(contents, file, entry); }));
}

static std::string findTarget(std::string_view name, const std::string &chip) {
  const Target &target = *take(Target::find(name, chip));
  Chip named = take(lookupChip(target.vendor, chip));
  // Given a name, this does not start a device to ask for its own.
  if (target.device)
    take(target.findChip(named.name));
  return target.name.str();
}

/// The GPU that holds some of the arguments, if any does.
static std::optional<Device> findDevice(const Target &target,
                                        llvm::ArrayRef<View *> arguments) {
  std::optional<Device> device;
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    if (!argument->device)
      continue;
    if (target.device && argument->device->kind != target.device)
      check(badInput("argument " + Twine(index) +
                     " is on a GPU that the target " + target.name +
                     " cannot reach"));
    device = argument->device;
  }
  return device;
}

/// Whether the argument at `index` can become a result without harm to others.
static bool canDonate(llvm::ArrayRef<View *> arguments, unsigned index,
                      std::optional<Device> device) {
  const View &donor = *arguments[index];
  return donor.writable && donor.device == device &&
         llvm::count_if(arguments, [&](const View *argument) {
           return argument->overlaps(donor);
         }) <= 1;
}

namespace {
/// The memory of one call, from the library that owns its GPU if that has an
/// allocator. `gpu` is a Gpu of _gpu.py, or None.
class CallMemory {
public:
  CallMemory(nb::handle gpu, std::optional<Device> device)
      : gpu(gpu), device(device),
        isLibrarys(device && nb::cast<bool>(gpu.attr("allocates"))) {}

  PaneDeviceSettings getSettings() {
    if (!device)
      return {-1, nullptr, nullptr, nullptr};
    auto stream = nb::cast<uintptr_t>(gpu.attr("stream"));
    return {device->ordinal, reinterpret_cast<void *>(stream),
            isLibrarys ? allocateTemporary : nullptr, this};
  }

  View allocate(const ArrayType &type) const {
    if (!isLibrarys)
      return View::allocate(type, device);
    return nb::cast<View>(
        gpu.attr("allocate")(std::vector(type.shape.begin(), type.shape.end()),
                             type.element - Element::getAll().data()));
  }

  /// What the library raised for a temporary, such as its own lack of memory.
  std::exception_ptr raised;

private:
  static void *allocateTemporary(void *context, int64_t bytes) {
    auto &self = *static_cast<CallMemory *>(context);
    nb::gil_scoped_acquire gil;
    try {
      ArrayType type{Element::find(&Element::name, "ui8"), {bytes}};
      return self.temporaries.emplace_back(self.allocate(type)).data;
    } catch (const std::exception &) {
      self.raised = std::current_exception();
      return nullptr;
    }
  }

  nb::handle gpu;
  std::optional<Device> device;
  bool isLibrarys;
  std::vector<View> temporaries;
};
} // namespace

static std::vector<View> call(const Executable &executable,
                              const std::vector<View *> &arguments, int threads,
                              nb::handle gpu) {
  const Signature &signature = executable.getSignature();
  if (!std::ranges::equal(arguments, signature.arguments, {}, &View::type))
    throw nb::value_error("the arguments do not fit the executable");
  std::optional<Device> device = findDevice(executable.getTarget(), arguments);
  bool waits = !device || nb::cast<bool>(gpu.attr("must_wait"));
  CallMemory memory(gpu, device);
  DeviceScope scope(memory.getSettings());
  paneSetThreads(threads);

  llvm::SmallVector<Buffer, 8> buffers;
  for (const View *argument : arguments)
    buffers.push_back({argument->data, argument->device.has_value(), false});
  std::vector<View> results;
  for (auto [index, type] : llvm::enumerate(signature.results)) {
    std::optional<unsigned> alias = executable.getAlias(index);
    if (alias && canDonate(arguments, *alias, device)) {
      buffers[*alias].writable = true;
      // A reshape or a bitcast may lie between the two.
      results.emplace_back(*arguments[*alias]).type = type;
    } else {
      results.push_back(memory.allocate(type));
    }
    buffers.push_back({results.back().data, device.has_value()});
  }
  Interruptible interruptible(Interruptible::Caller::Python);
  Error outcome = withoutGil([&]() -> Error {
    Invocation invocation(executable,
                          device ? std::optional(device->kind) : std::nullopt);
    if (Error error = invocation.bind(buffers))
      return error;
    if (Error error = invocation.run(waits))
      return error;
    return invocation.fetch();
  });
  if (interruptible.hasRaised()) {
    llvm::consumeError(std::move(outcome));
    interruptible.rethrow();
  }
  if (memory.raised) {
    llvm::consumeError(std::move(outcome));
    std::rethrow_exception(memory.raised);
  }
  check(std::move(outcome));
  return results;
}

/// An empty `isOnHost` means that all arguments are.
static Executable compileFor(Program &program,
                             const std::vector<std::string> &arguments,
                             std::vector<bool> isOnHost, std::string_view name,
                             bool isAutomatic, int32_t ordinal,
                             const std::string &chip) {
  DeviceScope scope({ordinal, nullptr, nullptr, nullptr});
  const Target *target = take(Target::find(name, chip));
  isOnHost.resize(arguments.size(), true);
  CompileOptions options{.target = isAutomatic ? &target->orElseCpu() : target,
                         .chip = chip,
                         .isOnHost = std::move(isOnHost)};
  std::vector<ArrayType> types = take(program.parseArgumentTypes(arguments));
  return take(withoutGil([&] { return compile(program, types, options); }));
}

void python::bindPrograms(nb::module_ &module) {
  nb::class_<Executable>(module, "Executable")
      .def("call", call, nb::arg(), nb::arg(), nb::arg().none());
  nb::class_<Program>(module, "Program")
      .def_static("load", loadText)
      .def_prop_ro("arguments",
                   [](const Program &program) {
                     return format(program.getSignature().arguments);
                   })
      .def("compile", compileFor);
  module.def("find_target", findTarget);
  module.def("current_device", [](std::string_view target) {
    DeviceScope scope({-1, nullptr, nullptr, nullptr});
    return take(take(Target::find(target))->findDevice()).ordinal;
  });
  module.def("available_targets", [] {
    std::vector<std::string> names;
    for (const Target &target : Target::getAll())
      if (!llvm::errorToBool(target.probe()))
        names.push_back(target.name.str());
    return names;
  });
  module.def("release_memory", [] {
    check(withoutGil([] {
      paneBeginCall();
      paneReleaseMemory();
      return checkCall(paneEndCall());
    }));
  });
}

NB_MODULE(_core, module) {
  // Caches of compiled programs last until the process ends.
  nb::set_leak_warnings(false);
  module.attr("VERSION") = PANE_VERSION;
  awaitWorkAtExit();
  findMainThread();
  bindArrays(module);
  bindPrograms(module);
  bindXla(module);
}
