#include "hw_tests/rigs/sim/live_fixture.h"

#include <fmt/core.h>

#include "hw_tests/equipment/settings.h"

namespace ibverify {

ProcessResult LiveTest::Ibverify(const std::vector<std::string>& words) const {
  ProcessSpec spec = rig().Agent(host(host_), "ibverify", words);
  spec.environment[kQuirksVariable] = quirks_;
  return rig().Run(host(host_), spec, 10 * kPatience);
}

EvidencePath LiveTest::Snapshot(std::vector<std::string> options) {
  const std::string path = fmt::format("{}/snapshot-{}", folder_.path(), ++snapshots_);
  options.insert(options.begin(), {"snapshot", "-o", path, kPatientTimeout});
  OutputOf(Ibverify(options), "ibverify snapshot");
  return path;
}

LiveTest::Json LiveTest::Report(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {"check", "--json", "-"});
  const ProcessResult run = Ibverify(arguments);
  if (run.exit_code > 1) Fail(run, "ibverify check");
  const Json report = Json::parse(run.out);
  Json results = {{"fabric", report.value("fabric", Json())}, {"verdict", report["verdict"]}};
  for (const Json& result : report["results"]) results[result["id"].get<std::string>()] = result;
  return results;
}

LiveTest::Json LiveTest::CheckLive(std::vector<std::string> options,
                                   std::vector<std::string> check_options) {
  const EvidencePath snapshot = Snapshot(options);
  options.insert(options.end(), check_options.begin(), check_options.end());
  options.insert(options.end(), {"--live", kPatientTimeout});
  check_options.push_back(snapshot);
  Json live = Report(options);
  Json saved = Report(check_options);
  // A snapshot always has one reading of the counters, so it is skipped for another reason.
  if (live["port.errors"]["status"] == saved["port.errors"]["status"]) {
    saved["port.errors"] = live["port.errors"];
  }
  EXPECT_EQ(Json::diff(live, saved), Json::array());
  return live;
}

}  // namespace ibverify
