// The fixture and matchers of the suites that test a subnet manager.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "hw_tests/rigs/subnet.h"
#include "hw_tests/rigs/suite.h"
#include "hw_tests/subnet/waivers.h"
#include "verify/evidence/result.h"

namespace ibverify {

// A rig that can be recabled starts each test as a fresh fat tree. A lab stays as it is.
class SubnetTest : public RigTest {
 protected:
  void SetUp() override;
  void TearDown() override;

  static Subnet& subnet() { return rig().subnet(); }
  // The n-th host, counting round.
  static Host host(size_t n);
  // Also records the version of OpenSM with the test's result.
  static void RestartSm(const SmSettings& settings, const Host& on = host(0));
};

// Those of the command line.
const Waivers& CurrentWaivers();

using Results = std::vector<Result>;

Topology TopologyOf(const EvidencePath& evidence);
Results Checked(const EvidencePath& evidence);
// `trace` is what Subnet::TraceMads() gave between the two, if anything.
Results Diffed(const EvidencePath& before, const EvidencePath& after,
               const EvidencePath& trace = {});

const Result& ResultOf(const Results& results, std::string_view id);

// Every requirement that the space-separated globs select was checked, and does not fail; with
// --strict, it does not warn either. Publishes each result for `ibverify report`.
testing::Matcher<const Results&> Satisfy(const std::string& globs);

// The requirement fails as the section `fault` of docs/opensm-faults.md says, and the baseline
// waives that; or it passes, with a note that the fault is mended. Publishes the result.
testing::Matcher<const Results&> ShowKnownFault(const std::string& fault, const std::string& id);

// Results print as the ids of those that fail; the matchers explain the rest.
void PrintTo(const Results& results, std::ostream* out);

}  // namespace ibverify
