#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>

#include "verify/cli/conclude/conclude.h"
#include "verify/cli/manual/manual.h"
#include "verify/report/version.h"

namespace ibverify {
namespace {

constexpr std::string_view kPage = R"(.TH IBVERIFY 1 "" "ibverify {version}" "User Commands"
.nh
.ad l
.SH NAME
ibverify \- hold InfiniBand and RDMA evidence against requirements
.SH SYNOPSIS
{synopsis}.SH DESCRIPTION
.B ibverify
reads dumps, captures and measurements, holds them against requirements, and
names the cause of each failure.
.SH COMMANDS
{commands}.SH JUDGING OPTIONS
{judging}.SH EXIT STATUS
.TP
.B 0
What was asked about was checked, and holds. Warnings are allowed, unless
.B \-\-strict
is given.
.TP
.B 1
A requirement fails.
.TP
.B 2
Bad usage, unreadable or contradictory input, or something that was asked about
could not be checked.
.SH EXAMPLES
.nf
ibverify check /var/log \-\-html report.html
ibverify check /var/log \-\-write\-baseline fabric.toml
ibverify check /var/log \-\-baseline fabric.toml
ibverify whatif /var/log \-\-switch spine\-3
ibverify explain route.reachable
.fi
.SH SEE ALSO
.BR opensm (8),
.BR ibnetdiscover (8),
and the manual in
.IR /usr/share/doc/ibverify ,
where
.I requirements.md
explains each requirement.
)";

// The zero-width \& keeps a leading dot from starting a request.
std::string Roff(std::string_view text) {
  return "\\&" +
         absl::StrReplaceAll(std::string(text),
                             {{"\\", "\\e"}, {"-", "\\-"}, {"`", ""}, {"'", "\\(aq"}, {"\n", " "}});
}

std::string Usage(const Option& option) {
  if (!option.name.starts_with('-')) {
    return fmt::format("\\fI{}\\fR{}", Roff(option.name), option.repeats ? "..." : "");
  }
  const std::string name = fmt::format("\\fB{}\\fR", Roff(option.name));
  return option.value.empty() ? name : fmt::format("{} \\fI{}\\fR", name, Roff(option.value));
}

std::string Synopsis(const Command& command) {
  std::string text = fmt::format("\\fBibverify {}\\fR", command.name);
  for (const Option& option : command.options) {
    if (option.required) {
      text += " " + Usage(option);
    } else if (!option.name.starts_with('-')) {
      text += " [" + Usage(option) + "]";
    }
  }
  return text + " [\\fIOPTION\\fR]...\n.br\n";
}

std::string Item(const Option& option) {
  std::string help(option.help);
  if (!option.choices.empty()) help += fmt::format(" ({})", fmt::join(option.choices, ", "));
  const std::string short_name =
      option.short_name.empty() ? "" : fmt::format("\\fB{}\\fR, ", Roff(option.short_name));
  return fmt::format(".TP\n{}{}\n{}.\n", short_name, Usage(option), Roff(help));
}

}  // namespace

std::string ManPage(std::span<const Command> commands) {
  const std::vector<Option> shared = JudgingOptions();
  std::string synopsis;
  std::string sections;
  for (const Command& command : commands) {
    synopsis += Synopsis(command);
    sections += fmt::format(".SS {}\n{}.\n", command.name, Roff(command.summary));
    if (command.judges) sections += "It also takes the judging options.\n";
    for (const Option& option : command.options) {
      if (!command.judges || std::ranges::count(shared, option.name, &Option::name) == 0) {
        sections += Item(option);
      }
    }
  }
  std::string judging;
  for (const Option& option : shared) judging += Item(option);
  return fmt::format(kPage, fmt::arg("version", kVersion), fmt::arg("synopsis", synopsis),
                     fmt::arg("commands", sections), fmt::arg("judging", judging));
}

}  // namespace ibverify
