// Loads a module for an AMD GPU, as LLVM's optimiser leaves it.
//
// Most of that is LLVM IR which any target runs. This replaces the rest: the
// amdgcn intrinsics, each by what AMD's manuals say of its instruction.

#include "Simulator/Amd/Amdgcn.h"
#include "Simulator/Code/Calls.h"
#include "Simulator/Device/Error.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"

#include <cmath>

using namespace llvm;
using namespace pane;
using namespace pane::sim;

// The approximate instructions give the nearest result here.

template <typename Real> static Real reciprocal(Real x) { return 1 / x; }

template <typename Real> static Real reciprocalRoot(Real x) {
  return 1 / std::sqrt(static_cast<long double>(x));
}

/// For f32, those instructions take and give no subnormal numbers.
template <float (*Function)(float)> static float flushing(float x) {
  auto flush = [](float y) {
    return std::fpclassify(y) == FP_SUBNORMAL ? std::copysign(0.0F, y) : y;
  };
  return flush(Function(flush(x)));
}

template <typename Real> static Real fraction(Real x) {
  return std::min(x - std::floor(x), std::nextafter(Real(1), Real(0)));
}

template <typename Real> static Real mantissa(Real x) {
  int ignored = 0;
  return std::frexp(x, &ignored);
}

template <typename Real> static int32_t exponent(Real x) {
  return std::isfinite(x) && x != 0 ? std::ilogb(x) + 1 : 0;
}

/// v_trig_preop_f64: 53 bits of 2 / pi, from where they matter to a multiple of
/// `x`.
static double segmentOfTwoOverPi(double x, int32_t segment) {
  constexpr unsigned bits = 1280, width = 2 * bits + 64;
  static const APInt twoOverPi = [] {
    auto arccotangent = [](uint64_t n) {
      APInt sum(width, 0), power = APInt::getOneBitSet(width, bits).udiv(n);
      for (uint64_t k = 1; !power.isZero(); k += 2, power = power.udiv(n * n))
        sum += k % 4 == 1 ? power.udiv(k) : -power.udiv(k);
      return sum;
    };
    // Machin's formula.
    APInt pi = arccotangent(5) * 16 - arccotangent(239) * 4;
    return APInt::getOneBitSet(width, 2 * bits + 1).udiv(pi);
  }();
  int biased = bit_cast<uint64_t>(x) >> 52 & 0x7FF;
  // Past the first exponent, leading bits only add whole turns. From the second
  // on, the result is scaled so that it does not underflow.
  constexpr int skipsPast = 1077, scalesFrom = 1968;
  int skipped = (segment & 31) * 53 + std::max(biased - skipsPast, 0);
  if (skipped + 53 > int{bits})
    return 0;
  double digits = twoOverPi.extractBitsAsZExtValue(53, bits - skipped - 53);
  return std::ldexp(digits, -53 - skipped + (biased >= scalesFrom ? 128 : 0));
}

// gfx942's 8-bit floats, whose overflow gives NaN unless a mode bit is set.

static const fltSemantics &getFormat(int32_t isBf8) {
  return isBf8 ? APFloat::Float8E5M2FNUZ() : APFloat::Float8E4M3FNUZ();
}

static float extendByte(int32_t word, int32_t place, int32_t isBf8) {
  return APFloat(getFormat(isBf8), APInt(8, word >> 8 * place & 0xFF))
      .convertToFloat();
}

static int32_t roundToByte(float x, int32_t isBf8) {
  APFloat rounded(x);
  bool losesInfo = false;
  rounded.convert(getFormat(isBf8), APFloat::rmNearestTiesToEven, &losesInfo);
  return rounded.bitcastToAPInt().getZExtValue();
}

namespace {

class Replacer {
public:
  explicit Replacer(LLVMContext &context) : b(context) {}

  int32_t warpSize = 64;

  void run(Function &kernel) {
    if (!kernel.hasKernelCallingConv())
      refuse("a call of " + kernel.getName());
    StringRef sizes =
        kernel.getFnAttribute("amdgpu-flat-work-group-size").getValueAsString();
    if (!sizes.empty())
      kernel.addFnAttr(mostThreadsAttribute, sizes.split(',').second);
    for (Instruction &instruction :
         make_early_inc_range(instructions(kernel))) {
      b.SetInsertPoint(&instruction);
      // Simulated threads see each other's stores at once.
      if (isa<FenceInst>(instruction))
        instruction.eraseFromParent();
      else if (auto *call = dyn_cast<CallInst>(&instruction))
        replace(*call);
    }
  }

private:
  [[noreturn]] static void refuse(const Twine &what) {
    throw sim::Error{Code::InvalidCode,
                     "the simulator does not model " + what.str()};
  }

