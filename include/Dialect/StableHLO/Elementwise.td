// The table of StableHLO's elementwise ops: arity, element kinds, result.

include "Dialect/StableHLO/Base.td"

class Row<string mnemonic, int arity, list<Type> kinds, string rule = "Same">
    : Pointwise_Op<StableHLO_Dialect, mnemonic, arity, kinds, rule>;

defvar Numbers = [Int, Real, Cplx, Quant];
defvar Inexact = [Real, Cplx, Quant];

def Hlo_AddOp : Row<"add", 2, AllKinds>;
def Hlo_MultiplyOp : Row<"multiply", 2, AllKinds>;
def Hlo_MaximumOp : Row<"maximum", 2, AllKinds>;
def Hlo_MinimumOp : Row<"minimum", 2, AllKinds>;
def Hlo_SubtractOp : Row<"subtract", 2, Numbers>;
def Hlo_DivideOp : Row<"divide", 2, Numbers>;
def Hlo_PowerOp : Row<"power", 2, Numbers>;
def Hlo_RemainderOp : Row<"remainder", 2, [Int, Real, Quant]>;
def Hlo_FmaOp : Row<"fma", 3, [Real, Quant]>;
def Hlo_NegateOp : Row<"negate", 1, Numbers>;
def Hlo_SignOp : Row<"sign", 1, Numbers>;
def Hlo_AbsOp : Row<"abs", 1, Numbers, "Part">;
def Hlo_ClampOp : Row<"clamp", 3, AllKinds, "Clamp">;
def Hlo_SelectOp : Row<"select", 3, !listconcat(AllKinds, [Stored]), "Select">;

def Hlo_AndOp : Row<"and", 2, [Bool, Int]>;
def Hlo_OrOp : Row<"or", 2, [Bool, Int]>;
def Hlo_XorOp : Row<"xor", 2, [Bool, Int]>;
def Hlo_NotOp : Row<"not", 1, [Bool, Int]>;
def Hlo_ShiftLeftOp : Row<"shift_left", 2, [Int]>;
def Hlo_ShiftRightArithmeticOp : Row<"shift_right_arithmetic", 2, [Int]>;
def Hlo_ShiftRightLogicalOp : Row<"shift_right_logical", 2, [Int]>;
def Hlo_PopcntOp : Row<"popcnt", 1, [Int]>;
def Hlo_CountLeadingZerosOp : Row<"count_leading_zeros", 1, [Int]>;

def Hlo_FloorOp : Row<"floor", 1, [Real, Quant]>;
def Hlo_CeilOp : Row<"ceil", 1, [Real, Quant]>;
def Hlo_RoundNearestAfzOp : Row<"round_nearest_afz", 1, [Real, Quant]>;
def Hlo_RoundNearestEvenOp : Row<"round_nearest_even", 1, [Real, Quant]>;
def Hlo_IsFiniteOp : Row<"is_finite", 1, [Real, Quant], "Boolean">;
def Hlo_SqrtOp : Row<"sqrt", 1, Inexact>;
def Hlo_RsqrtOp : Row<"rsqrt", 1, Inexact>;
def Hlo_CbrtOp : Row<"cbrt", 1, Inexact>;
def Hlo_ExponentialOp : Row<"exponential", 1, Inexact>;
def Hlo_Exp2Op : Row<"exp2", 1, Inexact>;
def Hlo_ExponentialMinusOneOp : Row<"exponential_minus_one", 1, Inexact>;
def Hlo_LogOp : Row<"log", 1, Inexact>;
def Hlo_Log2Op : Row<"log2", 1, Inexact>;
def Hlo_LogPlusOneOp : Row<"log_plus_one", 1, Inexact>;
def Hlo_LogisticOp : Row<"logistic", 1, Inexact>;
def Hlo_SineOp : Row<"sine", 1, Inexact>;
def Hlo_CosineOp : Row<"cosine", 1, Inexact>;
def Hlo_TanOp : Row<"tan", 1, Inexact>;
def Hlo_TanhOp : Row<"tanh", 1, Inexact>;
def Hlo_Atan2Op : Row<"atan2", 2, Inexact>;

def Hlo_RealOp : Row<"real", 1, [Real, Cplx], "Part">;
def Hlo_ImagOp : Row<"imag", 1, [Real, Cplx], "Part">;
def Hlo_ConvertOp
    : Row<"convert", 1, !listconcat(AllKinds, [Stored]), "Declared">;
def Hlo_UniformQuantizeOp
    : Row<"uniform_quantize", 1, [Real, Quant], "Quantized">;
def Hlo_UniformDequantizeOp
    : Row<"uniform_dequantize", 1, [Quant], "Expressed">;

def Hlo_ComplexOp : Row<"complex", 2, [F32, F64], "Complex"> {
  let assemblyFormat = [{
    $inputs attr-dict `:`
    custom<ComplexSignature>(ref($inputs), type($inputs), type($result))
  }];
}
