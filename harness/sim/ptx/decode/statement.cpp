#include "sim/ptx/decode/statement.h"

#include <algorithm>

namespace overlab::ptx {
namespace {

constexpr int deepest_argument = 3;

Argument read_argument(Tokens& tokens, int depth);

Argument read_parts(Tokens& tokens, Argument::Kind kind, std::string_view closer, int depth) {
  if (depth == deepest_argument) tokens.unexpected();
  Argument whole = {.kind = kind};
  while (!tokens.accept(closer)) {
    if (!whole.parts.empty()) tokens.expect(",");
    whole.parts.push_back(read_argument(tokens, depth + 1));
  }
  return whole;
}

Argument read_argument(Tokens& tokens, int depth) {
  if (tokens.accept("{")) return read_parts(tokens, Argument::list, "}", depth);
  if (tokens.accept("(")) return read_parts(tokens, Argument::list, ")", depth);
  if (tokens.accept("[")) return read_parts(tokens, Argument::address, "]", depth);

  Argument argument;
  argument.negated = tokens.accept("!") || tokens.accept("-");
  argument.kind = tokens.at_number() ? Argument::number : Argument::name;
  argument.text = tokens.at_number() ? tokens.take() : tokens.name();
  while (tokens.accept("+") || tokens.peek() == "-") argument.offset += tokens.number();
  return argument;
}

}  // namespace

Statement read_statement(std::string_view opcode, Tokens& tokens) {
  Statement statement = {.opcode = opcode, .name = opcode.substr(0, opcode.find('.'))};
  for (std::size_t dot = statement.name.size(); dot < opcode.size();) {
    const std::size_t end = std::min(opcode.find('.', dot + 1), opcode.size());
    statement.modifiers.push_back(opcode.substr(dot + 1, end - dot - 1));
    dot = end;
  }
  while (tokens.peek().starts_with('.')) statement.modifiers.push_back(tokens.take().substr(1));

  while (!tokens.accept(";")) {
    if (!statement.arguments.empty()) tokens.expect(",");
    Argument argument = read_argument(tokens, 0);
    if (tokens.accept("|")) {
      argument = {.kind = Argument::pair, .parts = {argument, read_argument(tokens, 0)}};
    }
    statement.arguments.push_back(std::move(argument));
  }
  return statement;
}

}  // namespace overlab::ptx
