# REQUIRES: pytest, jax
# RUN: %pytest %s
"""Whatever this version of JAX writes for ordinary functions, for a CPU or a GPU, is understood."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax, nn
from jax.scipy import special, stats

import pane

X = np.random.default_rng(0).uniform(0.1, 0.9, (4, 6)).astype(np.float32)


def unary(module, names):
    return {name: getattr(module, name) for name in names.split()}


def binary(module, names):
    return {name: lambda x, f=f: f(x, x[::-1] + 1) for name, f in unary(module, names).items()}


def on_integers(names):
    def call(f, x):
        whole = (x * 40).astype(jnp.int32)
        return f(whole, whole[::-1] % 7 + 1)

    return {name: lambda x, f=f: call(f, x) for name, f in unary(jnp, names).items()}


def pool(x, init=-jnp.inf, reducer=lax.max):
    return lax.reduce_window(x, init, reducer, (2, 3), (1, 2), "SAME")


FAMILIES = {
    "math": unary(
        jnp,
        "abs sign floor ceil rint trunc sqrt cbrt square reciprocal exp exp2 expm1 log log2 log10 "
        "log1p sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arctanh sinc deg2rad i0 "
        "isnan isinf isfinite signbit nan_to_num frexp modf spacing angle",
    ),
    "pairs": binary(
        jnp,
        "power arctan2 hypot logaddexp logaddexp2 fmod remainder floor_divide copysign fmax fmin "
        "nextafter heaviside isclose",
    )
    | on_integers("gcd bitwise_xor left_shift right_shift divmod ldexp"),
    "special": unary(special, "erf erfc erfinv gammaln digamma gamma expit logit ndtr ndtri entr")
    | unary(special, "log_ndtr i0e i1e logsumexp")
    | binary(special, "xlogy xlog1py betaln rel_entr")
    | unary(stats.norm, "pdf cdf"),
    "activations": unary(
        nn,
        "relu relu6 leaky_relu elu selu celu gelu silu mish sigmoid log_sigmoid softplus soft_sign "
        "hard_tanh hard_swish squareplus softmax log_softmax standardize glu",
    )
    | {"exact gelu": lambda x: nn.gelu(x, approximate=False)},
    "reductions": unary(
        jnp,
        "sum prod mean var std max min ptp argmax argmin any all count_nonzero nansum nanmean "
        "nanmax nanvar nanargmax average trace",
    ),
    "scans": unary(jnp, "cumsum cumprod nancumsum diff gradient unwrap trapezoid")
    | unary(lax, "cummax cummin cumlogsumexp")
    | {
        "reversed": lambda x: lax.cumsum(x, 1, reverse=True),
        "associative_scan": lambda x: lax.associative_scan(jnp.add, x, axis=1),
        "scan": lambda x: lax.scan(lambda sum_, row: (sum_ / 2 + row,) * 2, x[0], x),
        "map": lambda x: lax.map(jnp.flip, x),
    },
    "movement": unary(jnp, "flip transpose ravel rot90 tril triu diagonal")
    | {
        "roll": lambda x: jnp.roll(x, 2, 1),
        "tile": lambda x: jnp.tile(x, (2, 1)),
        "repeat": lambda x: jnp.repeat(x, 2, 1),
        "stack": lambda x: jnp.stack(jnp.split(x, 2)),
        "reflect": lambda x: jnp.pad(x, 2, "reflect"),
        "take": lambda x: jnp.take_along_axis(x, x.argmax(1, keepdims=True), 1),
        "scatter": lambda x: x.at[x.argmin(0)].add(1.0),
        "one_hot": lambda x: nn.one_hot(x.argmax(1), 6),
        "update": lambda x: lax.dynamic_update_slice(x, x[:2, :2], (x.argmax() % 3, 1)),
        "switch": lambda x: lax.switch(x.argmax() % 2, [jnp.sin, jnp.cos], x),
        "empty": lambda x: jnp.empty_like(x).at[:].set(x),
    },
    "gradients": {
        "max pool": jax.grad(lambda x: (pool(x) ** 2).sum()),
        "sum pool": jax.grad(lambda x: (pool(x, 0.0, lax.add) ** 2).sum()),
        "cumsum": jax.grad(lambda x: (x.cumsum(1) ** 2).sum()),
        "gelu": jax.grad(lambda x: nn.gelu(x, approximate=False).sum()),
        "gammaln": jax.grad(lambda x: special.gammaln(x).sum()),
    },
    "casts": {
        name: lambda x, name=name: (x * 7).astype(name).astype(jnp.float32)
        for name in "bfloat16 float16 float8_e4m3fn float8_e5m2 float8_e4m3fnuz float8_e5m2fnuz "
        "float8_e4m3b11fnuz float8_e4m3 float8_e3m4 float8_e8m0fnu float4_e2m1fn int4 uint4".split()
    },
}


@pytest.mark.parametrize("family", FAMILIES)
def test_family(family):
    def run_all(x):
        return {name: function(x) for name, function in FAMILIES[family].items()}

    traced = jax.jit(run_all).trace(X)
    wanted = jax.tree.leaves_with_path(traced.lower().compile()(X))
    texts = {
        platform: traced.lower(lowering_platforms=(platform,)).as_text()
        for platform in ("cpu", "cuda", "rocm")
    }
    results = {
        platform: pane.compile(text, target="interpreter")(X) for platform, text in texts.items()
    }
    results["hlo"] = pane.compile(traced.lower().as_text("hlo"), target="interpreter")(X)
    results["jit"] = jax.tree.leaves(pane.jit(run_all)(X))
    for way, arrays in results.items():
        for got, (name, right) in zip(arrays, wanted, strict=True):
            np.testing.assert_allclose(got, right, 1e-4, 1e-5, err_msg=f"{name} by {way}")
