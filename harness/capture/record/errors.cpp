#include "capture/record/request.h"

namespace overlab::record {

std::string error_name(int error) {
  constexpr std::pair<const char*, int> names[] = {
#include "error_names.inc"
  };
  for (const auto& [name, number] : names) {
    if (number == error) return name;
  }
  return error == 0 ? "cudaSuccess" : "CUDA error " + std::to_string(error);
}

}  // namespace overlab::record
