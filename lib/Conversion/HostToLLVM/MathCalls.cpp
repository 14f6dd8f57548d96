// Calls the runtime for math functions, with all lanes at once.

#include "MathCalls.h"
#include "Runtime/Math.h"
#include "Utils/RuntimeCall.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;

static StringRef findRuntimeName(Operation *op) {
#define RETURN_NAME(Name, function, operands)                                  \
  if (isa<math::Name##Op>(op))                                                 \
    return "pane" #Name;
  PANE_MATH_FUNCTIONS(RETURN_NAME)
#undef RETURN_NAME
  return {};
}

static Value buildNumber(ImplicitLocOpBuilder &b, Type type, double number) {
  TypedAttr value = b.getFloatAttr(getElementTypeOrSelf(type), number);
  if (auto vector = dyn_cast<VectorType>(type))
    value = DenseElementsAttr::get(vector, value);
  return arith::ConstantOp::create(b, value);
}

/// SLEEF 3.5's log1p overflows near the largest numbers, and loses subnormal
/// ones. log1p(x) is x for those, and log1p(x / 2^k) + k log(2) for the others.
static Value buildLog1p(ImplicitLocOpBuilder &b, Value x,
                        function_ref<Value(Value)> log1p) {
  constexpr int shift = 32;
  Type type = x.getType();
  auto test = [&](arith::CmpFPredicate predicate, Value value, double limit) {
    return arith::CmpFOp::create(b, predicate, value,
                                 buildNumber(b, type, limit));
  };
  Value isHuge = test(arith::CmpFPredicate::OGT, x, 0x1p100);
  Value scaled = arith::MulFOp::create(
      b, x, buildNumber(b, type, std::ldexp(1.0, -shift)));
  Value result = log1p(arith::SelectOp::create(b, isHuge, scaled, x));
  Value raised = arith::AddFOp::create(
      b, result, buildNumber(b, type, shift * llvm::numbers::ln2));
  result = arith::SelectOp::create(b, isHuge, raised, result);
  return arith::SelectOp::create(
      b, test(arith::CmpFPredicate::OLT, math::AbsFOp::create(b, x), 0x1p-60),
      x, result);
}

/// Operands and results go through the stack. A call leaves no vector register
/// as it was anyway, and so it is the same for every chip.
static Value call(ImplicitLocOpBuilder &b, func::FuncOp function,
                  StringRef name, ValueRange operands) {
  Type type = operands.front().getType(), element = getElementTypeOrSelf(type);
  auto vector = dyn_cast<VectorType>(type);
  int64_t count = vector ? vector.getNumElements() : 1;
  int64_t room = llvm::alignTo(count, PaneMathAlignment * 8 /
                                          element.getIntOrFloatBitWidth());
  auto padded = VectorType::get(room, element);
  auto repeats = llvm::map_to_vector(
      llvm::seq(room), [&](int64_t lane) { return lane % count; });

  auto atEntry =
      ImplicitLocOpBuilder::atBlockBegin(b.getLoc(), &function.front());
  SmallVector<Value> places;
  for (Value operand : operands) {
    places.push_back(LLVM::AllocaOp::create(
        atEntry, b.getType<LLVM::LLVMPointerType>(), padded,
        createI64(atEntry, 1), PaneMathAlignment));
    Value lanes =
        vector ? b.createOrFold<vector::ShuffleOp>(operand, operand, repeats)
               : vector::BroadcastOp::create(b, padded, operand);
    LLVM::StoreOp::create(b, lanes, places.back(), PaneMathAlignment);
  }
  callRuntime(b, function->getParentOfType<ModuleOp>(),
              (name + (element.isF32() ? "F32" : "F64")).str(), {},
              {places.front(), places.back(), createI64(b, count)});
  return LLVM::LoadOp::create(b, type, places.front(), PaneMathAlignment);
}

void pane::callMathFunctions(ModuleOp module) {
  for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
    function.walk([&](Operation *op) {
      StringRef name = findRuntimeName(op);
      Type type = name.empty() ? nullptr : op->getResult(0).getType();
      auto vector = dyn_cast_if_present<VectorType>(type);
      if (!type || !isa<Float32Type, Float64Type>(getElementTypeOrSelf(type)) ||
          (vector && vector.getRank() != 1))
        return;
      // SLEEF 3.5's overflows for some results that an f64 holds.
      if (isa<math::PowFOp>(op) && getElementTypeOrSelf(type).isF64())
        return;
      ImplicitLocOpBuilder b(op->getLoc(), op);
      auto callWith = [&](ValueRange operands) {
        return call(b, function, name, operands);
      };
      op->getResult(0).replaceAllUsesWith(
          isa<math::Log1pOp>(op) ? buildLog1p(b, op->getOperand(0), callWith)
                                 : callWith(op->getOperands()));
      op->erase();
    });
}
