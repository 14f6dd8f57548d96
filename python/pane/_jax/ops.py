"""JAX's primitives by name, in the classes that matter to Pane."""

WINDOWS = frozenset(
    """reduce_window reduce_window_max reduce_window_min reduce_window_sum
    select_and_gather_add select_and_scatter select_and_scatter_add""".split()
)
SCANS = frozenset("cumlogsumexp cummax cummin cumprod cumsum".split())
REDUCTIONS = frozenset(
    """argmax argmin reduce reduce_and reduce_max reduce_min reduce_or reduce_prod reduce_sum
    reduce_xor""".split()
)

#: An instruction or a few, so that computing one twice costs less than storing it.
CHEAP_ELEMENTWISE = frozenset(
    """abs add add_any and ceil clamp convert_element_type copy div eq floor ge gt integer_pow
    is_finite le lt max min mul ne neg not or pvary round select_n shift_left
    shift_right_arithmetic shift_right_logical sign sqrt square stop_gradient sub xor""".split()
)
ELEMENTWISE = CHEAP_ELEMENTWISE | frozenset(
    """acos acosh asin asinh atan atan2 atanh bessel_i0e bessel_i1e bitcast_convert_type cbrt clz
    complex conj cos cosh digamma eq_to erf erf_inv erfc exp exp2 expm1 imag le_to lgamma log log1p
    log2 logistic lt_to name nextafter one_minus_square population_count pow real reduce_precision
    rem rsqrt sin sinh tan tanh""".split()
)

#: They change only where a value is, or what its type says about that.
PLACEMENTS = frozenset("pvary reshard sharding_constraint".split())

CUSTOM_DERIVATIVES = frozenset("custom_jvp_call custom_vjp_call".split())
#: These run their one jaxpr once, on their operands.
CALLS = CUSTOM_DERIVATIVES | frozenset(
    "call checkpoint closed_call core_call eval_jaxpr jit remat2".split()
)
CONTROL_FLOW = frozenset("cond scan while".split())
#: Their jaxprs compute on whole arrays, unlike a reducer's or a Pallas kernel's.
NESTING = CALLS | CONTROL_FLOW | {"shard_map"}
