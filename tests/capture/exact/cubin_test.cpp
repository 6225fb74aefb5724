#include "capture/exact/cubin.h"

#include <gtest/gtest.h>

#include "base/files.h"
#include "base/layout.h"
#include "base/text.h"

namespace overlab::exact {
namespace {

std::vector<fs::path> cubins(const std::string& kind) {
  std::vector<fs::path> files = entries_of(layout::root() / "test/cubins");
  std::erase_if(files,
                [&](const fs::path& file) { return !file.stem().string().starts_with(kind); });
  EXPECT_FALSE(files.empty());
  return files;
}

TEST(Cubin, OnlyKernelsThatReadTexturesAreUnseen) {
  for (const fs::path& file : cubins("textures")) {
    const Cubin cubin = read_cubin(read_file(file), true);
    EXPECT_TRUE(cubin.can_measure("plain")) << file;
    for (const std::string kernel : {"fetch", "sample", "gather", "gradient"}) {
      EXPECT_FALSE(cubin.can_measure(kernel)) << file << kernel;
      EXPECT_FALSE(cubin.can_measure(kernel + "_each")) << file << kernel;
    }
  }
}

TEST(Cubin, TensorMapsAreUnseenAndOtherBulkCopiesOnlyWithAnOldApi) {
  for (const fs::path& file : cubins("bulk")) {
    EXPECT_EQ(join(read_cubin(read_file(file), true).unseen_kernels, " ", std::identity()),
              "tensor_load tensor_reduce tensor_store")
        << file;
    EXPECT_EQ(read_cubin(read_file(file), false).unseen_kernels.size(), 5U) << file;
  }
}

TEST(Cubin, ItsVariablesAreListed) {
  for (const fs::path& file : cubins("textures")) {
    std::set<std::string> found;
    for (const auto& [symbol, constant, managed] : read_cubin(read_file(file), true).variables) {
      found.insert(symbol + (constant ? " constant" : "") + (managed ? " managed" : ""));
    }
    EXPECT_EQ(found,
              (std::set<std::string>{"counter", "shared_with_host managed", "table constant"}))
        << file;
  }
}

TEST(Cubin, CodeThatCannotBeReadIsNotTrusted) {
  const std::string whole = read_file(cubins("textures").front());
  for (std::size_t size = 0; size < whole.size(); size += 97) {
    EXPECT_FALSE(read_cubin(whole.substr(0, size), true).can_measure("fetch")) << size;
  }
}

}  // namespace
}  // namespace overlab::exact
