// ... 0x03 -> OpenSM 3.3.23
// ... 0x80 -> Fabric topology is not fat-tree - falling back to default routing
// ... 0x01 -> ucast_mgr_route: ftree: cannot build lid matrices
// ... 0x02 -> osm_ucast_mgr_process: minhop tables configured on all switches
#include "src/formats/health/routing_log.h"

#include <algorithm>
#include <utility>

#include "src/formats/multicast/opensm_log.h"

namespace ibverify {
namespace {

constexpr unsigned kErrorLevel = 0x01;
constexpr unsigned kSyslogLevel = 0x80;
constexpr size_t kMostReasons = 3;
constexpr size_t kMostFailures = 32;

class Reader {
 public:
  explicit Reader(const std::string& file) : log_{.file = file} {}

  void ReadLine(Scanner scan, uint64_t line) {
    unsigned level = 0;
    if (!TakeOpenSmLogPrefix(scan, level)) return;
    const std::string_view text = Trim(scan.rest());
    std::string_view engine;
    if (unsigned major = 0; scan.Take("OpenSM") && scan.Decimal(major)) {
      not_set_up_.clear();
      tried_.clear();
      reasons_.clear();
    } else if (scan.Take("osm_ucast_mgr_process:")) {
      if (scan.Until("tables configured on all switches", engine)) EndRouting(engine, line);
      if (scan.Take("No routing engine able")) EndRouting("", line);
    } else if (scan.Take("ucast_mgr_route:") && scan.Until(": cannot build", engine)) {
      AddFailure({std::string(engine), "could not route", line, std::exchange(reasons_, {})},
                 tried_);
    } else if (scan.Take("setup_routing_engine:") && scan.Take("cannot find or setup") &&
               scan.SkipPast("'") && scan.Until("'", engine)) {
      AddFailure({std::string(engine), "is unknown or could not be set up", line}, not_set_up_);
    } else if ((level == kErrorLevel || level == kSyslogLevel) && IsAboutRouting(text)) {
      if (reasons_.size() == kMostReasons) reasons_.erase(reasons_.begin());
      reasons_.emplace_back(text);
    }
  }

  RoutingLog Finish() && {
    // A log that ends between a failure and the next engine's success still shows the fallback.
    if (!tried_.empty()) EndRouting("", 0);
    return std::move(log_);
  }

 private:
  // Other errors may show keys, and have no place in a finding.
  static bool IsAboutRouting(std::string_view text) {
    const auto has = [&](std::string_view word) { return Scanner(text).SkipPast(word); };
    return (has("fabric") || has("ftree") || has("updn") || has("dnup") || has("root") ||
            has("torus") || has("lash") || has("sssp") || has("nue_") || has("ucast_file")) &&
           !has("key");
  }

  static void AddFailure(RoutingLog::Failure failure, std::vector<RoutingLog::Failure>& failures) {
    if (failures.size() < kMostFailures) failures.push_back(std::move(failure));
  }

  void EndRouting(std::string_view engine, uint64_t line) {
    log_.earlier_fallbacks += !log_.failures.empty();
    log_.engine = engine;
    log_.failures = not_set_up_;
    std::ranges::move(std::exchange(tried_, {}), std::back_inserter(log_.failures));
    if (engine.empty() && log_.failures.empty()) {
      log_.failures.push_back({"every engine", "failed", line});
    }
    reasons_.clear();
  }

  RoutingLog log_;
  std::vector<RoutingLog::Failure> not_set_up_;  // Since OpenSM last started.
  std::vector<RoutingLog::Failure> tried_;       // Since the last routing.
  std::vector<std::string> reasons_;
};

// A log is no dump: a crash or a rotation leaves zero bytes and overlong lines in it, which
// LineReader would refuse.
void Read(LineReader& lines, Documents& documents) {
  Reader reader(lines.name());
  Input& input = lines.input();
  for (std::string_view text; !(text = input.Peek(LineReader::kLookahead)).empty();) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    reader.ReadLine(Scanner(line.substr(0, std::min(line.find('\n'), LineReader::kLookahead))),
                    lines.line_number() + 1);
    lines.CountLines(line.ends_with('\n') ? 1 : 0);
    input.Consume(line.size());
  }
  documents.Add(std::move(reader).Finish());
}

bool Starts(std::string_view text) {
  Scanner scan(text);
  unsigned level = 0;
  return TakeOpenSmLogPrefix(scan, level);
}

}  // namespace

Format RoutingLogFormat() {
  return {.name = "OpenSM log", .starts = Starts, .read = Read, .bulky = true};
}

}  // namespace ibverify
