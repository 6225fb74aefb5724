// The library behind an exact run on a GPU.
#include "capture/inject/process/injection.h"

#include <dlfcn.h>

#include "capture/exact/library/subscriber.h"

namespace overlab::exact {
namespace {

inject::Tool start_measuring(record::Recorder::Options options, Nanos epoch) {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&start_measuring), &library);
  const auto folder = std::filesystem::path(library.dli_fname).parent_path();
  auto* subscriber = new Subscriber(std::move(options), epoch, folder);
  return {.recorder = subscriber->recorder(), .at_end = [=] { subscriber->finish(); }};
}

}  // namespace
}  // namespace overlab::exact

extern "C" int InitializeInjection() {
  return overlab::inject::initialize_injection(overlab::exact::start_measuring);
}
