// The functions by which compiled code is called from outside.

#include "Target/CPU/EntryPoint.h"
#include "Runtime/Runtime.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

/// Defines a function and moves `builder` into it.
static Function *define(IRBuilder<> &builder, Module &module, const Twine &name,
                        llvm::Type *result, ArrayRef<llvm::Type *> parameters) {
  Function *function =
      Function::Create(FunctionType::get(result, parameters, false),
                       GlobalValue::ExternalLinkage, name, module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
  return function;
}

Function *mlir::pane::addEntry(Function &body, const Twine &name) {
  Module &module = *body.getParent();
  IRBuilder<> builder(module.getContext());
  Function *entry = define(builder, module, name, builder.getInt32Ty(),
                           body.getFunctionType()->params());
  builder.CreateCall(
      module.getOrInsertFunction(PANE_BEGIN_CALL_SYMBOL, builder.getVoidTy()));
  builder.CreateCall(
      &body, to_vector_of<llvm::Value *>(make_pointer_range(entry->args())));
  builder.CreateRet(builder.CreateCall(
      module.getOrInsertFunction("paneEndCall", builder.getInt32Ty())));
  return entry;
}

void mlir::pane::addPackedEntry(Function &entry, const Twine &name) {
  IRBuilder<> builder(entry.getContext());
  llvm::Type *pointer = builder.getPtrTy();
  Function *packed =
      define(builder, *entry.getParent(), name, builder.getInt32Ty(), pointer);
  packed->getArg(0)->setName("buffers");
  SmallVector<llvm::Value *> buffers;
  for (size_t i = 0; i < entry.arg_size(); ++i)
    buffers.push_back(builder.CreateLoad(
        pointer, builder.CreateConstGEP1_64(pointer, packed->getArg(0), i)));
  // Another library in the process may export the same name.
  entry.setDSOLocal(true);
  builder.CreateRet(builder.CreateCall(&entry, buffers));
}

void mlir::pane::replaceListByFunction(Module &module, StringRef list,
                                       StringRef name) {
  IRBuilder<> builder(module.getContext());
  define(builder, module, name, builder.getVoidTy(), {});
  if (GlobalVariable *members = module.getNamedGlobal(list)) {
    for (llvm::Value *member : members->getInitializer()->operands())
      builder.CreateCall(cast<Function>(cast<User>(member)->getOperand(1)));
    members->eraseFromParent();
  }
  builder.CreateRetVoid();
}

void mlir::pane::hideDefinitions(Module &module) {
  for (GlobalValue &value : module.global_values())
    if (!value.isDeclaration() && value.hasExternalLinkage())
      value.setLinkage(GlobalValue::InternalLinkage);
}
