// The sections of docs/requirements.md, which is built into the program.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ibverify {

// The id of every requirement of every command, in the order of the page.
std::vector<std::string_view> RequirementIds();

// The Markdown under the heading `## id`; empty if there is none.
std::string_view RequirementSection(std::string_view id);

// The same as well-formed HTML, without links.
std::string RequirementHtml(std::string_view id);

}  // namespace ibverify
