// The fixture of the tests that run `check --live` and `snapshot` on the sim rig.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "hw_tests/rigs/sim/sim_rig.h"
#include "hw_tests/subnet/subnet_suite.h"

namespace ibverify {

class LiveTest : public SubnetTest {
 protected:
  using Json = nlohmann::json;

  // Nodes of the tree that each test starts with.
  static constexpr char kLeaf[] = "S-0002c90000200002";   // L1_2, far from the first host.
  static constexpr char kSpine[] = "S-0002c90000200013";  // L3_3
  static constexpr char kPatientTimeout[] = "--timeout=10000";

  static SimRig& sim() { return dynamic_cast<SimRig&>(rig()); }
  static void Console(const std::string& line) { sim().ibsim().Command(line); }

  // These run on `host_` and meet `quirks_`.
  ProcessResult Ibverify(const std::vector<std::string>& words) const;
  EvidencePath Snapshot(std::vector<std::string> options = {});
  // The results of `check` by id, with "fabric" and "verdict".
  Json Report(std::vector<std::string> arguments) const;
  // Also expects a snapshot to give the very same. Only `check` gets `check_options`.
  Json CheckLive(std::vector<std::string> options = {},
                 std::vector<std::string> check_options = {});

  static std::string Witnesses(const Json& result) { return result["witnesses"].dump(); }

  size_t host_ = 0;
  std::string quirks_;
  TemporaryFolder folder_;

 private:
  unsigned snapshots_ = 0;
};

}  // namespace ibverify
