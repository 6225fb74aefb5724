#include "sim/runtime/thrust_fill.h"

#include <algorithm>

#include "base/text.h"
#include "capture/record/work.h"

namespace overlab::sim {
namespace {

/// Thrust's __uninitialized_fill::functor, over a pointer to float.
struct Functor {
  float* first;
  float value;
};

}  // namespace

std::shared_ptr<const Kernel> thrust_fill(std::string_view name) {
  const std::string_view parameters = name.substr(std::min(name.rfind('('), name.size()));
  if (!contains(parameters, "cuda_cub::__uninitialized_fill::functor<thrust::") ||
      !(contains(parameters, "::device_ptr<float>, float>") ||
        (contains(parameters, "::pointer<float, ") && contains(parameters, ">, float>"))) ||
      contains(parameters, "iterator")) {
    return nullptr;
  }
  // CUB's kernel takes the count first, and that of older toolkits last.
  const bool count_first =
      parameters.starts_with("(unsigned long, ") || parameters.starts_with("(long, ");
  if (!count_first && !parameters.ends_with(" long)")) return nullptr;
  const auto range = [count_first](void** arguments) {
    return std::pair(*static_cast<const Functor*>(arguments[count_first ? 1 : 0]),
                     *static_cast<const std::uint64_t*>(arguments[count_first ? 0 : 1]));
  };

  Kernel kernel{.argument_sizes = {sizeof(Functor), sizeof(std::uint64_t)}};
  if (count_first) std::ranges::reverse(kernel.argument_sizes);
  kernel.describe = [range](void** arguments, dim3, dim3) {
    const auto [functor, count] = range(arguments);
    return Operation{.accesses = {{.address = record::address_of(functor.first),
                                   .size = count * sizeof(float),
                                   .kind = AccessKind::write}}};
  };
  kernel.body = [range](void** arguments, dim3, dim3) {
    const auto [functor, count] = range(arguments);
    std::fill_n(functor.first, count, functor.value);
  };
  return std::make_shared<const Kernel>(std::move(kernel));
}

}  // namespace overlab::sim