  void replace(CallInst &call) {
    if (!call.isInlineAsm() && !call.getCalledFunction())
      refuse("an indirect call");
    if (!call.isInlineAsm() && call.getIntrinsicID() != Intrinsic::fmuladd &&
        !call.getCalledFunction()->isTargetIntrinsic())
      return;
    Value *result = call.isInlineAsm() ? passThrough(call) : model(call);
    if (!call.use_empty())
      call.replaceAllUsesWith(result);
    call.eraseFromParent();
  }

  /// Empty assembly only hides a value from the optimiser.
  static Value *passThrough(CallInst &call) {
    auto *assembly = cast<InlineAsm>(call.getCalledOperand());
    if (!assembly->getAsmString().empty() || call.arg_size() != 1)
      refuse("inline assembly");
    return call.getArgOperand(0);
  }

  Value *read(Register first, int axis) {
    return callSimulator(b, thread::read, int(first) + axis);
  }

  Value *readLane(Value *value, Value *lane) {
    unsigned width = value->getType()->getPrimitiveSizeInBits();
    if (width == 0)
      refuse("reading a pointer from another lane");
    // An instruction moves 32 bits.
    Type *padded = b.getIntNTy(alignTo(width, 32));
    Value *sent =
        b.CreateZExt(b.CreateBitCast(value, b.getIntNTy(width)), padded);
    Value *received = ConstantInt::get(padded, 0);
    for (unsigned low = 0; low < width; low += 32) {
      Value *word =
          callSimulator(b, thread::shuffle, sites++, Shuffle::Index,
                        b.CreateTrunc(b.CreateLShr(sent, low), b.getInt32Ty()),
                        lane, warpSize - 1, UINT64_MAX);
      word = b.CreateZExt(b.CreateTrunc(word, b.getInt32Ty()), padded);
      received = b.CreateOr(received, b.CreateShl(word, low));
    }
    return b.CreateBitCast(b.CreateTrunc(received, b.getIntNTy(width)),
                           value->getType());
  }

  /// mbcnt adds the number of set bits in one half of a 64-bit mask that stand
  /// for lanes below this one.
  Value *countLanesBelow(CallInst &call, int firstLane) {
    Value *lane = b.CreateZExt(read(Register::Lane, 0), b.getInt64Ty());
    Value *below = b.CreateSub(b.CreateShl(b.getInt64(1), lane), b.getInt64(1));
    Value *half = b.CreateTrunc(b.CreateLShr(below, firstLane), b.getInt32Ty());
    return b.CreateAdd(
        b.CreateUnaryIntrinsic(Intrinsic::ctpop,
                               b.CreateAnd(half, call.getArgOperand(0))),
        call.getArgOperand(1));
  }

  /// Two floats replace one half of a word.
  Value *packBytes(CallInst &call, int32_t isBf8) {
    auto round = [&](unsigned number) {
      return callSimulator(b, roundToByte, call.getArgOperand(number), isBf8);
    };
    int shift = cast<ConstantInt>(call.getArgOperand(3))->isOne() ? 16 : 0;
    Value *low = round(0), *pair = b.CreateOr(low, b.CreateShl(round(1), 8));
    return b.CreateOr(b.CreateAnd(call.getArgOperand(2), ~(0xFFFFU << shift)),
                      b.CreateShl(pair, shift));
  }

  template <typename ForFloat, typename ForDouble>
  Value *byWidth(CallInst &call, ForFloat forFloat, ForDouble forDouble) {
    Value *x = call.getArgOperand(0);
    if (x->getType()->isFloatTy())
      return callSimulator(b, forFloat, x);
    if (!x->getType()->isDoubleTy())
      refuse(call.getCalledFunction()->getName());
    return callSimulator(b, forDouble, x);
  }

