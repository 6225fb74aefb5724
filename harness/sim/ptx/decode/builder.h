#pragma once

#include <map>
#include <string>

#include "sim/ptx/decode/function.h"

namespace overlab::ptx {

/// Thrown while decoding something that the engine lacks. With no name, it is the instruction.
struct Unsupported {
  std::string name;
};

/// A computation on whole rows, and the widths that it takes. `lanewise` makes one.
struct Operation {
  Handlers run;
  bool wide_result = false;
  std::array<bool, 3> wide_inputs = {};
  u8 input_count = 0;
};

/// Appends steps to a function. A computation gives a new value, so they nest as expressions do.
class Builder {
 public:
  explicit Builder(Function& function);

  Function& function() { return function_; }
  Segment& segment() { return function_.segments.back(); }
  u32 segment_index() const { return function_.segments.size() - 1; }
  /// Starts a segment, which is the `next` of the one before.
  void start_segment();
  u32 register_count() const { return registers_; }

  Value new_register(bool wide) { return {registers_++, Bank::frame, wide}; }
  Value named_register(bool wide) { return {registers_++, Bank::frame, wide, true}; }
  Value constant(const Constant& constant);
  Value literal(u64 bits, bool wide = false);
  /// The local address at which this call's part of the stack starts.
  Value stack_base;
  /// The flag that `add.cc` sets.
  Value carry;
  /// Of the steps to come.
  u32 place = 0;

  Step& add(Step step);
  /// Inputs of the wrong width are cut or zero-extended.
  Value apply(const Operation& operation, Value a, Value b = {}, Value c = {},
              Role role = Role::pure);
  /// Calls `each` for every lane: slower to run than an Operation, but far quicker to compile.
  Value each_lane(LaneFunction each, const Mode& mode, bool wide_result, Value a, Value b = {},
                  Value c = {}, Value d = {});
  Value copy(Value value);

  Value resize(Value value, bool wide, bool is_signed = false);
  /// Makes the bits above an 8- or 16-bit integer what its sign says.
  Value extend(Value value, Type type);
  Value invert(Value value);
  Value select(Value predicate, Value if_true, Value if_false);
  Value sum(Value a, Value b);

 private:
  Function& function_;
  std::map<Constant, Value> constants_;
  u32 registers_ = 0;
  u8 hints_ = 0;
};

}  // namespace overlab::ptx
