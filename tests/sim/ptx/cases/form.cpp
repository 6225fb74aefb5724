#include "sim/ptx/cases/form.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace overlab::ptx::test {
namespace {

constexpr u32 threads = 3072;
constexpr u32 block_threads = 128;

constexpr std::string_view kernel_start = R"(.version 8.2
.target sm_90
.address_size 64
.visible .entry form(.param .u64 input, .param .u64 output, .param .u64 handle) {
  .shared .align 16 .b8 shared_bytes[2048];
  .local .align 16 .b8 local_bytes[16];
  .reg .b64 from, to, object, offset, in_global, in_shared, in_local;
  .reg .b32 thread, block, word;
  mov.u32 thread, %tid.x;
  mov.u32 block, %ctaid.x;
  mov.u64 in_shared, shared_bytes;
  mad.wide.u32 in_shared, thread, 16, in_shared;
  mov.u64 in_local, local_bytes;
  mad.lo.u32 thread, block, 128, thread;
  mul.wide.u32 offset, thread, 8;
  ld.param.u64 object, [handle];
  ld.param.u64 from, [input];
  ld.param.u64 to, [output];
  add.u64 from, from, offset;
  mad.wide.u32 in_global, thread, 16, to;
  add.u64 in_global, in_global, 98304;
  add.u64 to, to, offset;
)";

std::string replaced(std::string text, std::string_view old, std::string_view with) {
  for (std::size_t at = text.find(old); at != text.npos; at = text.find(old, at + with.size())) {
    text.replace(at, old.size(), with);
  }
  return text;
}

std::vector<std::string> choices_of(const std::string& text) {
  const std::size_t open = text.find('<');
  if (open == text.npos) return {text};
  const std::size_t close = text.find('>', open);
  const std::string group = text.substr(open, close - open + 1);
  std::vector<std::string> all;
  for (std::size_t start = open + 1; start <= close;) {
    const std::size_t end = text.find_first_of("|>", start);
    // The same group twice in a text makes the same choice twice.
    for (const std::string& one :
         choices_of(replaced(text, group, text.substr(start, end - start)))) {
      all.push_back(one);
    }
    start = end + 1;
  }
  return all;
}

/// The type of the register that holds an operand.
std::string register_type(const std::string& kind) {
  const std::optional<Type> type = type_named(kind);
  if (type == pred_type) return "pred";
  return fmt::format("b{}", type ? std::max(16U, 8 * type->bytes()) : 32);
}

std::string kernel_text(std::string statements, const std::vector<std::string>& results,
                        const std::vector<std::string>& sources) {
  std::string before;
  std::string after;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::string type = register_type(results[i]);
    before += fmt::format(".reg .{} d{};\n", type, i);
    after += type == "pred" ? fmt::format("selp.b32 word, 1, 0, d{}; st.b32 [to+{}], word;\n", i,
                                          i * threads * 8)
                            : fmt::format("st.{} [to+{}], d{};\n", type, i * threads * 8, i);
    names.push_back(fmt::format("d{}", i));
  }
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const std::string type = register_type(sources[i]);
    before += fmt::format(".reg .{} a{};\n", type, i);
    before += type == "pred" ? fmt::format("ld.b32 word, [from+{}]; setp.ne.b32 a{}, word, 0;\n",
                                           i * threads * 8, i)
                             : fmt::format("ld.{} a{}, [from+{}];\n", type, i, i * threads * 8);
    names.push_back(fmt::format("a{}", i));
  }
  if (!contains(statements, ";")) statements += " " + join(names, ", ") + ";";
  return fmt::format("{}{}{}\n{}}}\n", kernel_start, before, statements, after);
}

Case case_of(const Forms& forms, const std::string& text, const std::string& operands) {
  const std::vector<std::string> sides = split(operands, '=');
  const std::vector<std::string> results = split(trim(sides.at(0)), ' ');
  const std::vector<std::string> sources = split(trim(sides.at(1)), ' ');
  Case made = {
      .name = text + " (" + operands + ")",
      .ptx = kernel_text(text, results, sources),
      .kernel = "form",
      .shape = {.grid = {threads / block_threads, 1, 1}, .block = {block_threads, 1, 1}},
      .output_words = std::size_t{threads} * (contains(text, "in_global") ? 6 : results.size())};
  made.sources = sources;
  made.source_count = threads;

  const Type type = type_named(results[0]).value();
  if (forms.relative_error != 0 || forms.absolute_error != 0) {
    made.tolerance = {type, {}, forms.relative_error, forms.absolute_error};
    for (u32 word = 0; word < threads * results.size(); word += 23 * results.size()) {
      made.tolerance->words.push_back(word);
    }
  } else if (forms.any_nan || type == f64_type) {
    made.any_nan = type;
  }
  return made;
}

}  // namespace

std::vector<Case> cases_of(const Forms& forms) {
  std::vector<Case> cases;
  for (const std::string& type : split(forms.types, ' ')) {
    // A choice in the operands is made along with the same one in the text.
    for (const std::string& both :
         choices_of(replaced(forms.text + '\n' + forms.operands, "$", type))) {
      const std::size_t end = both.rfind('\n');
      cases.push_back(case_of(forms, both.substr(0, end), both.substr(end + 1)));
    }
  }
  return cases;
}

}  // namespace overlab::ptx::test
