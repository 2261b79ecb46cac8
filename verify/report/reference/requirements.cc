#include "verify/report/reference/requirements.h"

#include <cmark.h>
#include <fmt/core.h>

#include <cstdlib>
#include <memory>

namespace ibverify {

extern const std::string_view kRequirementsMarkdown;  // The build defines it.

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
  const std::unique_ptr<char, decltype(&std::free)> html(
      cmark_markdown_to_html(section.data(), section.size(), CMARK_OPT_DEFAULT), std::free);
  return html.get();
}

}  // namespace ibverify
