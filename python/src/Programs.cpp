// Loading, compiling and calling, for Python.

#include "Arrays.h"
#include "Compile.h"
#include "Driver/Error.h"
#include "Driver/Invocation.h"
#include "Gil.h"
#include "Interrupts.h"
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

static void checkTarget(std::string_view name, const std::string &chip) {
  const Target &target = *take(Target::find(name, chip));
  Chip named = take(lookupChip(target.vendor, chip));
  // Given a name, this does not start a device to ask for its own.
  if (target.device)
    take(target.findChip(named.name));
}

/// The GPU that holds some of the arguments, if any does.
static std::optional<Device> findDevice(const Target &target,
                                        llvm::ArrayRef<View *> arguments) {
  std::optional<Device> device;
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    if (!argument->device)
      continue;
    if (argument->device->kind != target.device)
      check(badInput("argument " + Twine(index) +
                     " is on a GPU that the target " + target.name +
                     " cannot reach"));
    if (device && device != argument->device)
      check(badInput("the arguments are on different GPUs"));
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

/// Without a stream, this uses the default one and waits for it.
static std::vector<View> call(const Executable &executable,
                              const std::vector<View *> &arguments, int threads,
                              std::optional<uintptr_t> stream) {
  const Signature &signature = executable.getSignature();
  if (!std::ranges::equal(arguments, signature.arguments, {}, &View::type))
    throw nb::value_error("the arguments do not fit the executable");
  std::optional<Device> device = findDevice(executable.getTarget(), arguments);
  void *handle = reinterpret_cast<void *>(stream.value_or(0));
  paneDeviceSetOrdinal(device ? device->ordinal : 0);
  paneDeviceSetStream(handle);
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
      results.push_back(View::allocate(type, device, handle));
    }
    buffers.push_back({results.back().data, device.has_value()});
  }
  Interruptible interruptible(Interruptible::Caller::Python);
  Error outcome = withoutGil([&]() -> Error {
    Invocation invocation(executable);
    if (Error error = invocation.bind(buffers))
      return error;
    if (Error error = invocation.run(/*wait=*/!stream))
      return error;
    return invocation.fetch();
  });
  if (interruptible.hasRaised()) {
    llvm::consumeError(std::move(outcome));
    interruptible.rethrow();
  }
  check(std::move(outcome));
  return results;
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
      .def("compile",
           [](Program &program, const std::vector<std::string> &arguments,
              std::string_view target, int32_t ordinal,
              const std::string &chip) {
             CompileOptions options{take(Target::find(target, chip)), chip};
             paneDeviceSetOrdinal(ordinal);
             std::vector<ArrayType> types =
                 take(program.parseArgumentTypes(arguments));
             return take(
                 withoutGil([&] { return compile(program, types, options); }));
           });
  module.def("check_target", checkTarget);
  module.def("available_targets", [] {
    std::vector<std::string> names;
    for (const Target &target : Target::getAll())
      if (!llvm::errorToBool(target.probe()))
        names.push_back(target.name.str());
    return names;
  });
  module.def("release_memory", paneReleaseMemory);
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
