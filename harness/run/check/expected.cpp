#include "run/check/expected.h"

#include <fmt/core.h>

#include <cstring>

#include "base/text.h"
#include "run/runner/protocol.h"

namespace overlab::check {
namespace {

using Looks = WrongValue::Looks;
using Word = std::uint32_t;

Mapping room_for_inputs(const lab::JobInfo& job) {
  std::uint64_t total = 0;
  for (const lab::BufferInfo& buffer : job.buffers) total += buffer.output ? 0 : buffer.bytes();
  return Mapping::fresh(total);
}

const Word* words(const std::byte* bytes) { return reinterpret_cast<const Word*>(bytes); }

std::string text_of(Word bits, bool is_float) {
  if (!is_float) return std::to_string(lab::bit_cast<std::int32_t>(bits));
  return bits == lab::unwritten_bits ? "nan" : fmt::format("{}", lab::bit_cast<float>(bits));
}

std::optional<WrongValue> wrong_return(const lab::JobInfo& job, const Phase& phase) {
  if (job.results.empty()) return std::nullopt;
  const auto returned = phase.reports.find(returned_report);
  const bool gave = returned != phase.reports.end();
  if (gave && std::ranges::count(job.results, returned->second) > 0) return std::nullopt;
  std::vector<std::string> allowed;
  for (const double value : job.results) allowed.push_back(fmt::format("{}", value));
  return WrongValue{.buffer = returned_report,
                    .count = 1,
                    .expected = fmt::format("{} ({})", job.result_meaning, join(allowed, " or ")),
                    .actual = gave ? fmt::format("{}", returned->second) : "nothing"};
}

}  // namespace

Expected::Expected(const lab::Definition& lab, std::uint64_t seed, std::uint64_t rounds)
    : lab_(lab), seed_(seed), coming_(std::async(std::launch::async, [this, rounds] {
        Answers answers;
        for (Id job = 0; job < lab_.jobs.size(); ++job) {
          if (!lab_.jobs[job].full) continue;
          const Mapping scratch = room_for_inputs(lab_.jobs[job]);
          for (std::uint64_t round = 0; round < rounds; ++round) {
            answers.emplace(std::pair(job, round), answer(job, round, scratch));
          }
        }
        return answers;
      })) {}

Mapping Expected::answer(Id job, std::uint64_t round, const Mapping& scratch) const {
  const lab::JobInfo& info = lab_.jobs[job];
  Mapping outputs = Mapping::fresh(runner::output_bytes(info));
  lab::JobValue value(info);
  std::byte* next_input = scratch.data();
  std::byte* next_output = outputs.data();
  for (const lab::BufferInfo& buffer : info.buffers) {
    std::byte*& next = buffer.output ? next_output : next_input;
    value.set_address(buffer, std::exchange(next, next + buffer.bytes()));
  }
  const lab::Round random(seed_, job, round);
  random.prepare(info, value);
  info.expect(value.get(), random.secret());
  return outputs;
}

Mapping Expected::take_answer(Id job, std::uint64_t round) {
  if (lab_.jobs[job].full && coming_.valid()) ready_ = coming_.get();
  if (auto found = ready_.extract({job, round})) return std::move(found.mapped());
  return answer(job, round, room_for_inputs(lab_.jobs[job]));
}

/// `word` counts through all the outputs, and `index` through the wrong one.
Looks Expected::looks_of(Word actual, Id job, std::uint64_t round, std::uint64_t word,
                         std::uint64_t index) const {
  if (actual == lab::unwritten_bits) return Looks::never_written;
  if (actual == lab::poisoned_bits) return Looks::poisoned;
  const lab::JobInfo& info = lab_.jobs[job];
  const lab::Round random(seed_, job, round);
  for (std::size_t position = 0; position < info.buffers.size(); ++position) {
    const lab::BufferInfo& input = info.buffers[position];
    if (input.output || index >= input.elements) continue;
    if (random.bits(input, position, index) == actual) return Looks::unprocessed;
  }
  const bool stale =
      round > 0 && words(answer(job, round - 1, room_for_inputs(info)).data())[word] == actual;
  return stale ? Looks::stale : Looks::other;
}

std::optional<WrongValue> Expected::compare(const Phase& phase, std::uint64_t round,
                                            const std::byte* outputs) {
  const lab::JobInfo& info = lab_.jobs[phase.job];
  if (info.may_fail) return wrong_return(info, phase);
  const Mapping right = take_answer(phase.job, round);
  std::uint64_t first = 0;
  for (const lab::BufferInfo& buffer : info.buffers) {
    if (!buffer.output) continue;
    const Word* expected = words(right.data()) + first;
    const Word* actual = words(outputs) + first;
    const std::uint64_t elements = buffer.elements;
    if (std::memcmp(expected, actual, buffer.bytes()) == 0) {
      first += elements;
      continue;
    }
    const std::uint64_t index =
        std::mismatch(expected, expected + elements - 1, actual).first - expected;
    std::uint64_t count = 0;
    for (std::uint64_t at = index; at < elements; ++at) count += expected[at] != actual[at];
    const std::uint64_t chunk_size = (elements + info.chunks - 1) / info.chunks;
    return WrongValue{.buffer = buffer.name,
                      .index = index,
                      .count = count,
                      .elements = elements,
                      .chunk = static_cast<int>(index / chunk_size),
                      .expected = text_of(expected[index], buffer.is_float),
                      .actual = text_of(actual[index], buffer.is_float),
                      .looks = looks_of(actual[index], phase.job, round, first + index, index)};
  }
  return wrong_return(info, phase);
}

}  // namespace overlab::check
