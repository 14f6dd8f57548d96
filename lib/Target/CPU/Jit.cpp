// Machine code loaded into this process.

#include "Target/CPU/Jit.h"
#include "Runtime/Runtime.h"
#include "Target/CPU/CodeGen.h"
#include "Target/CPU/EntryPoint.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;
namespace orc = llvm::orc;

std::string pane::getRuntimePath() {
  Dl_info info{};
  dladdr(reinterpret_cast<void *>(&paneAbiVersion), &info);
  return info.dli_fname;
}

static void *getRuntime() {
  static void *handle =
      dlopen(getRuntimePath().c_str(), RTLD_LAZY | RTLD_NOLOAD);
  return handle;
}

bool pane::isRuntimeSymbol(StringRef name) {
  return dlsym(getRuntime(), name.str().c_str()) != nullptr;
}

/// A JIT that takes symbols from the runtime and the libraries that it needs.
/// Python does not load those into the global scope.
static Expected<std::unique_ptr<orc::LLJIT>> createJit() {
  auto findSymbols = [](orc::LLJIT &jit) -> Expected<orc::JITDylibSP> {
    orc::JITDylib &library =
        jit.getExecutionSession().createBareJITDylib("runtime");
    library.addGenerator(std::make_unique<orc::DynamicLibrarySearchGenerator>(
        llvm::sys::DynamicLibrary(getRuntime()), '\0'));
    return &library;
  };
  return orc::LLJITBuilder()
      .setProcessSymbolsJITDylibSetup(findSymbols)
      .setPlatformSetUp(orc::setUpInactivePlatform)
      .create();
}

JitFunction::JitFunction() = default;

JitFunction::~JitFunction() {
  if (!unload)
    return;
  paneBeginCall();
  unload();
  paneEndCall();
}

Expected<std::unique_ptr<JitFunction>> JitFunction::compile(CpuModule &module,
                                                            StringRef name) {
  llvm::Module &ir = module.getIR();
  hideDefinitions(ir);
  addPackedEntry(*addEntry(*ir.getFunction(name), "pane.entry"), "pane.packed");
  // LLJIT's own support for constructors takes milliseconds to set up.
  replaceListByFunction(ir, "llvm.global_ctors", "pane.load");
  replaceListByFunction(ir, "llvm.global_dtors", "pane.unload");
  module.optimize();
  Expected<std::string> object = module.emit(llvm::CodeGenFileType::ObjectFile);
  if (!object)
    return object.takeError();

  std::unique_ptr<JitFunction> function(new JitFunction);
  if (Error error = createJit().moveInto(function->jit))
    return error;
  orc::LLJIT &jit = *function->jit;
  if (Error error =
          jit.addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(*object)))
    return error;
  Expected<orc::ExecutorAddr> entry = jit.lookup("pane.packed");
  if (!entry)
    return entry.takeError();
  function->entry = entry->toPtr<int32_t(void *const *)>();
  llvm::cantFail(jit.lookup("pane.load")).toPtr<void()>()();
  function->unload = llvm::cantFail(jit.lookup("pane.unload")).toPtr<void()>();
  return function;
}
