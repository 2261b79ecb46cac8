// No JSON library reads these files: before 24.01 they have bare words and
// trailing commas, and every version may write `inf` or `-nan`.
#include <fmt/core.h>

#include <algorithm>

#include "src/formats/perftest/fields.h"
#include "src/formats/perftest/formats.h"

namespace ibverify {
namespace perftest {
namespace {

// The two units are 119 times apart, so this much disagreement leaves no doubt.
constexpr double kUnitSlack = 4;

bool Starts(std::string_view text) {
  Scanner scan(text);
  const auto take = [&](std::string_view words) {
    return scan.Take(words) || (scan.AtEnd() && scan.NextLine() && scan.Take(words));
  };
  if (!(scan.Take("[") ? take("{") : scan.Take("{"))) return false;
  take("\"");
  return (scan.Take("test_info") || scan.Take("results")) && scan.Maybe("\"") && scan.Take(":") &&
         take("{") && text.find("_Test") != std::string_view::npos;
}

std::string_view Unquoted(std::string_view text) {
  text = Trim(text);
  return text.size() >= 2 && text.starts_with('"') && text.ends_with('"')
             ? text.substr(1, text.size() - 2)
             : text;
}

Figures::Role RoleOf(std::string_view key) {
  constexpr std::pair<std::string_view, Figures::Role> kRoles[] = {
      {"MsgSize", Figures::kBytes},        {"n_iterations", Figures::kIterations},
      {"BW_average", Figures::kAverage},   {"MsgRate", Figures::kRate},
      {"t_typical", Figures::kMedianTime}, {"t_avg", Figures::kMeanTime}};
  const auto* found = std::ranges::find(kRoles, key, [](const auto& role) { return role.first; });
  return found == std::end(kRoles) ? Figures::kOther : found->second;
}

class Reader {
 public:
  Reader(LineReader& lines, Documents& documents) : lines_(lines), documents_(documents) {}

  void Read() {
    for (std::string_view line; lines_.Next(line);) {
      if (depth_ == 0 && !line.starts_with('{') && !line.starts_with("[{")) {
        lines_.Skip();
      } else {
        ReadLine(line);
      }
    }
    if (depth_ != 0) lines_.Fail("the file ends inside a report");
  }

 private:
  void ReadLine(std::string_view line) {
    bool quoted = false;
    size_t start = 0;
    for (size_t at = 0; at < line.size(); ++at) {
      if (line[at] == '"') quoted = !quoted;
      if (quoted || (line[at] != '{' && line[at] != '}' && line[at] != ',')) continue;
      ReadMember(line.substr(start, at - start));
      start = at + 1;
      if (line[at] == '{') Open();
      if (line[at] == '}') Close();
    }
    ReadMember(line.substr(start));
  }

  void Open() {
    if (++depth_ > 2) lines_.Fail("perftest's reports do not nest this deep");
    if (depth_ > 1) return;
    run_ = {.file = lines_.name(), .line = lines_.line_number(), .is_json = true};
    figures_ = {};
  }

  void Close() {
    if (depth_ == 0) lines_.Fail("this brace closes nothing");
    if (--depth_ == 0) FinishRun();
  }

  void ReadMember(std::string_view member) {
    if (depth_ == 0 || Trim(member).empty()) return;
    Scanner scan(member);
    std::string_view key;
    if (!scan.Until(":", key)) lines_.Fail("expected 'name: value'");
    if (depth_ == 1) {
      in_results_ = Unquoted(key) == "results";
    } else if (in_results_) {
      ReadFigure(Unquoted(key), Unquoted(scan.rest()));
    } else if (Unquoted(key) == "test") {
      run_.setup.test = ParseTitle(Unquoted(scan.rest())).value_or("");
    } else {
      std::string name(Unquoted(key));
      std::ranges::replace(name, '_', ' ');
      ReadSettings(fmt::format("{}: {}", name, Unquoted(scan.rest())), run_.setup);
    }
  }

  void ReadFigure(std::string_view key, std::string_view text) {
    double value = 0;
    // Tools such as jq rewrite 0.000005 as 5e-06.
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end()) {
      lines_.Fail(fmt::format("{} is not a number", key));
    }
    const Figures::Role role = RoleOf(key);
    if (role != Figures::kOther && figures_.Has(role)) {
      lines_.Fail(fmt::format("{} is given twice", key));
    }
    figures_.Set(role, value);
  }

  void FinishRun() {
    const PerftestKind kind = run_.setup.Kind();
    if (kind == PerftestKind::kUnknown) lines_.Fail("this report does not name its test");
    const bool has_time = figures_.Has(Figures::kMedianTime) || figures_.Has(Figures::kMeanTime);
    const bool is_bandwidth = kind == PerftestKind::kBandwidth;
    if (!figures_.Has(Figures::kBytes) || !figures_.Has(Figures::kIterations) ||
        figures_.Has(Figures::kAverage) != is_bandwidth || has_time == is_bandwidth) {
      lines_.Fail("this report lacks its size or its figures; run perftest without --output");
    }
    const std::optional<double> unit = is_bandwidth ? figures_.InferUnit(kUnitSlack) : kGigabits;
    if (!unit) {
      lines_.Fail(
          "the bandwidth has no unit, and MsgSize x MsgRate does not tell which it is; "
          "give perftest's text output instead");
    }
    run_.setup.mean_latency = has_time && !figures_.Has(Figures::kMedianTime);
    run_.is_server = run_.setup.tx_depth.empty();
    run_.rows.push_back(figures_.Row(*unit, lines_));
    documents_.Add(std::move(run_));
  }

  LineReader& lines_;
  Documents& documents_;
  int depth_ = 0;
  bool in_results_ = false;
  PerftestRun run_;
  Figures figures_;
};

}  // namespace
}  // namespace perftest

Format PerftestJsonFormat() {
  return {.name = "perftest JSON",
          .starts = perftest::Starts,
          .read = [](LineReader& lines,
                     Documents& documents) { perftest::Reader(lines, documents).Read(); },
          .file_names = {"perftest_out.json"}};
}

}  // namespace ibverify
