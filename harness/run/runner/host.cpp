#include "run/runner/host.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "run/runner/ending.h"
#include "run/runner/kernels.h"

namespace overlab::runner {
namespace {

constexpr Nanos second = 1000 * millisecond;
/// Smaller copies move arguments and structs, not data.
constexpr std::size_t smallest_copy = 64;
constexpr int most_copies = 20'000;

Host* host = nullptr;

Nanos nanos_of(const timespec& time) {
  constexpr std::int64_t forever = std::int64_t{1} << 32;
  return std::clamp<std::int64_t>(time.tv_sec, -forever, forever) * second + time.tv_nsec;
}

template <class Function>
auto sleep_as(const char* name, Nanos duration, Function really) {
  decltype(really()) result = 0;
  host->sleep(name, std::max<Nanos>(duration, 0), [&] { result = really(); });
  return result;
}

}  // namespace

Host::Host(Backend& backend, Nanos time_limit) : backend_(backend), time_limit_(time_limit) {
  host = this;
}

void Host::begin_round(lab::Secret secret, std::vector<LabBuffer> buffers) {
  const std::lock_guard lock(mutex_);
  secret_ = secret;
  buffers_ = std::move(buffers);
  copies_left_ = most_copies;
}

void Host::end_round() { copies_left_ = 0; }

std::map<std::string, double> Host::take_reports() {
  const std::lock_guard lock(mutex_);
  return std::exchange(reports_, {});
}

void Host::host_work(const char* name, const lab::Work& work,
                     const std::function<void(lab::Secret)>& body) {
  backend_.as_harness([&] {
    std::unique_lock lock(mutex_);
    const lab::Secret secret = secret_;
    lock.unlock();
    record::Work described = to_work(name, work);
    const Nanos nominal = described.nominal;
    backend_.recorder().host_work(std::move(described),
                                  [&] { backend_.occupy(nominal, [&] { body(secret); }); });
  });
}

void Host::report(const char* name, double value) {
  const std::lock_guard lock(mutex_);
  if (std::isfinite(value)) reports_[name] = value;
}

bool Host::matters(const void* pointer, std::size_t size) {
  const std::uint64_t address = record::address_of(pointer);
  const auto allocation = backend_.recorder().find_allocation(address);
  if (allocation && allocation->memory == Memory::pinned) return true;
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(buffers_, [&](const LabBuffer& buffer) {
    return address < buffer.address + buffer.size && buffer.address < address + size;
  });
}

void Host::copy(const char* name, void* destination, const void* source, std::size_t size,
                const Backend::Body& body) {
  if (size < smallest_copy || copies_left_ <= 0) return body();
  if (!matters(destination, size) && !matters(source, size)) return body();
  --copies_left_;
  backend_.as_harness([&] {
    record::Work work{.name = name, .amount = size};
    if (source != nullptr) work.accesses.push_back({record::address_of(source), size});
    work.accesses.push_back(
        {.address = record::address_of(destination), .size = size, .kind = AccessKind::write});
    backend_.recorder().host_work(std::move(work), [&] { backend_.copy_on_host(size, body); });
  });
}

void Host::before_free(const void* block, std::size_t size) {
  const std::uint64_t address = record::address_of(block);
  const auto registered = backend_.recorder().find_registered(address, address + size);
  if (!registered) return;
  backend_.as_harness([&] {
    const Access all{
        .address = registered->address, .size = registered->size, .kind = AccessKind::write};
    backend_.recorder().host_work({.name = free_of_registered, .accesses = {all}}, [] {});
  });
}

void Host::sleep(const char* name, Nanos duration, const Backend::Body& really) {
  // A predicted sleep takes no time, yet what would time out on a GPU must time out here. Short
  // ones do not count: a thread that polls another makes any number of them.
  if (!backend_.measures() && duration >= second / 2 && (long_sleeps_ += duration) > time_limit_) {
    fail(Failure::Kind::timeout, "");
  }
  backend_.as_harness(
      [&] { backend_.recorder().sleep(name, [&] { backend_.sleep(duration, really); }); });
}

extern "C" {

void* __wrap_memcpy(void* destination, const void* source, std::size_t size) {
  host->copy("memcpy", destination, source, size, [&] { std::memcpy(destination, source, size); });
  return destination;
}

void* __wrap_memmove(void* destination, const void* source, std::size_t size) {
  host->copy("memmove", destination, source, size,
             [&] { std::memmove(destination, source, size); });
  return destination;
}

void* __wrap_memset(void* destination, int byte, std::size_t size) {
  host->copy("memset", destination, nullptr, size, [&] { std::memset(destination, byte, size); });
  return destination;
}

void __wrap_free(void* block) {
  host->before_free(block, ::malloc_usable_size(block));
  std::free(block);
}

int __wrap_munmap(void* pages, std::size_t size) {
  host->before_free(pages, size);
  return ::munmap(pages, size);
}

// The forms of operator delete, by their symbols. None needs the size that some are given.
#define WRAP_DELETE(symbol, release)                       \
  void __wrap_##symbol(void* block) {                      \
    host->before_free(block, ::malloc_usable_size(block)); \
    release(block);                                        \
  }
WRAP_DELETE(_ZdlPv, ::operator delete)
WRAP_DELETE(_ZdaPv, ::operator delete[])
WRAP_DELETE(_ZdlPvm, ::operator delete)
WRAP_DELETE(_ZdaPvm, ::operator delete[])
WRAP_DELETE(_ZdlPvSt11align_val_t, std::free)
WRAP_DELETE(_ZdaPvSt11align_val_t, std::free)
WRAP_DELETE(_ZdlPvmSt11align_val_t, std::free)
WRAP_DELETE(_ZdaPvmSt11align_val_t, std::free)

unsigned __wrap_sleep(unsigned seconds) {
  return sleep_as("sleep", seconds * second, [&] { return ::sleep(seconds); });
}

int __wrap_usleep(useconds_t length) {
  return sleep_as("usleep", length * microsecond, [&] { return ::usleep(length); });
}

int __wrap_nanosleep(const timespec* length, timespec* left) {
  return sleep_as("nanosleep", nanos_of(*length), [&] { return ::nanosleep(length, left); });
}

int __wrap_clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  timespec from{};
  if ((flags & TIMER_ABSTIME) != 0) ::clock_gettime(clock, &from);
  return sleep_as("clock_nanosleep", nanos_of(*time) - nanos_of(from),
                  [&] { return ::clock_nanosleep(clock, flags, time, left); });
}

}  // extern "C"
}  // namespace overlab::runner
