"""The cases that every target must pass. Each adds scenarios to one program."""

from . import arithmetic, converts, slices, windows

CASES = {
    f"{module.__name__.split('.')[-1]}.{name}": build
    for module in (slices, converts, windows, arithmetic)
    for name, build in module.CASES.items()
}
