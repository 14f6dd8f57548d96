// Loads PTX text: reads its directives and kernels into LLVM IR.
//
// A register becomes a stack slot, and LLVM then makes values of those:
//
//   @%p1 add.s32 %r3, %r1, 4;     br i1 %p1, label %then, label %after
//                                 then: %r3 = add i32 %r1, 4

#include "Simulator/Ptx/Ptx.h"
#include "Simulator/Device/Error.h"
#include "Simulator/Ptx/Instruction.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace pane;
using namespace pane::sim;
using namespace pane::sim::ptx;
using llvm::BasicBlock;
using llvm::Twine;

namespace {

class Reader {
public:
  Reader(StringRef text, PtxSupport support, llvm::Module &module)
      : scanner(text), support(support), module(module), b(module.getContext()),
        scope(b) {}

  void run() {
    readHeader();
    while (!scanner.peek().empty()) {
      scanner.beginStatement();
      if (scanner.accept(".extern"))
        skipDeclaration();
      else if (scanner.accept(".visible") || scanner.accept(".weak"))
        continue;
      else if (scanner.accept(".entry"))
        readKernel();
      else if (scanner.accept(".shared"))
        readVariable(SharedSpace);
      else if (scanner.accept(".global") || scanner.accept(".const"))
        readVariable(ConstantSpace);
      else
        scanner.refuse("the simulator does not model this directive");
    }
  }

private:
  /// Past these, a declaration is a mistake that would use up the memory.
  static constexpr uint64_t mostRegisters = 1 << 24, mostElements = 1 << 18;

  void readHeader() {
    int major = 0, minor = 0, target = 0;
    scanner.beginStatement();
    scanner.expect(".version");
    auto [majorText, minorText] = scanner.next().split('.');
    scanner.expect(".target");
    StringRef chip = scanner.next();
    if (!llvm::to_integer(majorText, major) ||
        !llvm::to_integer(minorText, minor) || !chip.starts_with("sm_") ||
        !llvm::to_integer(chip.drop_front(3), target))
      scanner.refuse("the version or the target is not known");
    scanner.expect(".address_size");
    scanner.expect("64");
    if (major * 10 + minor > support.version)
      throw Error{Code::NewerCode, "the driver is too old for this PTX"};
    if (target > support.target)
      throw Error{Code::InvalidCode,
                  "the device is too old for PTX of " + chip.str()};
  }

  /// A call says all that is needed of an external function.
  void skipDeclaration() {
    scanner.expect(".func");
    while (scanner.next() != ";")
      continue;
  }

  const Format &readFormat() {
    StringRef word = scanner.next();
    const Format *format = Format::find(word.drop_front());
    if (!format)
      scanner.refuse("the simulator does not model the type " + word);
    return *format;
  }

  uint64_t readCount(uint64_t most) {
    uint64_t count = scanner.readNumber();
    if (count > most)
      scanner.refuse("the simulator takes at most " + Twine(most));
    return count;
  }

  /// `.align 4 .b8 name[24] = {...};`
  void readVariable(AddressSpace space) {
    if (scanner.accept(".align"))
      scanner.readNumber();
    llvm::IntegerType *element = b.getIntNTy(readFormat().bits);
    StringRef name = scanner.next();
    uint64_t count = 1;
    if (scanner.accept("[")) {
      count = readCount(mostElements);
      scanner.expect("]");
    }
    auto *type = llvm::ArrayType::get(element, count);
    llvm::Constant *contents = llvm::Constant::getNullValue(type);
    if (scanner.accept("=")) {
      std::vector<llvm::Constant *> elements(
          count, llvm::Constant::getNullValue(element));
      Operand list = scanner.readOperand();
      if (list.kind != Operand::List || list.members.size() > count)
        scanner.refuse("the initializer does not fit the array");
      for (auto [value, given] : llvm::zip(elements, list.members))
        value = llvm::ConstantInt::get(element, given.number, false,
                                       /*ImplicitTrunc=*/true);
      contents = llvm::ConstantArray::get(type, elements);
    }
    scanner.expect(";");

    constexpr llvm::Align alignment = llvm::Align::Constant<widestAccess>();
    Value *&address = scope.declare(name).address;
    if (space == LocalSpace) {
      BasicBlock &entry = b.GetInsertBlock()->getParent()->front();
      address = Builder(&entry, entry.begin())
                    .Insert(new llvm::AllocaInst(type, 0, nullptr, alignment));
      return;
    }
    auto *global = new llvm::GlobalVariable(
        module, type, /*isConstant=*/true, llvm::GlobalValue::InternalLinkage,
        contents, "", nullptr, llvm::GlobalValue::NotThreadLocal, space);
    global->setAlignment(alignment);
    address = global;
  }

