#include <fmt/core.h>

#include <future>

#include "base/error.h"
#include "run/compile/cache.h"
#include "run/compile/compile.h"
#include "run/compile/diagnosis.h"

namespace overlab::compile {
namespace {

/// A debugger and a profiler open the file that the line info names, so it must be the real one.
Sources with_real_names(Sources sources) {
  for (SourceFile& file : sources.files) {
    const std::string path = fs::absolute(file.path).lexically_normal().string();
    if (path.find_first_of("\"\\\n") != std::string::npos) continue;
    file.text = fmt::format("#line 1 \"{}\"\n{}", path, file.text);
  }
  return sources;
}

}  // namespace

std::optional<Failure> compile_program(const Toolkit& toolkit, const Sources& sources,
                                       const fs::path& driver, const fs::path& lab_dir,
                                       const fs::path& program, const Options& options) {
  const auto start = [&](const fs::path& source) {
    return std::async(std::launch::async, [&, source] {
      Sources part = read_sources(source, lab_dir);
      supply_lab_api(part);
      return build_course_code(toolkit, part, {"-c", "-O3", "solution.cu", "-o", product_name},
                               options);
    });
  };
  std::future<fs::path> kernels = start(driver);
  std::future<fs::path> main = start(layout::share_dir() / "include/lab_api/standalone.cu");

  const Stage stage(toolkit, with_real_names(sources), options);
  sandbox::Outcome outcome = stage.nvcc({"-c", "-g", "-lineinfo", "solution.cu"});
  if (outcome.succeeded()) {
    fs::copy_file(kernels.get(), stage.dir() / "overlab-driver.o");
    fs::copy_file(main.get(), stage.dir() / "overlab-main.o");
    outcome = stage.nvcc({"solution.o", "overlab-driver.o", "overlab-main.o", "--no-device-link",
                          "-ldl", "-o", product_name});
  }
  if (!outcome.succeeded()) return failure_of(outcome, toolkit, sources, options);

  write_file(program, read_file(stage.dir() / product_name));
  if (fs::is_regular_file(program))
    fs::permissions(program, fs::status(stage.dir() / product_name).permissions());
  return std::nullopt;
}

}  // namespace overlab::compile
