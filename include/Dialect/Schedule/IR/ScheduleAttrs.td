// The sched dialect, and the attributes that record its decisions.

#ifndef PANE_DIALECT_SCHEDULE_IR_SCHEDULEATTRS_TD
#define PANE_DIALECT_SCHEDULE_IR_SCHEDULEATTRS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"

def Schedule_Dialect : Dialect {
  let name = "sched";
  let cppNamespace = "::mlir::pane::sched";
  let summary = "Windows with a plan, for a described target";
  let description = [{
    In the [scheduled form](architecture.md#the-scheduled-form), each decision
    about a window is written down. Edit one, and the compiler obeys it or says
    why it cannot. Leave one out, and the cost model makes it.

    The module's attribute `sched.target` holds a `#sched.target`. From the gpu
    dialect on, only the name of its chip is left, as `sched.chip`.
  }];
  let useDefaultAttributePrinterParser = 1;
  let hasOperationAttrVerify = 1;
}

class Schedule_Attr<string name, string keyword> : AttrDef<Schedule_Dialect, name> {
  let mnemonic = keyword;
  let genVerifyDecl = 1;
}

def Schedule_Method : I32Enum<"Method", "a way to compute a window", [
    I32EnumCase<"Direct", 0, "direct">,
    I32EnumCase<"Doubling", 1, "doubling">,
    I32EnumCase<"VanHerk", 2, "van_herk">,
    I32EnumCase<"Tree", 3, "tree">,
    I32EnumCase<"Scan", 4, "scan">]> {
  let cppNamespace = "::mlir::pane::sched";
}

def Schedule_StepAttr : Schedule_Attr<"Step", "step"> {
  let summary = "A method, and the axes that it reduces";
  let description = [{
    | Method | What it does |
    |---|---|
    | `direct` | combines each window's elements, unrolled; only this one takes several axes |
    | `doubling` | builds a sparse table: each of its `levels` holds the folds of that many elements, made from the level before |
    | `van_herk` | joins a suffix of one block to a prefix of the next |
    | `tree` | folds windows that hardly overlap, with the lanes inside a window |
    | `scan` | extends the window before, or the one after |

    The last level is the window's size. The one named by `van_herk` is made by
    that method instead, from whole pieces of the level before it.

    ```text
    <doubling [1] levels [8, 232, 235] van_herk 232>
    ```
  }];
  let parameters = (ins EnumParameter<Schedule_Method>:$method,
                        ArrayRefParameter<"int64_t">:$axes,
                        OptionalArrayRefParameter<"int64_t">:$levels,
                        OptionalParameter<"int64_t">:$van_herk_level);
  let assemblyFormat = [{
    `<` $method ` ` `[` $axes `]` (`levels` ` ` `[` $levels^ `]`)?
    (`van_herk` $van_herk_level^)? `>`
  }];
  let extraClassDeclaration = [{
    /// Whether its kernel works on tiles, and not along whole lines.
    bool isTiled() const {
      return getMethod() != Method::Tree && getMethod() != Method::Scan;
    }
  }];
}

def Schedule_ScheduleAttr : Schedule_Attr<"Schedule", "schedule"> {
  let summary = "How one kernel computes a window";
  let description = [{
    The steps run in order, and each reads the results of the one before. Unless
    the reducer is commutative, later axes must come first. A `tree` or a `scan`
    stands alone.

    | Field | Meaning |
    |---|---|
    | `tile` | the results in one task or block. Without it, the cost model chooses it and the two flags |
    | `staged` | a tile first copies its input and halo to scratch. A first step that is `doubling` always does |
    | `by_rows` | the other steps take one row at a time of the outermost axis that is reduced, so their tables stay small |
    | `chunk` | the elements that one task of a `scan` takes; a line of several chunks is read twice. With a `?`, a call splits its lines only if they are few and long |

    ```text
    <[<van_herk [0]>, <doubling [1] levels [4, 15]>] tile [28, 512], by_rows = true>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"StepAttr">:$steps,
                        OptionalArrayRefParameter<"int64_t">:$tile,
                        OptionalParameter<"bool">:$staged,
                        OptionalParameter<"bool">:$by_rows,
                        OptionalParameter<"int64_t">:$chunk);
  let builders = [
    AttrBuilderWithInferredContext<(ins "ArrayRef<StepAttr>":$steps), [{
      return $_get(steps.front().getContext(), steps, ArrayRef<int64_t>(), false,
                   false, 0);
    }]>
  ];
  let assemblyFormat = [{
    `<` `[` $steps `]` (`tile` ` ` `[` $tile^ `]`)?
    (`,` struct($staged, $by_rows, $chunk)^)? `>`
  }];
}

def Schedule_TargetAttr : Schedule_Attr<"Target", "target"> {
  let summary = "What the passes know of the processor";
  let description = [{
    | Field | A CPU's | A GPU's |
    |---|---|---|
    | `chip` | its name, as for `--chip`; empty for any | the same |
    | `vector_bytes` | a register | a thread's widest load |
    | `warp_size` | 1 | the threads that run in step, and can branch apart |
    | `tile_threads` | 1 | the threads of a block |
    | `workers` | the tiles that keep it busy | the same |
    | `line_bytes` | a cache line | a sector |
    | `cache_bytes` | the first-level cache that a tile may count on | 0 |
    | `scratch_bytes` | the second-level cache that it may count on | shared memory |
    | `max_scratch_bytes` | the most that a thread takes | shared memory |
    | `native` | the narrow floats that it converts by an instruction | the same |
    | `arch` | `x86_64` or `aarch64`; it may be left out | none |
  }];
  let parameters = (ins StringRefParameter<>:$chip, "int64_t":$vector_bytes,
                        "int64_t":$warp_size, "int64_t":$tile_threads,
                        "int64_t":$workers, "int64_t":$line_bytes,
                        "int64_t":$cache_bytes, "int64_t":$scratch_bytes,
                        "int64_t":$max_scratch_bytes, "ArrayAttr":$native,
                        StringRefParameter<"", [{""}]>:$arch);
  let assemblyFormat = "`<` struct(params) `>`";
  let extraClassDeclaration = [{
    static TargetAttr getCpu(MLIRContext *context, StringRef chip = "",
                             int64_t vectorBytes = 32, TypeRange native = {},
                             StringRef arch = "");
    static TargetAttr getGpu(MLIRContext *context, StringRef chip = "",
                             int64_t warpSize = 32, TypeRange native = {});

    /// The vector registers that a core carries down a strip of columns: half
    /// of the fewest that a chip has.
    static constexpr int64_t walkRegisters = 8;

    /// Whether one thread runs a tile, so that a step may be sequential.
    bool hasSerialTiles() const { return getTileThreads() == 1; }
    /// Whether lanes can take different branches at little cost.
    bool lanesCanDiverge() const { return getWarpSize() > 1; }
    /// Whether scratch, and what was just loaded, lie in a cache.
    bool hasCache() const { return getCacheBytes() > 0; }
    /// Whether one instruction gives IEEE's minimum or maximum of vectors.
    bool hasFloatExtrema() const { return getArch() == "aarch64"; }
    bool hasAvx512() const {
      return getArch() != "aarch64" && getVectorBytes() == 64;
    }
    /// Whether elements that are read `reuse` times each are better copied to
    /// scratch first.
    bool paysToStage(double reuse) const;
  }];
}

#endif // PANE_DIALECT_SCHEDULE_IR_SCHEDULEATTRS_TD
