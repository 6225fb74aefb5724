#include "sim/runtime/device/device.h"

namespace overlab::test {

record::Work describe_mix(void** arguments) {
  const Mix& mix = *static_cast<const Mix*>(arguments[0]);
  const std::uint64_t bytes = mix.n * sizeof(unsigned);
  return {.name = "mix",
          .accesses = {{.address = record::address_of(mix.in), .size = bytes},
                       {.address = record::address_of(mix.out),
                        .size = bytes,
                        .kind = AccessKind::write}},
          .amount = static_cast<std::uint64_t>(mix.n),
          .nominal = mix.wait_ns,
          .provenance = Provenance::declared,
          .narrow = mix.n == 0};
}

}  // namespace overlab::test
