#include "verify/report/reference/requirements.h"

#include <cmark.h>
#include <fmt/core.h>

#include <cstdlib>
#include <memory>

namespace ibverify {

extern const std::string_view kRequirementsMarkdown;  // The build defines it.

namespace {

// The other pages of the manual do not travel with a report, so a link becomes "text (page.md)".
void SpellOutLinks(cmark_node* parent) {
  for (cmark_node *node = cmark_node_first_child(parent), *next = nullptr; node != nullptr;
       node = next) {
    next = cmark_node_next(node);
    SpellOutLinks(node);
    if (cmark_node_get_type(node) != CMARK_NODE_LINK) continue;
    while (cmark_node* child = cmark_node_first_child(node)) cmark_node_insert_before(node, child);
    cmark_node* page = cmark_node_new(CMARK_NODE_TEXT);
    cmark_node_set_literal(page, fmt::format(" ({})", cmark_node_get_url(node)).c_str());
    cmark_node_replace(node, page);
    cmark_node_free(node);
  }
}

}  // namespace

std::vector<std::string_view> RequirementIds() {
  constexpr std::string_view kHeading = "\n## ";
  std::vector<std::string_view> ids;
  std::string_view rest = kRequirementsMarkdown;
  for (size_t start = 0; (start = rest.find(kHeading)) != std::string_view::npos;) {
    rest.remove_prefix(start + kHeading.size());
    ids.push_back(rest.substr(0, rest.find('\n')));
  }
  return ids;
}

std::string_view RequirementSection(std::string_view id) {
  const std::string heading = fmt::format("\n## {}\n", id);
  const size_t start = kRequirementsMarkdown.find(heading);
  if (start == std::string_view::npos) return {};
  const std::string_view rest = kRequirementsMarkdown.substr(start + heading.size());
  return rest.substr(0, rest.find("\n## "));
}

std::string RequirementHtml(std::string_view id) {
  const std::string_view section = RequirementSection(id);
  const std::unique_ptr<cmark_node, decltype(&cmark_node_free)> document(
      cmark_parse_document(section.data(), section.size(), CMARK_OPT_DEFAULT), cmark_node_free);
  SpellOutLinks(document.get());
  const std::unique_ptr<char, decltype(&std::free)> html(
      cmark_render_html(document.get(), CMARK_OPT_DEFAULT), std::free);
  return html.get();
}

}  // namespace ibverify
