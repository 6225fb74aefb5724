#include "run/runner/kernels.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>

#include "run/runner/ending.h"

namespace overlab::runner {
namespace {

thread_local const record::Work* disguise = nullptr;

// A solution can pass a lab's kernel any pointer and any size, and a trace must stay valid.
constexpr std::uint64_t highest_address = (std::uint64_t{1} << 62);
constexpr std::uint64_t largest_size = (std::uint64_t{1} << 48);
constexpr double longest_nominal = 60e9;

}  // namespace

record::Work to_work(std::string name, const lab::Work& work) {
  if (work.range_count > lab::Work::most_ranges) {
    fail(Failure::Kind::machine, fmt::format("the lab's driver declares more than {} ranges for {}",
                                             lab::Work::most_ranges, name));
  }
  record::Work result{.name = std::move(name),
                      .amount = std::min(work.amount, largest_size),
                      .nominal = static_cast<Nanos>(std::clamp(work.nominal, 0.0, longest_nominal)),
                      .provenance = Provenance::declared,
                      .narrow = work.is_narrow};
  for (int index = 0; index < work.range_count; ++index) {
    const lab::Work::Range& range = work.ranges[index];
    result.accesses.push_back(
        {.address = std::min(record::address_of(range.address), highest_address),
         .size = std::min(range.bytes, largest_size),
         .kind = range.write ? AccessKind::write : AccessKind::read});
  }
  return result;
}

Kernels::Disguise::Disguise(const record::Work& work) { disguise = &work; }

Kernels::Disguise::~Disguise() { disguise = nullptr; }

void Kernels::add(const lab::Definition& lab) {
  for (const lab::KernelInfo& kernel : lab.kernels) {
    Dl_info found{};
    ::dladdr(kernel.stub, &found);
    known_.push_back({&kernel, found.dli_sname != nullptr ? found.dli_sname : kernel.name});
  }
}

std::optional<record::Work> Kernels::describe(const record::Launch& launch) const {
  if (disguise != nullptr) return *disguise;
  for (const auto& [info, symbol] : known_) {
    // On a GPU, nvcc 13 launches by a handle and not by the stub.
    if (launch.function != info->stub && launch.symbol != symbol) continue;
    if (launch.arguments == nullptr) break;
    return to_work(info->name, info->work(launch.threads(), launch.arguments));
  }
  return std::nullopt;
}

}  // namespace overlab::runner
