#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/color.h>

#include <ostream>

#include "src/fabric/input_error.h"
#include "verify/check.h"
#include "verify/cli/command.h"
#include "verify/report/reference/requirements.h"
#include "verify/report/suggest.h"

namespace ibverify {
namespace {

// The section is Markdown, which reads well as it is, but for the stars around bold text.
std::string ForTerminal(std::string_view id, bool colour) {
  const std::string section = fmt::format("**{}**\n{}", id, RequirementSection(id));
  const fmt::text_style bold = colour ? fmt::emphasis::bold : fmt::text_style();
  std::string text;
  bool in_stars = false;
  for (const absl::string_view piece : absl::StrSplit(section, "**")) {
    text += fmt::format(in_stars ? bold : fmt::text_style(), "{}", std::string(piece));
    in_stars = !in_stars;
  }
  return text;
}

int Run(const Arguments& arguments, Console& console) {
  const std::vector<std::string_view> all = RequirementIds();
  if (!arguments.Has("ID")) {
    for (const std::string_view id : all) console.out << id << '\n';
    return kExitHolds;
  }
  std::string text;
  for (const std::string& word : arguments.All("ID")) {
    const std::string glob = absl::AsciiStrToLower(word);
    const size_t before = text.size();
    for (const std::string_view id : all) {
      if (Selects({&glob, 1}, id))
        text += (text.empty() ? "" : "\n") + ForTerminal(id, console.colour);
    }
    if (text.size() > before) continue;
    const std::string guess = DidYouMean(word, all);
    throw InputError(fmt::format("no requirement is called '{}'{}", word,
                                 guess.empty() ? "; `ibverify explain` lists them all" : guess));
  }
  console.out << text;
  return kExitHolds;
}

}  // namespace

Command ExplainCommand() {
  return {.name = "explain",
          .summary = "Say what a requirement means, why it matters and how to fix a failure",
          .options = {{.name = "ID",
                       .help = "Such as route.reachable or 'route.*'; without one, list them all",
                       .repeats = true}},
          .run = Run};
}

}  // namespace ibverify