  Value *model(CallInst &call) {
    auto operand = [&](unsigned number) { return call.getArgOperand(number); };
    switch (Intrinsic::ID id = call.getIntrinsicID()) {
    case Intrinsic::amdgcn_workitem_id_x:
    case Intrinsic::amdgcn_workitem_id_y:
    case Intrinsic::amdgcn_workitem_id_z:
      return read(Register::ThreadX, id - Intrinsic::amdgcn_workitem_id_x);
    case Intrinsic::amdgcn_workgroup_id_x:
    case Intrinsic::amdgcn_workgroup_id_y:
    case Intrinsic::amdgcn_workgroup_id_z:
      return read(Register::BlockX, id - Intrinsic::amdgcn_workgroup_id_x);
    case Intrinsic::amdgcn_s_barrier:
    case Intrinsic::amdgcn_s_barrier_wait:
      return callSimulator(b, thread::barrier, sites++);
    case Intrinsic::amdgcn_s_barrier_signal:
      return nullptr;
    case Intrinsic::amdgcn_mbcnt_lo:
      return countLanesBelow(call, 0);
    case Intrinsic::amdgcn_mbcnt_hi:
      return countLanesBelow(call, 32);
    case Intrinsic::amdgcn_ds_bpermute:
      return readLane(operand(1), b.CreateLShr(operand(0), 2));
    case Intrinsic::amdgcn_readlane:
      return readLane(operand(0), operand(1));
    // The chips have a fast fused instruction, which the back end takes.
    case Intrinsic::fmuladd:
      return b.CreateFMA(operand(0), operand(1), operand(2));
    case Intrinsic::amdgcn_class:
      if (auto *mask = dyn_cast<ConstantInt>(operand(1)))
        return b.createIsFPClass(operand(0), mask->getZExtValue() & fcAllFlags);
      break;
    case Intrinsic::amdgcn_rcp:
      return byWidth(call, flushing<reciprocal<float>>, reciprocal<double>);
    case Intrinsic::amdgcn_rsq:
      return byWidth(call, flushing<reciprocalRoot<float>>,
                     reciprocalRoot<double>);
    case Intrinsic::amdgcn_sqrt:
      return byWidth(call, flushing<::sqrtf>, static_cast<Unary>(::sqrt));
    case Intrinsic::amdgcn_exp2:
      return byWidth(call, flushing<::exp2f>, static_cast<Unary>(::exp2));
    case Intrinsic::amdgcn_log:
      return byWidth(call, flushing<::log2f>, static_cast<Unary>(::log2));
    case Intrinsic::amdgcn_fract:
      return byWidth(call, fraction<float>, fraction<double>);
    case Intrinsic::amdgcn_frexp_mant:
      return byWidth(call, mantissa<float>, mantissa<double>);
    case Intrinsic::amdgcn_frexp_exp:
      return byWidth(call, exponent<float>, exponent<double>);
    case Intrinsic::amdgcn_cvt_f32_fp8:
    case Intrinsic::amdgcn_cvt_f32_bf8:
      return callSimulator(b, extendByte, operand(0), operand(1),
                           int32_t{id == Intrinsic::amdgcn_cvt_f32_bf8});
    case Intrinsic::amdgcn_cvt_pk_fp8_f32:
    case Intrinsic::amdgcn_cvt_pk_bf8_f32:
      return packBytes(call, id == Intrinsic::amdgcn_cvt_pk_bf8_f32);
    case Intrinsic::amdgcn_trig_preop:
      return callSimulator(b, segmentOfTwoOverPi, operand(0), operand(1));
    default:
      break;
    }
    refuse(call.getCalledFunction()->getName());
  }

  using Unary = double (*)(double);

  Builder b;
  int32_t sites = 0;
};

} // namespace

std::unique_ptr<sim::Module> sim::loadAmdgcn(StringRef text) {
  LLVMContext context;
  SMDiagnostic problem;
  std::unique_ptr<llvm::Module> code =
      parseAssemblyString(text, problem, context);
  if (!code || !code->getTargetTriple().isAMDGCN())
    throw Error{Code::InvalidCode, "the module is not LLVM IR for amdgcn: " +
                                       problem.getMessage().str()};
  Replacer replacer(context);
  for (Function &function : *code) {
    if (function.isDeclaration())
      continue;
    if (function.getFnAttribute("target-features")
            .getValueAsString()
            .contains("+wavefrontsize32"))
      replacer.warpSize = 32;
    replacer.run(function);
  }
  return std::make_unique<Module>(*code, replacer.warpSize);
}
