// usage: fuzzer TARGET CORPUS_FOLDER [LIBFUZZER_OPTION...]
// The target's seeds are put in the folder first.
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "base/error.h"
#include "base/files.h"
#include "fuzz/targets/targets.h"

namespace {

const overlab::fuzz::Target* target = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  using namespace overlab;
  char** words = *argv;
  std::string names;
  for (const fuzz::Target& each : fuzz::targets()) {
    if (*argc > 2 && each.name == words[1]) target = &each;
    names += fmt::format(" {}", each.name);
  }
  if (target == nullptr) {
    fmt::print(stderr, "usage: fuzzer TARGET CORPUS_FOLDER [OPTION...]\ntargets:{}\n", names);
    std::exit(2);
  }
  int number = 0;
  for (const std::string& seed : target->seeds()) {
    write_file(fs::path(words[2]) / fmt::format("seed-{}", number++), seed);
  }
  std::copy(words + 2, words + *argc + 1, words + 1);  // libFuzzer reads the rest
  --*argc;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    target->read({reinterpret_cast<const char*>(data), size});
  } catch (const overlab::InputError&) {
    // Refusing bad input is the reader's job.
  }
  return 0;
}
