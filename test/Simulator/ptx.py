# REQUIRES: numpy, pytest
# RUN: env LD_LIBRARY_PATH=%sim %pytest %s
"""The corners of PTX's instructions, with the results that NVIDIA's manual gives them."""

import re

import numpy as np
import pytest
import simulated_cuda as cuda

ONE, TWO, THREE, MINUS_ONE = "0f3F800000", "0f40000000", "0f40400000", "0fBF800000"
TINY, SUBNORMAL, NAN, INFINITY = "0f30000000", "0f00000001", "0fFFC00001", "0f7F800000"
CANONICAL_NAN = 0x7FFFFFFF

# Each leaves its result in %h0, %r0 or %d0.
CASES = {
    "shl.b32 %r0, 1, 32;": 0,
    "shr.u32 %r0, -1, 40;": 0,
    "shr.s32 %r0, -8, 40;": 0xFFFFFFFF,
    "shf.l.wrap.b32 %r0, 0x80000000, 1, 33;": 3,
    "shf.r.clamp.b32 %r0, 5, 7, 33;": 7,
    "mul.hi.s32 %r0, -2, 3;": 0xFFFFFFFF,
    "mul.hi.u64 %d0, -1, 5;": 4,
    "mad.wide.s32 %d0, -2, 3, 1;": 2**64 - 5,
    "div.s32 %r0, 0x80000000, -1;": 0x80000000,
    "rem.s32 %r0, -7, 2;": 0xFFFFFFFF,
    "add.cc.u32 %r1, -1, 1; addc.u32 %r0, 5, 0;": 6,
    "sub.cc.u32 %r1, 0, 1; subc.u32 %r0, 5, 0;": 4,
    "mad.lo.cc.u32 %r1, -1, 1, 1; madc.hi.u32 %r0, -1, 4, 0;": 4,
    "bfe.s32 %r0, 0x80, 4, 4;": 0xFFFFFFF8,
    "bfe.s32 %r0, 0x80000000, 40, 4;": 0xFFFFFFFF,
    "bfe.u32 %r0, -1, 28, 8;": 0xF,
    "bfi.b32 %r0, 0xAB, 0x11111111, 28, 8;": 0xB1111111,
    "prmt.b32 %r0, 0x33221180, 0x77665544, 0x8740U;": 0xFF774480,
    "mov.u32 %r1, %thread; add.s32 %r1, %r1, 0x8740; prmt.b32 %r0, 0x80, -2, %r1;": 0xFFFFFE80,
    "clz.b64 %r0, 0;": 64,
    "brev.b32 %r0, 6;": 0x60000000,
    "max.s16x2 %r0, 0x8000FFFF, 0x00018000;": 0x0001FFFF,
    "min.relu.s32 %r0, -4, 3;": 0,
    "setp.hi.u32 %p1|%p2, -1, 1; setp.lt.and.s32 %p0, -1, 1, !%p2; selp.b32 %r0, 8, 9, %p0;": 8,
    "mov.b32 %r1, 0x180; cvt.s32.s8 %r0, %r1;": 0xFFFFFF80,
    "st.global.b8 [%out], 0x80; ld.global.s8 %r0, [%out];": 0xFFFFFF80,
    "st.global.b8 [%out], 0x80; ld.global.b8 %r0, [%out];": 0x80,
    "mov.b32 {%h1, _}, 0x11112222; mov.b32 %r0, {0x3333, %h1};": 0x22223333,
    f"add.rp.f32 %r0, {ONE}, {TINY};": 0x3F800001,
    f"fma.rm.f32 %r0, {MINUS_ONE}, {TINY}, {ONE};": 0x3F7FFFFF,
    f"div.rz.f32 %r0, {ONE}, {THREE};": 0x3EAAAAAA,
    f"add.rn.f32 %r0, {SUBNORMAL}, {SUBNORMAL};": 2,
    f"add.rn.ftz.f32 %r0, {SUBNORMAL}, {SUBNORMAL};": 0,
    f"add.rn.f32 %r0, {NAN}, {ONE};": CANONICAL_NAN,
    f"max.f32 %r0, {NAN}, {ONE};": 0x3F800000,
    f"max.NaN.f32 %r0, {ONE}, {NAN};": CANONICAL_NAN,
    "min.f32 %r0, 0f00000000, 0f80000000;": 0x80000000,
    f"copysign.f32 %r0, {MINUS_ONE}, {TWO};": 0xC0000000,
    f"div.approx.f32 %r0, {TWO}, 0f7F000000;": 0,
    "rcp.approx.ftz.f64 %d0, 0d4008000000000001;": 0x3FD5555500000000,
    f"ex2.approx.ftz.f32 %r0, {THREE};": 0x41000000,
    f"setp.neu.f32 %p0, {NAN}, {ONE}; setp.ne.or.f32 %p0, {NAN}, {ONE}, !%p0; "
    "selp.b32 %r0, 1, 0, %p0;": 0,
    # The product is a tie, which only the tiny addend breaks.
    "fma.rn.bf16 %h0, 0x3F88, 0x3F88, 0x0001;": 0x3F91,
    "add.rn.f16x2 %r0, 0x3C007BFF, 0x3C007BFF;": 0x40007C00,
    f"cvt.rzi.s32.f32 %r0, {INFINITY};": 0x7FFFFFFF,
    f"cvt.rzi.u32.f32 %r0, {MINUS_ONE};": 0,
    f"cvt.rzi.s32.f32 %r0, {NAN};": 0,
    f"cvt.rzi.u64.f32 %d0, {NAN};": 1 << 63,
    "cvt.rzi.s32.f64 %r0, 0d7FF8000000000000;": 1 << 31,
    "cvt.rni.f32.f32 %r0, 0f40200000;": 0x40000000,
    f"cvt.sat.f32.f32 %r0, {NAN};": 0,
    "cvt.rz.f32.s32 %r0, 0x7FFFFFFF;": 0x4EFFFFFF,
    # Through an f32 this would be a tie, and round down.
    "cvt.rn.f16.f64 %h0, 0d3FF0020000000001;": 0x3C01,
    f"cvt.rn.bf16x2.f32 %r0, {ONE}, {TWO};": 0x3F804000,
    f"cvt.rn.satfinite.e4m3x2.f32 %h0, {INFINITY}, {NAN};": 0x7E7F,
    "cvt.rn.f16x2.e5m2x2 %r0, 0x7C01;": 0x7C000100,
}


