// A loaded module: GPU kernels, compiled for the host with every access
// checked.

#include "Simulator/Code/Module.h"
#include "Simulator/Code/Calls.h"
#include "Simulator/Code/Checks.h"
#include "Simulator/Device/Error.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/TargetSelect.h"

#include <dlfcn.h>

using namespace llvm;
using namespace pane;
using namespace pane::sim;

static void check(llvm::Error error) {
  if (error)
    throw sim::Error{Code::InvalidCode, toString(std::move(error))};
}

template <typename Type> static Type take(Expected<Type> value) {
  check(value.takeError());
  return std::move(*value);
}

/// The checks take most of a kernel's time, so optimising it would not pay.
static orc::JITTargetMachineBuilder describeHost() {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  auto host = take(orc::JITTargetMachineBuilder::detectHost());
  host.setCodeGenOptLevel(CodeGenOptLevel::None);
  host.setRelocationModel(Reloc::PIC_);
  host.getOptions().AllowFPOpFusion = FPOpFusion::Strict;
  return host;
}

/// This library, through which the C library and the compiler's are found.
static void *getOwnLibrary() {
  Dl_info own{};
  dladdr(reinterpret_cast<void *>(&getOwnLibrary), &own);
  static void *handle = dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return handle;
}

static std::unique_ptr<orc::LLJIT> createJit() {
  auto findSymbols = [](orc::LLJIT &jit) -> Expected<orc::JITDylibSP> {
    orc::JITDylib &library =
        jit.getExecutionSession().createBareJITDylib("host");
    library.addGenerator(std::make_unique<orc::DynamicLibrarySearchGenerator>(
        sys::DynamicLibrary(getOwnLibrary()), '\0'));
    return &library;
  };
  return take(orc::LLJITBuilder()
                  .setProcessSymbolsJITDylibSetup(findSymbols)
                  .setPlatformSetUp(orc::setUpInactivePlatform)
                  .create());
}

/// A module that was compiled without libdevice or OCML only declares their
/// functions. The C library's then stand in.
static void callHostMath(Function &declaration) {
  StringRef name = declaration.getName();
  std::string own;
  if (name.consume_front("__nv_"))
    own = name;
  else if (name.consume_front("__ocml_"))
    own = (name.rsplit('_').first + (name.ends_with("_f32") ? "f" : "")).str();
  void *address = own.empty() ? nullptr : dlsym(getOwnLibrary(), own.c_str());
  if (!address)
    throw sim::Error{Code::InvalidCode,
                     "the simulator has no " + declaration.getName().str()};
  Builder b(declaration.getContext());
  declaration.replaceAllUsesWith(toLlvmValue<void *>(b, address));
}

/// Moves the body of `kernel` into `void name(const uint64_t *arguments)`.
static void takePackedArguments(Function &kernel, const Twine &name) {
  Builder b(kernel.getContext());
  Function *entry =
      Function::Create(FunctionType::get(b.getVoidTy(), b.getPtrTy(), false),
                       GlobalValue::ExternalLinkage, name, kernel.getParent());
  entry->setDoesNotThrow();
  entry->splice(entry->end(), &kernel);
  b.SetInsertPoint(entry->front().begin());
  for (Argument &argument : kernel.args())
    argument.replaceAllUsesWith(
        b.CreateLoad(argument.getType(),
                     b.CreateConstGEP1_64(b.getInt64Ty(), entry->getArg(0),
                                          argument.getArgNo())));
  kernel.eraseFromParent();
}

sim::Module::Module(llvm::Module &code, int32_t warpSize) {
  static auto *host = take(describeHost().createTargetMachine()).release();
  code.setTargetTriple(host->getTargetTriple());
  code.setDataLayout(host->createDataLayout());

  SmallVector<Constant *> sharedArrays;
  SmallVector<std::pair<std::string, size_t>> tables;
  for (GlobalVariable &global : code.globals()) {
    if (global.getAddressSpace() == SharedSpace) {
      sharedArrays.push_back(&global);
      continue;
    }
    global.setName("table." + Twine(tables.size()));
    global.setLinkage(GlobalValue::ExternalLinkage);
    global.setVisibility(GlobalValue::DefaultVisibility);
    tables.emplace_back(global.getName(), code.getDataLayout().getTypeAllocSize(
                                              global.getValueType()));
  }
  convertUsersOfConstantsToInstructions(sharedArrays);

  SmallVector<std::shared_ptr<Kernel>> loaded;
  for (Function *function : to_vector(make_pointer_range(code))) {
    if (function->isDeclaration()) {
      if (!function->isIntrinsic() && !function->use_empty())
        callHostMath(*function);
      continue;
    }
    Kernel &kernel = *loaded.emplace_back(std::make_shared<Kernel>());
    kernel.name = function->getName();
    kernel.warpSize = warpSize;
    kernel.mostThreads = function->getFnAttributeAsParsedInteger(
        mostThreadsAttribute, kernel.mostThreads);
    addChecks(*function, kernel, accesses);
    takePackedArguments(*function, "kernel." + kernel.name);
  }
  for (Constant *array : sharedArrays)
    cast<GlobalVariable>(array)->eraseFromParent();

  std::string problems;
  if (raw_string_ostream out(problems); verifyModule(code, &out))
    throw Error{Code::InvalidCode, "the code is inconsistent: " + problems};
  jit = createJit();
  check(jit->addObjectFile(take(orc::SimpleCompiler(*host)(code))));
  for (const std::shared_ptr<Kernel> &kernel : loaded) {
    kernel->entry = take(jit->lookup("kernel." + kernel->name))
                        .toPtr<void(const uint64_t *)>();
    for (const auto &[name, bytes] : tables)
      kernel->tables.emplace_back(take(jit->lookup(name)).toPtr<char *>(),
                                  bytes);
    kernels[kernel->name] = kernel;
  }
}

sim::Module::~Module() = default;

const std::shared_ptr<const Kernel> *sim::Module::find(StringRef name) const {
  auto found = kernels.find(name);
  return found == kernels.end() ? nullptr : &found->second;
}
