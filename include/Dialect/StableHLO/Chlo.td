// CHLO's scan, and the table of its elementwise ops: arity, element kinds, result.

include "Dialect/StableHLO/Base.td"

class Row<string mnemonic, int arity, list<Type> kinds, string rule = "Same">
    : Pointwise_Op<Chlo_Dialect, mnemonic, arity, kinds, rule>;

def Chlo_ChloSquareOp : Row<"square", 1, [Int, Real, Cplx]>;
def Chlo_ChloConjOp : Row<"conj", 1, [Real, Cplx]>;
def Chlo_ChloAcosOp : Row<"acos", 1, [Real, Cplx]>;
def Chlo_ChloAcoshOp : Row<"acosh", 1, [Real, Cplx]>;
def Chlo_ChloAsinOp : Row<"asin", 1, [Real, Cplx]>;
def Chlo_ChloAsinhOp : Row<"asinh", 1, [Real, Cplx]>;
def Chlo_ChloAtanOp : Row<"atan", 1, [Real, Cplx]>;
def Chlo_ChloAtanhOp : Row<"atanh", 1, [Real, Cplx]>;
def Chlo_ChloCoshOp : Row<"cosh", 1, [Real, Cplx]>;
def Chlo_ChloSinhOp : Row<"sinh", 1, [Real, Cplx]>;
def Chlo_ChloTanOp : Row<"tan", 1, [Real, Cplx]>;
def Chlo_ChloErfOp : Row<"erf", 1, [Real]>;
def Chlo_ChloErfcOp : Row<"erfc", 1, [Real]>;
def Chlo_ChloErfInvOp : Row<"erf_inv", 1, [Real]>;
def Chlo_ChloLgammaOp : Row<"lgamma", 1, [Real]>;
def Chlo_ChloDigammaOp : Row<"digamma", 1, [Real]>;
def Chlo_ChloBesselI1eOp : Row<"bessel_i1e", 1, [Real]>;
def Chlo_ChloIsInfOp : Row<"is_inf", 1, [Real], "Boolean">;
def Chlo_ChloIsNegInfOp : Row<"is_neg_inf", 1, [Real], "Boolean">;
def Chlo_ChloIsPosInfOp : Row<"is_pos_inf", 1, [Real], "Boolean">;
def Chlo_ChloNextAfterOp : Row<"next_after", 2, [Real]>;
def Chlo_ChloMulhiOp : Row<"mulhi", 2, [Int]>;

// The operands are the inputs and then the inits.
def Chlo_ChloScanOp
    : Op<Chlo_Dialect, "scan", [DeclareOpInterfaceMethods<ShapeRule>]> {
  let arguments = (ins Variadic<StaticShapeTensorOf<AllKinds>>:$tensors,
      I64Attr:$dimension, OptionalAttr<BoolAttr>:$is_reverse,
      OptionalAttr<BoolAttr>:$is_associative);
  let results = (outs Variadic<Hlo_Value>:$results);
  let regions = (region SizedRegion<1>:$body);
  let hasCustomAssemblyFormat = 1;
}
