// Ops that compute nothing: Shardy's shardings and StableHLO's test checks.

include "Dialect/StableHLO/Base.td"

def Sdy_MeshOp : Op<Sdy_Dialect, "mesh"> {
  let arguments = (ins SymbolNameAttr:$sym_name);
  let assemblyFormat = "$sym_name `=` custom<Ignored>(attr-dict)";
}

class Sdy_Identity<string mnemonic>
    : Op<Sdy_Dialect, mnemonic, [AllTypesMatch<["input", "result"]>]> {
  let arguments = (ins Hlo_Tensor:$input, OptionalAttr<AnyAttr>:$sharding);
  let results = (outs Hlo_Tensor:$result);
  let assemblyFormat = "$input custom<Ignored>(attr-dict) `:` type($result)";
}
def Sdy_ShardingConstraintOp : Sdy_Identity<"sharding_constraint">;
def Sdy_ReshardOp : Sdy_Identity<"reshard">;

def Sdy_ShardingGroupOp : Op<Sdy_Dialect, "sharding_group"> {
  let arguments = (ins Hlo_Tensor:$input, I64Attr:$group_id);
  let assemblyFormat =
      "$input `group_id` `` `=` `` $group_id attr-dict `:` type($input)";
}

def Check_ExpectEqOp : Op<Check_Dialect, "expect_eq", [SameTypeOperands]> {
  let arguments = (ins Hlo_Tensor:$lhs, Hlo_Tensor:$rhs);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($lhs)";
}

def Check_ExpectEqConstOp : Op<Check_Dialect, "expect_eq_const",
    [AllTypesMatch<["lhs", "value"]>]> {
  let arguments = (ins Hlo_Tensor:$lhs, ElementsAttr:$value);
  let assemblyFormat = "$lhs `,` $value attr-dict";
}

def Check_ExpectAlmostEqOp
    : Op<Check_Dialect, "expect_almost_eq", [SameTypeOperands]> {
  let arguments = (ins Hlo_Tensor:$lhs, Hlo_Tensor:$rhs,
                       OptionalAttr<F64Attr>:$tolerance);
  let assemblyFormat = [{
    $lhs `,` $rhs (`,` `tolerance` `=` $tolerance^)? attr-dict `:` type($lhs)
  }];
}

def Check_ExpectAlmostEqConstOp : Op<Check_Dialect, "expect_almost_eq_const",
    [AllTypesMatch<["lhs", "value"]>]> {
  let arguments = (ins Hlo_Tensor:$lhs, ElementsAttr:$value,
                       OptionalAttr<F64Attr>:$tolerance);
  let assemblyFormat =
      "$lhs `,` $value (`,` `tolerance` `=` $tolerance^)? attr-dict";
}

def Check_ExpectCloseOp : Op<Check_Dialect, "expect_close",
    [AllTypesMatch<["actual", "expected"]>]> {
  let arguments = (ins Hlo_Tensor:$actual, Hlo_Tensor:$expected,
                       OptionalAttr<UI64Attr>:$max_ulp_difference);
  let assemblyFormat = [{
    $actual `,` $expected (`,` `max_ulp_difference` `=` $max_ulp_difference^)?
    attr-dict `:` type($actual) `,` type($expected)
  }];
}
