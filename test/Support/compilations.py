"""Lets a test see what the Python package compiles."""

import pane


def record(monkeypatch):
    """The fixed types of each compilation that is tried from now on, or None for any extent."""
    seen, compile_ = [], pane._core.Program.compile

    def count(program, types, *rest):
        seen.append(types)
        return compile_(program, types, *rest)

    monkeypatch.setattr(pane._core.Program, "compile", count)
    return seen
