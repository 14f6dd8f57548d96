"""Chains of steps, and the steps that hold chains: loops and conditionals."""

from . import elementwise, movement, slices, windows
from .builder import declare, names, types
from .reducers import Scalars


def extend(b, x, lengths):
    """Applies n steps to `x` with the chance `lengths[n]`."""
    for _ in b.tape.repeat(lengths):
        b.visible.append(x)
        # The shrinker can clear this, and so cut off all that came before.
        is_kept = b.tape.chance(1)
        with b.tape.group():
            step = b.tape.pick(STEPS if b.depth > 1 else STEPS | NESTING_STEPS)
            x = step(b, x)
        b.unread = None
        if not is_kept:
            x = b.unread = b.tensor(x.shape, x.element)
    return x


def fit(b, dest, x):
    """Something of the type of `dest` that depends on `x`."""
    with b.tape.group():
        if x.shape == dest.shape and not b.tape.chance(0.3):
            return b.convert(x, dest.element)
        return slices.write_into(b, dest, x)


def iterate(b, carried):
    """The values for the next trip, which may have changed places."""
    b.visible += carried
    first = fit(b, carried[0], extend(b, b.tape.pick(carried), [1, 8, 3]))
    return b.tape.pick([[first, *carried[1:]], [*carried[1:], first], [first, *carried[:-1]]])


def loop(b, x):
    b.unread, trips = None, b.tape.pick({1: 2, 2: 4, 3: 4, 5: 1, 0: 0.5})
    form = b.tape.pick(["scf.for", "stablehlo.while", "scf.while"])
    inits = [x, b.companion(x)] if b.tape.chance(0.4) else [x]
    shape = () if form == "stablehlo.while" else None
    zero, one = (b.number(n, "i32", shape=shape) for n in (0, 1))
    limit = b.number(trips, "i32", b.tape.chance(0.6), shape)
    scalars = Scalars(b)

    def body(counter, *carried):
        with b.nested(trips, counter if shape == () else b.box(counter)):
            following = iterate(b, list(carried))
        return following if form == "scf.for" else [scalars.apply("add", counter, one), *following]

    arguments, tested, results = ([b.like(v) for v in [zero, *inits]] for _ in range(3))
    if form == "scf.for":
        bindings = names(f"{a} = {v}" for a, v in zip(arguments[1:], inits, strict=True))
        text = f"scf.for {arguments[0]} = {zero} to {limit} step {one} iter_args({bindings})\n"
        text += f"    -> ({types(inits)}) : i32 {b.region(arguments, 'scf.yield', body, False)}"
        b.emit(results[1:], text)
    elif form == "stablehlo.while":
        test = b.region(tested, "stablehlo.return", lambda i, *_: [scalars.compare("lt", i, limit)])
        b.generic(
            form, results, [zero, *inits], [test, b.region(arguments, "stablehlo.return", body)]
        )
    else:
        goes_on = b.new("i1", None)
        test = f"{{\n^bb0({declare(tested)}):"
        test += f"\n  {goes_on} = arith.cmpi slt, {tested[0]}, {limit} : i32"
        test += f"\n  scf.condition({goes_on}) {names(tested)} : {types(tested)}\n}}"
        b.generic(form, results, [zero, *inits], [test, b.region(arguments, "scf.yield", body)])
    return windows.pick_result(b, results[1:])


def conditional(b, x):
    b.unread, form = None, b.tape.pick(["scf.if", "stablehlo.if", "stablehlo.case"])
    count = b.tape.between(1, 3) if form == "stablehlo.case" else 2
    if b.counters and b.tape.chance(0.6):
        selector = b.tape.pick(b.counters)
    else:
        selector = b.number(b.tape.pick([1, 0, 0, 2, -1]), "i32", b.tape.chance(0.15))
    if form != "stablehlo.case":
        selector = b.convert(selector, "i1")
    if form == "scf.if":
        selector = b.extract(selector)
    terminator = "scf.yield" if form == "scf.if" else "stablehlo.return"
    with b.nested():
        regions = [
            b.region([], terminator, lambda: [fit(b, x, extend(b, x, [3, 6, 1]))])
            for _ in b.tape.each(range(count))
        ]
    return b.generic(form, b.like(x), [selector], regions)


STEPS = slices.STEPS | elementwise.STEPS | windows.STEPS | movement.STEPS
NESTING_STEPS = {loop: 7, conditional: 2.5}