  /// `.b32 a, b, %r<5>;`, where the last stands for %r0 to %r4.
  void readRegisters() {
    unsigned bits = readFormat().bits;
    do {
      StringRef name = scanner.next();
      if (!scanner.accept("<")) {
        scope.declare(name).bits = bits;
        continue;
      }
      for (uint64_t number : llvm::seq(readCount(mostRegisters)))
        scope.declare((name + Twine(number)).str()).bits = bits;
      scanner.expect(">");
    } while (scanner.accept(","));
    scanner.expect(";");
  }

  void readKernel() {
    StringRef name = scanner.next();
    llvm::SmallVector<StringRef> names;
    llvm::SmallVector<llvm::Type *> types;
    scanner.expect("(");
    while (!scanner.accept(")")) {
      if (!types.empty())
        scanner.expect(",");
      scanner.expect(".param");
      types.push_back(b.getIntNTy(readFormat().bits));
      // What a pointer points to is only a hint.
      while (scanner.peek().starts_with("."))
        if (scanner.next() == ".align")
          scanner.readNumber();
      names.push_back(scanner.next());
    }
    auto *kernel = llvm::Function::Create(
        llvm::FunctionType::get(b.getVoidTy(), types, false),
        llvm::GlobalValue::ExternalLinkage, name, module);
    if (scanner.accept(".maxntid")) {
      uint64_t threads = scanner.readNumber();
      while (scanner.accept(","))
        threads *= scanner.readNumber();
      kernel->addFnAttr(mostThreadsAttribute, llvm::utostr(threads));
    }

    b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", kernel));
    scanner.expect("{");
    scope.enter();
    for (auto [parameter, argument] : llvm::zip(names, kernel->args())) {
      Scope::Symbol &symbol = scope.declare(parameter);
      symbol.bits = argument.getType()->getIntegerBitWidth();
      b.CreateStore(&argument, scope.getSlot(symbol));
    }
    while (scope.getDepth() > 1)
      readStatement();
    b.CreateRetVoid();
    finish(*kernel);
  }

  void finish(llvm::Function &kernel) {
    for (auto &[label, block] : scope.labels)
      if (!block->getTerminator())
        scanner.refuse("the label " + label + " is not defined");
    llvm::EliminateUnreachableBlocks(kernel);
    llvm::DominatorTree dominators(kernel);
    llvm::PromoteMemToReg(scope.slots, dominators);
    scope.labels.clear();
    scope.slots.clear();
    scope.carry.slot = nullptr;
  }

  void readStatement() {
    scanner.beginStatement();
    StringRef word = scanner.next();
    if (word == "{") {
      scope.enter();
    } else if (word == "}") {
      scope.leave();
    } else if (word == ".reg" || word == ".param") {
      readRegisters();
    } else if (word == ".shared" || word == ".local") {
      readVariable(word == ".shared" ? SharedSpace : LocalSpace);
    } else if (word == ".pragma") {
      scanner.next();
      scanner.expect(";");
    } else if (word == "@") {
      readGuarded();
    } else if (scanner.accept(":")) {
      BasicBlock *block = scope.getLabel(word);
      b.CreateBr(block);
      if (!block->empty())
        scanner.refuse("the label is defined twice");
      block->moveAfter(b.GetInsertBlock());
      b.SetInsertPoint(block);
    } else {
      Instruction(scanner, scope, word).emit();
    }
  }

  void readGuarded() {
    Operand guard = scanner.readOperand();
    Instruction instruction(scanner, scope, scanner.next());
    Value *holds = instruction.read(guard, 1);
    BasicBlock *before = b.GetInsertBlock();
    scope.beginBlock();
    BasicBlock *first = b.GetInsertBlock();
    instruction.emit();
    BasicBlock *last = b.GetInsertBlock();
    scope.beginBlock();
    Builder(before).CreateCondBr(holds, first, b.GetInsertBlock());
    Builder(last).CreateBr(b.GetInsertBlock());
  }

  Scanner scanner;
  PtxSupport support;
  llvm::Module &module;
  Builder b;
  Scope scope;
};

} // namespace

std::unique_ptr<sim::Module> sim::loadPtx(StringRef text, PtxSupport support) {
  llvm::LLVMContext context;
  llvm::Module code("ptx", context);
  Reader(text, support, code).run();
  return std::make_unique<Module>(code, /*warpSize=*/32);
}
