// The usual update in place, at the least cost for each call.

#ifndef PANE_PYTHON_SRC_APPEND_H
#define PANE_PYTHON_SRC_APPEND_H

#include "Driver/Executable.h"

#include <nanobind/nanobind.h>

namespace mlir::pane::python {

/// `executable` is for the CPU, and takes a donated array, an update and an i64
/// for each start. This runs it in place, given two dense buffers of its
/// element type that do not overlap, and a tuple or list of Python's integers.
/// Anything else gives false, and is left to the general path and its
/// diagnostics.
bool tryUpdate(const Executable &executable, nanobind::handle array,
               nanobind::handle update, nanobind::handle starts);

} // namespace mlir::pane::python

#endif // PANE_PYTHON_SRC_APPEND_H
