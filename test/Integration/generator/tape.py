"""The choices that make a program, recorded so that they can be edited and replayed.

A tape is a nested list of numbers. Every tape gives a valid program, and lower numbers give a
simpler one, so the shrinker need know nothing about ops.
"""

import contextlib
import random


class Tape:
    def __init__(self, source):
        """`source` is a seed or a recording."""
        self.rng = random.Random(source) if isinstance(source, int) else None
        self.recording = []
        self.written, self.unread = self.recording, [] if self.rng else source

    def next_of(self, kind):
        entry = self.unread[len(self.written) : len(self.written) + 1]
        return entry[0] if entry and isinstance(entry[0], kind) else kind()

    def between(self, low, high, sample=None):
        """`sample` takes the generator of random numbers, and replaces the even spread."""
        if self.rng:
            value = sample(self.rng) if sample else self.rng.randint(low, high)
        else:
            value = low + self.next_of(int)
        value = max(min(value, high), low)
        self.written.append(value - low)
        return value

    def pick(self, choices):
        """The simplest comes first. A dictionary gives each choice a weight."""
        items = list(choices)
        weights = list(choices.values()) if isinstance(choices, dict) else None
        indices = range(len(items))
        return items[self.between(0, len(items) - 1, lambda r: r.choices(indices, weights)[0])]

    def chance(self, probability):
        return bool(self.between(0, 1, lambda r: int(r.random() < probability)))

    @contextlib.contextmanager
    def group(self):
        """What is chosen inside cannot shift the choices that follow."""
        outer = self.written, self.unread
        self.unread = self.next_of(list)
        self.written.append([])
        self.written = self.written[-1]
        yield
        self.written, self.unread = outer

    def each(self, items):
        """Gives each item a group."""
        with self.group():
            for item in items:
                with self.group():
                    yield item

    def repeat(self, weights):
        """Goes round n times with the chance `weights[n]`, and in a replay once for each group."""
        if self.rng:
            count = self.rng.choices(range(len(weights)), weights)[0]
        else:
            count = min(len(self.next_of(list)), len(weights) - 1)
        return self.each(range(count))
