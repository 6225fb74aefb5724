#include "report/markup.h"

#include <cmark-gfm-extension_api.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

#include "report/style.h"

// Its header, as conda-forge has it, includes a file that is not installed.
extern "C" void cmark_gfm_core_extensions_ensure_registered();

namespace overlab::report {
namespace {

void replace_with(cmark_node* node, cmark_node_type type, const std::string& text) {
  cmark_node* plain = cmark_node_new(type);
  cmark_node_set_literal(plain, text.c_str());
  cmark_node_replace(node, plain);
  cmark_node_free(node);
}

/// cmark would drop `vector<float>` as HTML, and would let a link or an image lead off the page.
void keep_as_text(cmark_node* node) {
  const cmark_node_type type = cmark_node_get_type(node);
  if (type == CMARK_NODE_HEADING) {
    cmark_node_set_heading_level(node, 3);
  } else if (type == CMARK_NODE_HTML_BLOCK) {
    replace_with(node, CMARK_NODE_CODE_BLOCK, cmark_node_get_literal(node));
  } else if (type == CMARK_NODE_HTML_INLINE) {
    replace_with(node, CMARK_NODE_TEXT, cmark_node_get_literal(node));
  } else if (type == CMARK_NODE_LINK || type == CMARK_NODE_IMAGE) {
    while (cmark_node* child = cmark_node_first_child(node)) cmark_node_insert_before(node, child);
    replace_with(node, CMARK_NODE_TEXT, fmt::format(" ({})", cmark_node_get_url(node)));
  }
}

}  // namespace

std::string Markup::escape(std::string_view text) {
  std::string html;
  for (const char c : printable(text, {.unicode = true})) {
    // clang-format off
    switch (c) {
      case '&': html += "&amp;"; break;
      case '<': html += "&lt;"; break;
      case '>': html += "&gt;"; break;
      case '"': html += "&quot;"; break;
      case '\'': html += "&#39;"; break;
      default: html += c;
    }
    // clang-format on
  }
  return html;
}

Markup from_markdown(std::string_view markdown) {
  const std::string text = printable(markdown, {.unicode = true});
  static std::mutex one_at_a_time;  // its parsers share a table of special characters
  const std::lock_guard lock(one_at_a_time);
  // cmark takes quadratic time over some texts, and pads each row of a table to the header's width.
  const auto cells = std::ranges::count(text, '|') * std::ranges::count(text, '\n');
  if (text.size() > 32'000 || cells > 200'000) return Markup().add("<pre>{}</pre>\n", text);

  static cmark_syntax_extension* const tables = [] {
    cmark_gfm_core_extensions_ensure_registered();
    return cmark_find_syntax_extension("table");
  }();
  const std::unique_ptr<cmark_parser, void (*)(cmark_parser*)> parser(
      cmark_parser_new(CMARK_OPT_DEFAULT), cmark_parser_free);
  cmark_parser_attach_syntax_extension(parser.get(), tables);
  cmark_parser_feed(parser.get(), text.data(), text.size());
  const std::unique_ptr<cmark_node, void (*)(cmark_node*)> root(cmark_parser_finish(parser.get()),
                                                                cmark_node_free);

  std::vector<cmark_node*> nodes{root.get()};
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (auto* child = cmark_node_first_child(nodes[i]); child != nullptr;
         child = cmark_node_next(child))
      nodes.push_back(child);
  }
  std::ranges::for_each(nodes, keep_as_text);

  const std::unique_ptr<char, void (*)(void*)> html(
      cmark_render_html(root.get(), CMARK_OPT_DEFAULT, nullptr), std::free);
  Markup markup;
  markup.html_ = html.get();
  return markup;
}

}  // namespace overlab::report
