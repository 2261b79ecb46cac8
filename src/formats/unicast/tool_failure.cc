#include "src/formats/unicast/tool_failure.h"

#include <algorithm>
#include <array>

#include "src/fabric/input_error.h"
#include "src/formats/failures/failures.h"
#include "src/formats/unicast/formats.h"

namespace ibverify {
namespace {

constexpr std::string_view kName = "a tool's error";

bool DumpsTables(std::string_view name) {
  constexpr std::array kTools{"dump_fts", "dump_lfts", "dump_mfts", "ibroute"};
  return std::ranges::any_of(kTools, [&](auto tool) { return Scanner(name).Take(tool); });
}

bool Starts(std::string_view text) {
  if (Scanner(text).Take("Failed to discover fabric") || SaysProgramDied(text, DumpsTables)) {
    return true;
  }
  // Some switches refuse the block after their last. Whether their table is whole shows in its
  // rows.
  return SaysProgramFailed(text, DumpsTables) &&
         !Scanner(text).SkipPast("linear forwarding table get failed");
}

void Read(LineReader& lines, Documents& documents) {
  constexpr uint64_t kMostLinesSearched = 200;
  constexpr uint64_t kShortFile = 20;
  constexpr size_t kMostQuoted = 200;
  std::string_view line;
  lines.Next(line);
  ToolFailure failure{lines.name(), lines.line_number(), std::string(line.substr(0, kMostQuoted))};
  // A second attempt may have worked.
  bool searched_out = false;
  while (!searched_out && lines.Next(line)) {
    searched_out = lines.line_number() > failure.line + kMostLinesSearched ||
                   line.find('\0') != std::string_view::npos;
    if (!searched_out) lines.Skip();
  }
  const bool ended = lines.input().Peek().empty();
  failure.data_follows = !ended && !searched_out;
  failure.file_is_short = ended && lines.line_number() <= kShortFile;
  documents.Add(std::move(failure));
}

}  // namespace

Format ToolFailureFormat() { return {.name = kName, .starts = Starts, .read = Read}; }

void RefuseToolFailures(const std::vector<ToolFailure>& failures, bool has_tables,
                        std::vector<SourceFile>& sources) {
  for (const ToolFailure& failure : failures) {
    const auto source = std::ranges::find(sources, failure.file, &SourceFile::path);
    if (source == sources.end() || (failure.data_follows && has_tables)) continue;
    if (source->named || source->format != kName || (failure.file_is_short && !has_tables)) {
      throw InputError(
          failure.file, failure.line,
          fmt::format("the tool that was to dump the tables failed: {}", failure.text));
    }
    source->used = false;
    source->note = "it quotes a tool's error, and holds no evidence";
  }
}

}  // namespace ibverify