@pytest.fixture(autouse=True)
def device():
    with cuda.on_device(0):
        yield


@pytest.mark.parametrize("code", CASES)
def test_instruction(code):
    register = re.findall(r"%[hrd]0", code)[-1]
    bits = {"h": 16, "r": 32, "d": 64}[register[1]]
    out = cuda.upload(np.zeros(1, np.uint64))
    cuda.launch(cuda.load_kernel(f"{code} st.global.b{bits} [%out], {register};"), out)
    assert hex(cuda.download(out, 1, np.uint64)[0]) == hex(CASES[code])


@pytest.mark.parametrize(
    "shuffle, source",
    [
        ("up.b32 %r0|%p0, %thread, 2, 0", lambda lane: lane - 2 if lane >= 2 else None),
        ("down.b32 %r0|%p0, %thread, 3, 0x181F", lambda lane: lane + 3 if lane % 8 < 5 else None),
        ("bfly.b32 %r0|%p0, %thread, 5, 31", lambda lane: lane ^ 5),
        ("idx.b32 %r0|%p0, %thread, 1, 0x101F", lambda lane: lane // 16 * 16 + 1),
    ],
)
def test_shuffle(shuffle, source):
    kernel = cuda.load_kernel(
        f"""shfl.sync.{shuffle}, -1; selp.b32 %r1, 1, 0, %p0;
        mad.wide.u32 %d0, %thread, 8, %out; st.global.v2.b32 [%d0], {{%r0, %r1}};"""
    )
    out = cuda.get("cuMemAlloc_v2", 256)
    cuda.launch(kernel, out, threads=32)
    wanted = [[lane, 0] if source(lane) is None else [source(lane), 1] for lane in range(32)]
    assert cuda.download(out, (32, 2), np.int32).tolist() == wanted


@pytest.mark.parametrize(
    "code, reason",
    [
        ("atom.global.add.u32 %r0, [%out], 1;", "does not model the instruction 'atom'"),
        ("add.sat.s32 %r0, 1, 2;", r"does not model \.sat here"),
        ("cvt.f32.f64 %r0, %d0;", "does not model this form"),
        ("add.s32 %r0, 1, 2, 3;", "too many operands"),
        ("add.s32 %r0, 1;", "too few operands"),
        ("add.s64 %d0, %r0, 1;", "'%r0' does not have 64 bits"),
        ("mov.u32 %r0, %clock;", "'%clock' is not declared"),
        ("bra nowhere;", "the label nowhere is not defined"),
        ("{", "the text ends early"),
    ],
)
def test_refusal(code, reason):
    with pytest.raises(cuda.DriverError, match=f"INVALID_PTX: line [78] of the PTX .*{reason}"):
        cuda.load_kernel(code)
