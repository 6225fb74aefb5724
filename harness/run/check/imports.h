#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/files.h"
#include "capture/lines/resolver.h"
#include "model/trace/lab_run.h"
#include "run/compile/sources.h"

namespace overlab::check {

/// Why a compiled solution must not be loaded: it lacks one of its three functions, defines main
/// or one of `kernels` (names by symbol), or imports what could tamper with its own judging.
std::vector<Failure> inspect_symbols(const fs::path& object, const compile::Sources& sources,
                                     lines::Resolver& resolver,
                                     const std::map<std::string, std::string>& kernels);

/// The first line of the student's code on which `name` stands as a word; else an empty Site.
Site first_mention(const compile::Sources& sources, std::string_view name);

}  // namespace overlab::check
