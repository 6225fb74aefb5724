#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/ptx/launch.h"
#include "sim/ptx/read/types.h"

/// Kernels that run both in the engine and on a GPU. `recorded.txt` has what the GPU gave.
namespace overlab::ptx::test {

struct CaseTexture {
  enum class Kind { linear, pitched, array, layered, surface, layered_surface };

  Kind kind = Kind::array;
  u32 dimensions = 1;
  /// All but its address.
  Texture texture;
  std::vector<u8> bytes;

  bool has_layers() const { return kind == Kind::layered || kind == Kind::layered_surface; }
  bool is_surface() const { return kind == Kind::surface || kind == Kind::layered_surface; }
};

/// For results that PTX does not define to the last bit.
struct Tolerance {
  Type type;
  /// The words of the output that are compared.
  std::vector<u32> words;
  f64 relative = 0;
  f64 absolute = 0;
};

/// The kernel takes the input, the output, and the handle of the texture if there is one.
struct Case {
  /// Has no tab or newline.
  std::string name;
  /// A whole text, or the name of a file that the build made.
  std::string ptx;
  std::string kernel;
  Launch shape;
  std::size_t output_words = 0;
  /// The input is `source_count` values of each of these kinds, which form.h describes.
  std::vector<std::string> sources;
  std::size_t source_count = 0;
  std::optional<CaseTexture> texture;
  std::optional<Tolerance> tolerance;
  /// The output holds values of this type, and PTX does not say which NaN.
  std::optional<Type> any_nan;
};

struct Outcome {
  std::vector<u64> output;
  std::string printed;
};

/// One for each form of each instruction.
std::vector<Case> form_cases();
std::vector<Case> matrix_cases();
std::vector<Case> texture_cases();
std::vector<Case> surface_cases();
/// The kernels in `kernels/`, each from two builds.
std::vector<Case> kernel_cases();

std::vector<Case> all_cases();

/// Each case's summary by its name, from the text of a recording.
std::map<std::string, std::string> read_recording(std::string_view text);

std::string ptx_of(const Case& tried);
std::vector<u64> input_of(const Case& tried);
/// The text of a file that the build made from `kernels/`.
std::string built_ptx(const std::string& name);

/// What is recorded: a digest, or with a tolerance the values.
std::string summary(const Case& tried, Outcome outcome);
/// Empty if the two summaries agree.
std::string difference(const Case& tried, const std::string& ours, const std::string& recorded);

/// Throws std::runtime_error if the launch fails.
Outcome run_in_engine(const Case& tried, bool portable);

}  // namespace overlab::ptx::test
