"""Edits a recording into the simplest one that still fails."""


def weigh(entry):
    """Less is simpler: fewer choices that are not 0, then fewer entries, then lower numbers."""
    if isinstance(entry, int):
        return (int(entry > 0), 1, entry)
    return tuple(map(sum, zip((0, 1, 0), *map(weigh, entry), strict=True)))


def find_paths(entry):
    """Outer entries first, and later ones before earlier ones."""
    paths = [((), entry)]
    for path, group in paths:
        if isinstance(group, list):
            paths += [((*path, i), group[i]) for i in reversed(range(len(group)))]
    return [path for path, _ in paths[1:]]


def look_up(entry, path):
    for index in path:
        if isinstance(entry, int) or index >= len(entry):
            return None
        entry = entry[index]
    return entry


def splice(group, path, entries):
    index, *rest = path
    middle = [splice(group[index], rest, entries)] if rest else entries
    return group[:index] + middle + group[index + 1 :]


def find_replacements(entry):
    if isinstance(entry, list):
        return [[], [[]]]
    lower = {0, 1, 2, entry // 8, entry // 2, entry * 3 // 4, entry - 64, entry - 8, entry - 1}
    return [[number] for number in sorted(lower) if 0 <= number < entry]


def shrink(recording, replay):
    """`replay` gives what an edited recording records in turn, or None if that does not fail."""

    def improve(path):
        nonlocal recording
        for entries in find_replacements(look_up(recording, path) or 0):
            found = replay(splice(recording, path, entries))
            if found is not None and weigh(found) < weigh(recording):
                recording = found
                return True
        return False

    before = None
    while recording != before:
        before = recording
        for path in find_paths(recording):
            while improve(path):
                pass
    return recording
