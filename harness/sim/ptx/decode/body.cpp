// Decodes a function's body: its declarations, labels and instructions, and then the passes. An
// instruction that the engine lacks becomes a step that fails, so it matters only if it is reached.
#include <algorithm>
#include <unordered_set>

#include "base/error.h"
#include "sim/ptx/decode/instruction.h"
#include "sim/ptx/decode/passes.h"
#include "sim/ptx/decode/places.h"
#include "sim/ptx/run/core.h"

namespace overlab::ptx {
namespace {

void run_unsupported(const Step& step, Core& core, void*) {
  core.fail({.kind = Failure::Kind::unsupported,
             .message = core.frame->function->code.unsupported[step.offset]},
            step, first_lane(core.mask));
}

Step unsupported_step(Function& function, std::string name) {
  function.unsupported.push_back(std::move(name));
  return {.run = {run_unsupported}, .offset = function.unsupported.size() - 1};
}

void run_stack_base(const Step&, Core& core, void* out) {
  std::fill_n(static_cast<u32*>(out), warp_size, core.frame->stack_base);
}

class BodyDecoder {
 public:
  BodyDecoder(const Program& program, const Definition& definition, Function& function)
      : function_(function),
        decoding_{program, definition, Builder(function)},
        code_(decoding_.builder),
        names_(decoding_.names),
        text_(program.texts[definition.text]),
        places_(text_, function.places),
        tokens_(definition.body),
        mentioned_(definition.mentioned.begin(), definition.mentioned.end()) {}

  void decode_all() {
    declare_parameters();
    while (!tokens_.at_end()) read_item();
    code_.segment().ending = Ending::ret;
    for (const LabelUse& use : label_uses_) resolve(use);

    const u32 registers = code_.register_count();
    const std::vector<Loop> loops = order_segments(function_);
    simplify(function_, registers, !text_.debug);
    if (decoding_.definition.reads_clock)
      find_clock_waits(function_, registers, loops, text_.debug);
    estimate_latencies(function_, registers);
    allocate_registers(function_, registers);
  }

 private:
  struct LabelUse {
    u32 segment = 0;
    u32 scope = 0;
    std::vector<std::string_view> labels;
  };

  Slot declare_on_stack(const Declaration& declared) {
    const u64 offset = round_up(stack_top_, declared.alignment);
    if (offset + declared.size > most_stack_bytes) {
      throw InputError("a function has more than 512 KiB of local memory");
    }
    stack_top_ = offset + declared.size;
    function_.stack_bytes = std::max(function_.stack_bytes, stack_top_);
    function_.stack_alignment = std::max(function_.stack_alignment, declared.alignment);
    const Slot slot = {static_cast<u32>(offset), static_cast<u32>(declared.size)};
    names_.add(declared.name, {.kind = Name::stack, .slot = slot});
    return slot;
  }

  void declare_parameters() {
    const Definition& definition = decoding_.definition;
    if (definition.is_kernel) {
      code_.stack_base = code_.literal(0);
      u32 end = 0;
      for (const Declaration& parameter : definition.parameters) {
        const Slot slot = {static_cast<u32>(round_up(end, parameter.alignment)),
                           static_cast<u32>(parameter.size)};
        names_.add(parameter.name, {.kind = Name::kernel_parameter, .slot = slot});
        end = slot.offset + slot.size;
      }
      return;
    }
    code_.stack_base = code_.named_register(false);
    code_.add({.run = {run_stack_base},
               .overwrites = true,
               .role = Role::pure,
               .out = {code_.stack_base}});
    for (const Declaration& parameter : definition.parameters) {
      function_.parameters.push_back(declare_on_stack(parameter));
    }
    for (const Declaration& result : definition.results) {
      function_.results.push_back(declare_on_stack(result));
    }
  }

  void declare_registers() {
    const std::optional<Type> type = type_named(tokens_.take().substr(1));
    // Those of a type that the engine lacks stay unknown, and so do the instructions on them.
    if (!type) return tokens_.skip_past(";");
    do {
      const std::string_view name = tokens_.name();
      if (tokens_.accept("<")) {
        names_.add_registers(name, tokens_.number(), *type);
        tokens_.expect(">");
      } else {
        names_.add(name, {.type = *type});
      }
    } while (tokens_.accept(","));
    tokens_.expect(";");
  }

  void read_item() {
    const std::string_view word = tokens_.take();
    if (word == "{") {
      names_.open_scope();
      outer_stack_tops_.push_back(stack_top_);
    } else if (word == "}" && !outer_stack_tops_.empty()) {
      names_.close_scope();
      stack_top_ = outer_stack_tops_.back();
      outer_stack_tops_.pop_back();
    } else if (word == ".loc") {
      code_.place = places_.read(tokens_);
    } else if (word == ".reg") {
      declare_registers();
    } else if (word == ".local" || word == ".param") {
      declare_on_stack(read_declaration(tokens_));
      tokens_.expect(";");
    } else if (word.starts_with('.')) {  // a pragma, or a variable that the program already has
      tokens_.skip_past(";");
    } else if (word == "@") {
      const bool negated = tokens_.accept("!");
      const std::string_view predicate = tokens_.name();
      read_instruction(tokens_.name(), predicate, negated);
    } else if (tokens_.accept(":")) {
      read_label(word);
    } else if (word != ";") {
      read_instruction(word, {}, false);
    }
  }

