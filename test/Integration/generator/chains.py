"""Chains of steps, and the steps that hold chains: loops and conditionals."""

from . import elementwise, idioms, movement, slices, windows
from .builder import Repertoire, names, types
from .reducers import Scalars


def extend(b, x, lengths):
    """Applies n steps to `x` with the chance `lengths[n]`."""
    for _ in b.tape.repeat(lengths):
        b.visible.append(x)
        # The shrinker can clear this, and so cut off all that came before.
        is_kept = b.tape.chance(1)
        with b.tape.group():
            steps = b.repertoire.steps | ({} if b.depth > 1 else b.repertoire.nesting_steps)
            weights = {step: weight * b.theme.get(step, 1) for step, weight in steps.items()}
            x = b.tape.pick(weights)(b, x)
        b.unread = None
        if not is_kept:
            x = b.unread = b.tensor(x.shape, x.element)
    return x


def fit(b, dest, x):
    """Something of the type of `dest` that depends on `x`."""
    with b.tape.group():
        if x.shape == dest.shape and not b.tape.chance(0.3):
            return b.convert(x, dest.element)
        return b.repertoire.write_into(b, dest, x)


def iterate(b, carried):
    """The values for the next trip, which may have changed places."""
    b.visible += carried
    first = fit(b, carried[0], extend(b, b.tape.pick(carried), [1, 8, 3]))
    return b.tape.pick([[first, *carried[1:]], [*carried[1:], first], [first, *carried[:-1]]])


def write_for(b, results, inits, limit, body):
    arguments = [b.like(init) for init in inits]
    bindings = names(f"{a} = {v}" for a, v in zip(arguments[1:], inits[1:], strict=True))
    region = b.region(arguments, "scf.yield", lambda *values: body(*values)[1:], label=False)
    text = f"scf.for {arguments[0]} = {inits[0]} to {limit} step {b.number(1, 'i32', shape=None)}"
    b.emit(results[1:], f"{text} iter_args({bindings})\n    -> ({types(inits[1:])}) : i32 {region}")


def write_stablehlo_while(b, results, inits, limit, body):
    regions = [
        b.region([b.like(init) for init in inits], "stablehlo.return", build)
        for build in (lambda counter, *_: [Scalars(b).compare("lt", counter, limit)], body)
    ]
    b.generic("while", results, inits, regions)


def write_while(b, results, inits, limit, body):
    """The work is in the region that tests, or in the other."""
    first, second = body, lambda *values: values
    if not b.tape.chance(0.4):
        first, second = second, first
    goes_on = b.new("i1", None)

    def test(*arguments):
        values = first(*arguments)
        b.emit(goes_on, f"arith.cmpi slt, {values[0]}, {limit} : i32")
        return values

    regions = [
        b.region([b.like(init) for init in inits], terminator, build)
        for terminator, build in ((f"scf.condition({goes_on})", test), ("scf.yield", second))
    ]
    b.generic("scf.while", results, inits, regions)


def loop(b, x):
    b.unread, trips = None, b.tape.pick({1: 2, 2: 4, 3: 4, 5: 1, 0: 0.5})
    write = b.tape.pick([write_for, write_stablehlo_while, write_while])
    shape = () if write is write_stablehlo_while else None
    zero, one = (b.number(n, "i32", shape=shape) for n in (0, 1))
    limit = b.number(trips, "i32", b.tape.chance(0.6), shape)
    inits = [zero, x, b.companion(x)] if b.tape.chance(0.4) else [zero, x]

    def body(counter, *carried):
        with b.nested(trips, counter if shape == () else b.box(counter)):
            return [Scalars(b).apply("add", counter, one), *iterate(b, list(carried))]

    results = [b.like(init) for init in inits]
    write(b, results, inits, limit, body)
    return windows.pick_result(b, results[1:])


def revise(b, x):
    """Takes a block, works on it, and puts it at the same place or another."""
    block = slices.slice_(b, x)
    with b.nested():
        return slices.put_block(b, x, fit(b, block, extend(b, block, [0, 4, 1])))


def choose_whole(b, x):
    """A select between two tensors, either of which may then be updated in place."""
    other, condition = b.companion(x), b.extract(b.tensor((), "i1"))
    return b.generic("arith.select", b.moved(x.shape, x, other), [condition, x, other])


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


STEPS = slices.STEPS | elementwise.STEPS | windows.STEPS | movement.STEPS | {choose_whole: 1}
STEPS |= idioms.STEPS | idioms.UPDATES
REPERTOIRE = Repertoire(STEPS, {loop: 8, conditional: 2.5, revise: 2}, slices.write_into)

# Some rewrites need several ops of one family together, which an even mix seldom gives.
THEMES = {
    "mixed": {},
    "windows": dict.fromkeys(windows.STEPS, 6),
    "elements": dict.fromkeys(elementwise.STEPS, 8),
    "blocks": dict.fromkeys([*slices.STEPS, revise], 6) | dict.fromkeys(movement.STEPS, 3),
    "idioms": dict.fromkeys(idioms.STEPS, 25),
    "loops of updates": {loop: 12} | dict.fromkeys(idioms.UPDATES, 120),
    "loops of maps": {loop: 8, revise: 12, elementwise.stablehlo_op: 6, windows.window: 0.1},
}
