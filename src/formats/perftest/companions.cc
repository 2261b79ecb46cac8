#include <fmt/core.h>

#include <filesystem>

#include "src/formats/perftest/fields.h"
#include "src/formats/perftest/formats.h"
#include "src/formats/perftest/messages.h"

namespace ibverify {
namespace perftest {
namespace {

// Any program may have written a file of such a name, so nothing in it is an error.
void ReadCompanion(LineReader& lines, Documents& documents) {
  PerftestNote note{.subject = lines.name()};
  const std::string name = std::filesystem::path(lines.name()).filename();
  const bool is_stderr = Scanner(name).SkipPast(".stderr") || Scanner(name).SkipPast(".err");
  std::string_view text = lines.input().Peek(1 << 20);
  const bool is_empty = text.find_first_not_of(" \t\r\n") == text.npos;
  const bool is_one_line = text.find('\n') >= text.find_last_not_of(" \t\r\n");
  while (!text.empty() && (note.failure.empty() || IsStop(note.failure))) {
    const std::string_view whole_line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(whole_line.size() + 1, text.size()));
    const std::string_view line = Trim(whole_line);
    lines.CountLines(1);
    std::optional<int> status = ParseExitStatus(line);
    Scanner scan(line);
    if (int number = 0; (is_one_line || !is_stderr) && scan.Decimal(number) && scan.AtEnd()) {
      status = number;
    }
    if (status && note.exit_status.value_or(0) == 0) note.exit_status = status;
    const std::string failure = status.value_or(0) != 0 ? fmt::format("exit status {}", *status)
                                : IsFailure(line)       ? std::string(line.substr(0, 200))
                                                        : "";
    if (!failure.empty() && (note.failure.empty() || !IsStop(failure))) {
      note.failure = Located(lines, failure);
    }
  }
  if (!is_stderr && !note.exit_status && note.failure.empty() &&
      (is_empty || Scanner(name).SkipPast(".exit"))) {
    note.failure = fmt::format("{}: {} where an exit status is expected", lines.name(),
                               is_empty ? "the file is empty" : "there is no number");
  }
  documents.Add(std::move(note));
}

struct ListedRun {
  std::string_view name;
  int client = 0;
  int server = 0;
};

std::optional<ListedRun> ParseListedRun(std::string_view line) {
  Scanner scan(line);
  ListedRun run;
  if (!(scan.Word(run.name) && scan.Take("client=") && scan.Decimal(run.client))) {
    return std::nullopt;
  }
  if (scan.Take("server=")) scan.Decimal(run.server);
  return scan.SkipPast(":") && scan.Take("ib_") ? std::optional(run) : std::nullopt;
}

void ReadRunList(LineReader& lines, Documents& documents) {
  const std::filesystem::path folder = std::filesystem::path(lines.name()).parent_path();
  for (std::string_view line; lines.Next(line);) {
    const std::optional<ListedRun> run = ParseListedRun(line);
    if (!run) {
      lines.Skip();
      continue;
    }
    PerftestNote note{.subject = folder / run->name, .exit_status = run->client, .is_listed = true};
    if (run->client != 0 || run->server != 0) {
      note.failure =
          Located(lines, run->client != 0 ? fmt::format("the client exited with {}", run->client)
                                          : fmt::format("the server exited with {}", run->server));
    }
    documents.Add(PerftestNote{
        .subject = note.subject + ".server", .failure = note.failure, .is_listed = true});
    documents.Add(std::move(note));
  }
}

}  // namespace
}  // namespace perftest

Format PerftestCompanionFormat() {
  return {.name = kPerftestCompanion,
          .starts = [](std::string_view) { return false; },
          .read = perftest::ReadCompanion,
          .file_names = {"*.stderr", "*.stderr.txt", "*.stderr.log", "*.err", "*.exit",
                         "*.exit.txt", "*.exit_status", "*.exit_code", "*.exitcode", "*.status",
                         "*.status.txt", "*.rc"},
          .read_by_name = true};
}

Format PerftestRunListFormat() {
  return {
      .name = kPerftestRunList,
      .starts = [](std::string_view text) { return perftest::ParseListedRun(text).has_value(); },
      .read = perftest::ReadRunList};
}

}  // namespace ibverify
