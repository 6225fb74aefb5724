#include "app/cli/check_settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace overlab::cli {

void CheckSettings::bind(Arguments& arguments) {
  arguments.option("--backend", backend_, "Where to run; auto takes the GPU if there is one")
      .one_of({"auto", "gpu", "sim"});
  arguments
      .option("--timeout SECONDS", timeout_,
              fmt::format("How long a solution may run (default {:g})", timeout_))
      .positive();
  arguments.option("--seed N", seed_, "Use the inputs of an earlier result");
  arguments.flag("--sandbox", sandbox_, "Compile and run in the sandbox, as grade does");
  arguments.option("--sim-copy-engines", copy_engines_, "The simulated device's copy engines")
      .one_of({"0", "1", "2"});
  arguments.option("--sim-bus SPEED", bus_, "The simulated device's bus, in GB/s").positive();
}

check::Options CheckSettings::options() const {
  constexpr double day = 86'400;
  check::Options options{
      .backend = check::parse_backend(backend_),
      .timeout = std::chrono::milliseconds(std::llround(std::clamp(timeout_, 0.001, day) * 1000)),
      .simulated = {.copy_engines = std::stoi(copy_engines_),
                    .bytes_per_ns = std::max(bus_, 0.01)}};
  if (sandbox_) options.isolation.emplace();
  if (!seed_.empty()) {
    options.seed = to_number<std::uint64_t>(seed_);
    if (!options.seed) throw InputError("--seed takes a whole number, not '{}'", seed_);
  }
  return options;
}

}  // namespace overlab::cli
