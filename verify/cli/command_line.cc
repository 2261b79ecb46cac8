#include "verify/cli/command_line.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cerrno>

#include "verify/cli/claim_outputs.h"
#include "verify/cli/conclude/conclude.h"
#include "verify/report/printable.h"
#include "verify/report/suggest.h"
#include "verify/report/version.h"

namespace ibverify {
namespace {

void Declare(const Option& option, CLI::App& parser, Arguments& arguments) {
  const std::string_view name = option.name;
  std::string names(name);
  if (!option.short_name.empty()) names += "," + std::string(option.short_name);
  const bool positional = !name.starts_with('-');
  if (!positional && option.value.empty()) {
    parser.add_flag_callback(
        names, [&arguments, name] { arguments.Add(name, ""); }, std::string(option.help));
    return;
  }
  CLI::Option* declared =
      parser.add_option(names, CLI::callback_t(), std::string(option.help))
          ->each([&arguments, name](std::string value) { arguments.Add(name, std::move(value)); })
          ->type_name(std::string(option.value))
          ->required(option.required);
  if (option.repeats) declared->take_all();
  if (option.repeats && positional) declared->expected(1, -1)->allow_extra_args();
  if (!option.choices.empty()) declared->check(CLI::IsMember(option.choices));
}

// What to say if the first word is neither a command nor an option; else empty.
std::string ComplaintAboutCommand(const std::string& word, const std::vector<Command>& commands) {
  std::vector<std::string_view> names;
  for (const Command& command : commands) names.push_back(command.name);
  if (word.starts_with('-') || std::ranges::count(names, word) > 0) return "";
  const std::string guess = DidYouMean(word, names);
  return fmt::format(
      "'{}' is not a command{}", word,
      guess.empty() ? fmt::format("; the commands are {}", fmt::join(names, ", ")) : guess);
}

// What to say if a word that the parser left over is near one of the command's options; else empty.
std::string ComplaintAboutOption(const CLI::App& subparser, const Command& command) {
  std::vector<std::string_view> names;
  for (const Option& option : command.options) names.push_back(option.name);
  for (const std::string& word : subparser.remaining()) {
    const std::string name = word.substr(0, word.find('='));
    const std::string guess = name.starts_with('-') ? DidYouMean(name, names) : "";
    if (!guess.empty()) return fmt::format("{} has no option {}{}", command.name, name, guess);
  }
  return "";
}

int Refuse(const std::string& complaint, Console& console) {
  console.err << "ibverify: " << Printable(complaint) << '\n';
  return kExitUnusable;
}

}  // namespace

std::vector<Command> Commands() {
  std::vector<Command> commands{CheckCommand(),  TraceCommand(),    DiffCommand(),
                                RouteCommand(),  TrafficCommand(),  WhatifCommand(),
                                GenCommand(),    SnapshotCommand(), ReportCommand(),
                                RecordCommand(), ExplainCommand()};
  const std::vector<Option> judging = JudgingOptions();
  for (Command& command : commands) {
    if (command.judges)
      command.options.insert(command.options.end(), judging.begin(), judging.end());
  }
  return commands;
}

std::variant<Invocation, int> ParseCommandLine(std::vector<std::string> words, Console& console) {
  CLI::App parser("Checks that an InfiniBand or RDMA fabric behaves as it must.", "ibverify");
  parser.require_subcommand(0, 1);
  parser.set_version_flag("--version", "ibverify " + std::string(kVersion));
  parser.footer("Exit codes: 0 if all passes, 1 if a requirement fails, 2 on bad usage or input.");
  Invocation invocation;
  const std::vector<Command> commands = Commands();
  for (const Command& command : commands) {
    CLI::App* subparser =
        parser.add_subcommand(std::string(command.name), std::string(command.summary));
    // Declaring the options of every command would take longer than a small check does.
    if (std::ranges::count(words, command.name) == 0) continue;
    for (const Option& option : command.options) Declare(option, *subparser, invocation.arguments);
    subparser->callback([&] { invocation.command = command; });
  }
  if (!words.empty()) {
    const std::string complaint = ComplaintAboutCommand(words.front(), commands);
    if (!complaint.empty()) return Refuse(complaint, console);
  }
  try {
    std::ranges::reverse(words);  // CLI11 takes them from the back.
    parser.parse(words);
    if (invocation.command.run != nullptr) return invocation;
    console.err << parser.help();
    return kExitUnusable;
  } catch (const CLI::ParseError& error) {
    for (const Command& command : commands) {
      const std::string complaint =
          ComplaintAboutOption(*parser.get_subcommand(std::string(command.name)), command);
      if (!complaint.empty()) return Refuse(complaint, console);
    }
    return parser.exit(error, console.out, console.err) == 0 ? kExitHolds : kExitUnusable;
  }
}

int RunCommandLine(std::vector<std::string> words, Console& console) {
  try {
    const auto parsed = ParseCommandLine(std::move(words), console);
    const auto* invocation = std::get_if<Invocation>(&parsed);
    if (invocation == nullptr) return std::get<int>(parsed);
    ClaimOutputs(invocation->command.options, invocation->arguments, console.outputs);
    const int exit_code = invocation->command.run(invocation->arguments, console);
    // A reader such as `head` may leave early, which must not cost the files or the verdict.
    if (!console.out.flush() && errno != EPIPE) {
      throw std::runtime_error("cannot write to standard output");
    }
    console.outputs.Commit();
    return exit_code;
  } catch (const std::bad_alloc&) {
    console.err << "ibverify: out of memory\n";
  } catch (const std::exception& error) {
    console.err << "ibverify: " << Printable(error.what()) << '\n';
  }
  return kExitUnusable;
}

}  // namespace ibverify
