// Reads the top level of a PTX text. A function's body gets only a quick look, for the shared
// variables that it declares and the names that it uses.
#include <algorithm>

#include "base/error.h"
#include "sim/ptx/read/program.h"

namespace overlab::ptx {
namespace {

enum class Linkage { internal, visible, weak, external };

std::string unquote(std::string_view quoted) {
  std::string text;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] != '\\') {
      text += quoted[i];
    } else if (i + 4 < quoted.size() && quoted[i + 1] >= '0' && quoted[i + 1] <= '3') {
      text += static_cast<char>((quoted[i + 1] & 7) << 6 | (quoted[i + 2] & 7) << 3 |
                                (quoted[i + 3] & 7));
      i += 3;
    } else {
      text += quoted[++i];
    }
  }
  return text;
}

bool is_polling_load(std::string_view word) {
  const auto has = [&](std::string_view part) { return word.find(part) != word.npos; };
  return word.starts_with("ld.") && !has(".shared") &&
         (has(".volatile") || has(".relaxed") || has(".acquire"));
}

class TextReader {
 public:
  TextReader(std::string ptx, Program& program)
      : program_(program),
        index_(program.texts.size()),
        text_(program.texts.emplace_back(Text{.ptx = std::move(ptx)})),
        tokens_(text_.ptx) {}

  void read() {
    tokens_.expect(".version");
    tokens_.take();
    while (!tokens_.at_end()) {
      if (!read_setting()) read_symbol();
    }
  }

 private:
  bool read_setting() {
    if (tokens_.accept(".target")) {
      do {
        if (tokens_.take() == "debug") text_.debug = true;
      } while (tokens_.accept(","));
    } else if (tokens_.accept(".address_size")) {
      tokens_.expect("64");
    } else if (tokens_.accept(".file")) {
      const u64 number = tokens_.number();
      text_.files[number] = unquote(tokens_.take());
      while (tokens_.accept(",")) tokens_.take();
    } else if (tokens_.accept(".section")) {
      tokens_.skip_past("}");
    } else if (tokens_.accept(".pragma")) {
      tokens_.skip_past(";");
    } else if (tokens_.accept(".alias")) {
      const std::string_view alias = tokens_.name();
      tokens_.expect(",");
      const Symbol* symbol = program_.find(tokens_.name(), index_);
      if (symbol != nullptr) define(alias, *symbol, Linkage::weak, text_.symbols);
      tokens_.expect(";");
    } else {
      return false;
    }
    return true;
  }

  void read_symbol() {
    Linkage linkage = Linkage::internal;
    if (tokens_.accept(".visible")) linkage = Linkage::visible;
    if (tokens_.accept(".weak") || tokens_.accept(".common")) linkage = Linkage::weak;
    if (tokens_.accept(".extern")) linkage = Linkage::external;

    if (tokens_.peek() == ".entry" || tokens_.peek() == ".func") {
      read_function(linkage);
    } else if (at_variable()) {
      read_variable(linkage, text_.symbols);
    } else {
      tokens_.unexpected();
    }
  }

  /// False if an earlier definition stands.
  bool define(std::string_view name, Symbol symbol, Linkage linkage, Symbols& scope) {
    symbol.weak = linkage == Linkage::weak;
    const bool visible = linkage == Linkage::visible || linkage == Linkage::weak;
    const auto [place, added] = (visible ? program_.visible : scope).emplace(name, symbol);
    if (added) return true;
    if (!place->second.weak || symbol.weak) return false;
    place->second = symbol;
    return true;
  }

  bool at_variable() const {
    return tokens_.peek() == ".global" || tokens_.peek() == ".const" || tokens_.peek() == ".shared";
  }