  void read_label(std::string_view label) {
    if (tokens_.accept(".branchtargets")) {
      Name table = {.kind = Name::label_table};
      do {
        table.labels.push_back(tokens_.name());
      } while (tokens_.accept(","));
      names_.add(label, std::move(table));
    } else if (mentioned_.contains(label)) {  // with `-G`, most labels are only for the debugger
      if (code_.segment().instructions > 0 || code_.segment_index() == 0) code_.start_segment();
      names_.add(label, {.kind = Name::label, .segment = code_.segment_index()});
    }
  }

  Guard find_guard(std::string_view predicate, bool negated) {
    if (predicate.empty()) return {};
    Name* name = names_.find(predicate);
    if (name == nullptr || name->kind != Name::reg || name->type != pred_type) tokens_.unexpected();
    if (!name->value) name->value = code_.named_register(false);
    return {name->value, negated};
  }

  void read_instruction(std::string_view opcode, std::string_view predicate, bool negated) {
    Instruction instruction(read_statement(opcode, tokens_), find_guard(predicate, negated),
                            decoding_);
    std::vector<Step>& steps = code_.segment().steps;
    const std::size_t first = steps.size();
    ++code_.segment().instructions;
    try {
      decode(instruction);
      if (!instruction.all_taken()) throw Unsupported();
    } catch (Unsupported& lacking) {
      if (lacking.name.empty()) lacking.name = "the instruction " + std::string(opcode);
      steps.resize(first);
      instruction.add_guarded(unsupported_step(function_, std::move(lacking.name)));
      return;
    }
    if (instruction.transfer) {
      end_segment(instruction);
    } else if (steps.size() > first) {
      count_as(instruction.unit, std::span(steps).subspan(first));
    }
  }

  /// Of an instruction's steps, the one that touches memory or can be fused stands for it.
  static void count_as(Unit unit, std::span<Step> steps) {
    const auto main = std::ranges::find_if(
        steps, [](const Step& step) { return step.role != Role::pure && step.role != Role::copy; });
    (main != steps.end() ? *main : steps.back()).unit = unit;
  }

  void end_segment(Instruction& instruction) {
    Transfer& transfer = *instruction.transfer;
    const Guard& guard = instruction.guard;
    transfer.step.place = code_.place;
    transfer.step.unit = instruction.unit;
    if (guard.predicate && transfer.ending == Ending::jump) {
      transfer.ending = Ending::branch;
      transfer.step.guard = guard.predicate;
      transfer.step.guard_negated = guard.negated;
    } else if (guard.predicate) {  // the other lanes branch around it
      Segment& before = code_.segment();
      before.ending = Ending::branch;
      before.last = {
          .guard = guard.predicate, .guard_negated = !guard.negated, .place = code_.place};
      before.target = code_.segment_index() + 2;
      code_.start_segment();
    }
    Segment& segment = code_.segment();
    segment.ending = transfer.ending;
    segment.last = transfer.step;
    segment.arguments = std::move(transfer.arguments);
    segment.results = std::move(transfer.results);
    if (!transfer.labels.empty()) {
      label_uses_.push_back({code_.segment_index(), names_.current_scope(), transfer.labels});
    }
    code_.start_segment();
  }

  void resolve(const LabelUse& use) {
    Segment& segment = function_.segments[use.segment];
    for (const std::string_view label : use.labels) {
      const Name* name = names_.find(label, use.scope);
      if (name == nullptr || name->kind != Name::label) {
        throw InputError("PTX lacks the label " + std::string(label));
      }
      if (segment.ending == Ending::jump) segment.next = name->segment;
      if (segment.ending == Ending::branch) segment.target = name->segment;
      if (segment.ending == Ending::indexed_branch) segment.table.push_back(name->segment);
    }
  }

  Function& function_;
  Decoding decoding_;
  Builder& code_;
  Names& names_;
  const Text& text_;
  PlaceReader places_;
  Tokens tokens_;
  const std::unordered_set<std::string_view> mentioned_;
  std::vector<LabelUse> label_uses_;
  u32 stack_top_ = 0;
  std::vector<u32> outer_stack_tops_;
};

Function decode_function(const Program& program, const Definition& definition) try {
  Function function;
  BodyDecoder(program, definition, function).decode_all();
  return function;
} catch (const InputError& error) {
  Function function = {.segments = {{.ending = Ending::exit}}, .places = {{}}};
  function.segments[0].steps = {
      unsupported_step(function, std::string(definition.name) + ", where " + error.what())};
  return function;
}

}  // namespace

const Function& Program::function(u32 index) const {
  const Definition& definition = definitions[index];
  std::call_once(definition.decoding, [&] {
    definition.decoded = std::make_shared<Function>(decode_function(*this, definition));
  });
  return *definition.decoded;
}

}  // namespace overlab::ptx
