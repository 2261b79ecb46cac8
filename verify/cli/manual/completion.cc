#include <fmt/format.h>

#include "verify/cli/manual/manual.h"
#include "verify/report/reference/requirements.h"

namespace ibverify {
namespace {

// Where it offers no word, `-o default` completes file names.
constexpr std::string_view kScript = R"script(# Bash completion for ibverify.
_ibverify() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  if ((COMP_CWORD == 1)); then
    words='{commands} --help --version'
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{options}    esac
  else
    case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}}" in
{values}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _ibverify ibverify
)script";

std::string Case(std::string_view pattern, const std::vector<std::string>& words) {
  return fmt::format("    {}) words='{}' ;;\n", pattern, fmt::join(words, " "));
}

}  // namespace

std::string BashCompletion(std::span<const Command> commands) {
  std::vector<std::string_view> names;
  std::string options;
  const std::vector<std::string_view> ids = RequirementIds();
  std::string values = Case("*' --only' | *' --require' | 'explain '*", {ids.begin(), ids.end()});
  for (const Command& command : commands) {
    names.push_back(command.name);
    std::vector<std::string> flags{"--help"};
    for (const Option& option : command.options) {
      const bool positional = !option.name.starts_with('-');
      if (!positional) flags.emplace_back(option.name);
      if (option.choices.empty()) continue;
      values += Case(fmt::format("'{} {}'", command.name, positional ? command.name : option.name),
                     option.choices);
    }
    options += Case(command.name, flags);
  }
  return fmt::format(kScript, fmt::arg("commands", fmt::join(names, " ")),
                     fmt::arg("options", options), fmt::arg("values", values));
}

}  // namespace ibverify