  void read_variable(Linkage linkage, Symbols& scope) {
    const std::string_view space = tokens_.take();
    const Declaration declared = read_declaration(tokens_);
    Initialiser value;
    if (tokens_.accept("=")) value = read_initialiser(tokens_, declared.type);
    tokens_.expect(";");

    const bool dynamic_shared = space == ".shared" && declared.size == 0;
    if (linkage == Linkage::external && !dynamic_shared) return;
    if (space == ".shared") {
      const Symbol symbol = {Symbol::shared, static_cast<u32>(program_.shared.size())};
      if (define(declared.name, symbol, linkage, scope)) program_.shared.push_back(declared);
      return;
    }
    const Symbol symbol = {Symbol::variable, static_cast<u32>(program_.variables.size())};
    if (!define(declared.name, symbol, linkage, scope)) return;
    program_.variables.push_back({
        .name = std::string(declared.name),
        .space = space == ".const"  ? Variable::Space::constant
                 : declared.managed ? Variable::Space::managed
                                    : Variable::Space::global,
        .size = std::max<u64>({declared.size, value.bytes.size(), 1}),
        .alignment = declared.alignment,
        .text = index_,
    });
    program_.initialisers.push_back(std::move(value));
  }

  std::vector<Declaration> read_parameters() {
    std::vector<Declaration> parameters;
    if (!tokens_.accept("(")) return parameters;
    while (!tokens_.accept(")")) {
      tokens_.expect(".param");
      parameters.push_back(read_declaration(tokens_));
      tokens_.accept(",");
    }
    return parameters;
  }

  void read_function(Linkage linkage) {
    Definition& function = program_.definitions.emplace_back();
    function.text = index_;
    function.is_kernel = tokens_.take() == ".entry";
    if (tokens_.accept(".attribute")) tokens_.skip_past(")");
    function.results = read_parameters();
    function.name = tokens_.name();
    function.parameters = read_parameters();
    while (tokens_.peek() != "{") {
      const std::string_view word = tokens_.take();
      if (word == ";") {  // only a prototype
        program_.definitions.pop_back();
        return;
      }
      if (word == ".pragma") tokens_.skip_past(";");
      if (word == ".maxntid" || word == ".reqntid") {
        function.max_threads = tokens_.count(1 << 16);
        while (tokens_.accept(",")) function.max_threads *= tokens_.count(1 << 16);
      }
    }
    look_at_body(function);
    const Symbol symbol = {Symbol::function, static_cast<u32>(program_.definitions.size() - 1)};
    if (!define(function.name, symbol, linkage, text_.symbols)) program_.definitions.pop_back();
  }

  void look_at_body(Definition& function) {
    const char* start = tokens_.take().data() + 1;
    bool in_call = false;
    for (std::size_t depth = 1; depth > 0;) {
      if (at_variable()) {
        read_variable(Linkage::internal, function.symbols);
        continue;
      }
      const bool is_name = tokens_.at_name();
      const std::string_view word = tokens_.take();
      if (word == "{") {
        ++depth;
      } else if (word == "}") {
        --depth;
        function.body = {start, word.data()};
      } else if (word == ";") {
        in_call = false;
      } else if (word == ".local") {
        function.local_bytes += read_declaration(tokens_).size;
      } else if (word == ".callprototype" || word == ".calltargets") {
        function.calls_indirectly = true;
      } else if (word == "call" || word == "call.uni") {
        in_call = true;
      } else if (word.starts_with("%clock") || word.starts_with("%globaltimer")) {
        function.reads_clock = true;
      } else if (is_polling_load(word)) {
        function.polls = true;
      } else if (word.starts_with("%envreg")) {
        function.uses_grid_group = true;
      } else if (word.starts_with("%reserved_smem")) {
        function.uses_reserved_shared = true;
      } else if (is_name && word[0] != '%' && word.find('.') == word.npos &&
                 tokens_.peek() != ":") {
        (in_call ? function.called : function.mentioned).push_back(word);
      }
    }
  }

  Program& program_;
  std::size_t index_;
  Text& text_;
  Tokens tokens_;
};

}  // namespace

void read_text(std::string ptx, Program& program) { TextReader(std::move(ptx), program).read(); }

}  // namespace overlab::ptx
