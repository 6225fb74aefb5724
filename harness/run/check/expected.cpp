#include "run/check/expected.h"

#include <fmt/core.h>

#include "base/text.h"
#include "run/runner/protocol.h"

namespace overlab::check {
namespace {

using Looks = WrongValue::Looks;

Mapping room_for_inputs(const lab::JobInfo& job) {
  std::uint64_t total = 0;
  for (const lab::BufferInfo& buffer : job.buffers)
    total += buffer.output ? 0 : buffer.padded_bytes();
  return Mapping::fresh(total);
}

std::string text_of(const lab::BufferInfo& buffer, std::uint64_t bits) {
  if (buffer.number == lab::Number::unsigned_integer) return std::to_string(bits);
  if (buffer.number == lab::Number::signed_integer) {
    return std::to_string(buffer.is_wide() ? static_cast<std::int64_t>(bits)
                                           : static_cast<std::int32_t>(bits));
  }
  if (bits == lab::filled_with(buffer, lab::unwritten_bits)) return "nan";
  const double value = lab::real_of(buffer, bits);
  return buffer.is_wide() ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
}

std::string expected_text(const lab::BufferInfo& buffer, std::uint64_t bits) {
  if (buffer.relative_tolerance == 0 && buffer.absolute_tolerance == 0)
    return text_of(buffer, bits);
  return fmt::format("within {:.2g} of {}", lab::allowed_error(buffer, bits),
                     text_of(buffer, bits));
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
    value.set_address(buffer, std::exchange(next, next + buffer.padded_bytes()));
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

Looks Expected::looks_of(std::uint64_t actual, Id job, std::uint64_t round,
                         const Element& wrong) const {
  const lab::BufferInfo& output = wrong.buffer;
  if (actual == lab::filled_with(output, lab::unwritten_bits)) return Looks::never_written;
  if (actual == lab::filled_with(output, lab::poisoned_bits)) return Looks::poisoned;
  const lab::JobInfo& info = lab_.jobs[job];
  const lab::Round random(seed_, job, round);
  for (std::size_t position = 0; position < info.buffers.size(); ++position) {
    const lab::BufferInfo& input = info.buffers[position];
    if (input.output || wrong.index >= input.elements || input.is_wide() != output.is_wide())
      continue;
    if (random.bits(input, position, wrong.index) == actual) return Looks::unprocessed;
  }
  if (round == 0) return Looks::other;
  const Mapping last = answer(job, round - 1, room_for_inputs(info));
  const std::uint64_t old = lab::bits_at(output, last.data() + wrong.buffer_offset, wrong.index);
  return lab::is_right(output, old, actual) ? Looks::stale : Looks::other;
}

std::optional<WrongValue> Expected::compare(const Phase& phase, std::uint64_t round,
                                            const std::byte* outputs) {
  const lab::JobInfo& info = lab_.jobs[phase.job];
  if (info.may_fail) return wrong_return(info, phase);
  const Mapping right = take_answer(phase.job, round);
  std::uint64_t next = 0;
  for (const lab::BufferInfo& buffer : info.buffers) {
    if (!buffer.output) continue;
    const std::uint64_t offset = std::exchange(next, next + buffer.padded_bytes());
    const auto [index, count] = lab::differences(buffer, right.data() + offset, outputs + offset);
    if (count == 0) continue;
    const std::uint64_t expected = lab::bits_at(buffer, right.data() + offset, index);
    const std::uint64_t actual = lab::bits_at(buffer, outputs + offset, index);
    const std::uint64_t chunk_size = (buffer.elements + info.chunks - 1) / info.chunks;
    return WrongValue{.buffer = buffer.name,
                      .index = index,
                      .count = count,
                      .elements = buffer.elements,
                      .chunk = static_cast<int>(index / chunk_size),
                      .expected = expected_text(buffer, expected),
                      .actual = text_of(buffer, actual),
                      .looks = looks_of(actual, phase.job, round, {buffer, offset, index})};
  }
  return wrong_return(info, phase);
}

}  // namespace overlab::check
