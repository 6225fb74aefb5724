#pragma once

#include <string>
#include <vector>

#include "model/trace/trace.h"

namespace overlab::inject {

enum class Output { shared, to_stderr };

/// Runs a program, unmodified, and records the CUDA work of it and of its children. It shares our
/// input and output. Throws InputError when there is no such program. When the machine keeps the
/// program from being recorded, the trace's `problem` says why.
Trace trace_program(const std::vector<std::string>& command, Output output);

}  // namespace overlab::inject
