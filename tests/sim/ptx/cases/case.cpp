#include "sim/ptx/cases/case.h"

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

#include "base/digest.h"
#include "base/files.h"
#include "base/text.h"
#include "sim/ptx/cases/form.h"
#include "sim/ptx/device/device.h"
#include "sim/ptx/instructions/formats.h"

namespace overlab::ptx::test {

std::string built_ptx(const std::string& name) {
  const char* moved = std::getenv("OVERLAB_BUILT_PTX");  // for a copy on another machine
  return read_file(fs::path(moved != nullptr ? moved : OVERLAB_BUILT_PTX) / name);
}

std::vector<Case> all_cases() {
  std::vector<Case> all;
  for (const auto cases : {form_cases, matrix_cases, texture_cases, kernel_cases, surface_cases}) {
    for (Case& one : cases()) all.push_back(std::move(one));
  }
  return all;
}

std::map<std::string, std::string> read_recording(std::string_view text) {
  std::map<std::string, std::string> summaries;
  for (const std::string& line : split(text, '\n')) {
    const std::size_t tab = line.find('\t');
    if (tab != line.npos) summaries[line.substr(0, tab)] = line.substr(tab + 1);
  }
  return summaries;
}

std::string ptx_of(const Case& tried) {
  return tried.ptx.ends_with(".ptx") ? built_ptx(tried.ptx) : tried.ptx;
}

std::vector<u64> input_of(const Case& tried) {
  static std::map<std::tuple<std::string, std::size_t, std::size_t>, std::vector<u64>> made;
  std::vector<u64> input;
  for (std::size_t i = 0; i < tried.sources.size(); ++i) {
    std::vector<u64>& values = made[{tried.sources[i], i, tried.source_count}];
    if (values.empty()) values = source_values(tried.sources[i], i, tried.source_count);
    input.insert(input.end(), values.begin(), values.end());
  }
  return input;
}

std::string summary(const Case& tried, Outcome outcome) {
  if (tried.tolerance) {
    const Type type = tried.tolerance->type;
    std::vector<std::string> values;
    for (const u32 word : tried.tolerance->words) {
      for (u32 shift = 0; shift < 8 * type.bytes(); shift += type.bits) {
        const f64 value = to_double(outcome.output[word] >> shift, type);
        values.push_back(fmt::format("{:.{}g}", value, type.wide() ? 17 : type.is_half() ? 5 : 9));
      }
    }
    return join(values, " ");
  }
  if (const std::optional<Type> type = tried.any_nan) {
    for (u64& word : outcome.output) {
      for (u32 shift = 0; shift < 8 * type->bytes(); shift += type->bits) {
        if (std::isnan(to_double(word >> shift, *type))) word |= low_bits(type->bits) << shift;
      }
    }
  }
  const std::string bytes(reinterpret_cast<const char*>(outcome.output.data()),
                          outcome.output.size() * sizeof(u64));
  return sha256(bytes + outcome.printed).substr(0, 16);
}

std::string difference(const Case& tried, const std::string& ours, const std::string& recorded) {
  if (ours == recorded) return {};
  if (!tried.tolerance) return "its output is not the GPU's";
  const std::vector<std::string> our_values = split(ours, ' ');
  const std::vector<std::string> their_values = split(recorded, ' ');
  if (our_values.size() != their_values.size()) return "the recording has other values";
  for (std::size_t i = 0; i < our_values.size(); ++i) {
    const f64 a = std::strtod(our_values[i].c_str(), nullptr);
    const f64 b = std::strtod(their_values[i].c_str(), nullptr);
    const f64 allowed = tried.tolerance->absolute + tried.tolerance->relative * std::abs(b);
    const bool close = std::isfinite(b) && std::abs(a - b) <= allowed;
    if (a != b && !close && !(std::isnan(a) && std::isnan(b))) {
      return fmt::format("value {} is {}, and the GPU's is {}", i, a, b);
    }
  }
  return {};
}

Outcome run_in_engine(const Case& tried, bool portable) {
  Device device(ptx_of(tried));
  const u64 output = device.add_buffer(tried.output_words * sizeof(u64));
  if (tried.texture) {
    device.textures.push_back(tried.texture->texture);
    device.textures[0].address = device.upload(tried.texture->bytes);
  }
  Launch shape = tried.shape;
  shape.portable = portable;
  const Result result =
      device.run(tried.kernel, shape, {device.upload(input_of(tried)), output, 1});
  if (result.failure) throw std::runtime_error(result.failure->message);
  return {device.download<u64>(output), device.printed};
}

}  // namespace overlab::ptx::test
