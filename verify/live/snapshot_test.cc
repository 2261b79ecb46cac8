#include <gmock/gmock.h>

#include <algorithm>

#include "src/fabric/input_error.h"
#include "src/fabric/multicast/membership.h"
#include "src/formats/snapshot/sweep_details.h"
#include "verify/check.h"

namespace ibverify {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string kFirstRelease = "verify/live/testdata/first_release";

// The figures are those that the first release reported for its own snapshot.
TEST(Snapshot, OfTheFirstReleaseOpensWhole) {
  const Evidence evidence = ReadEvidence({&kFirstRelease, 1});
  EXPECT_EQ(std::ranges::count(evidence.sources, true, &SourceFile::used), 8);
  EXPECT_EQ(evidence.fabric->topology.cable_count(), 10);
  EXPECT_TRUE(evidence.fabric->path_sls && evidence.fabric->sl2vl);
  EXPECT_EQ(evidence.Find<Membership>()->groups.size(), 3);
  EXPECT_THAT(evidence.Find<Health>()->readings, testing::SizeIs(2));
  EXPECT_THAT(evidence.Find<Health>()->readings.back().reading.ports, testing::SizeIs(20));
  for (const std::string id :
       {"topology.consistent", "topology.link-rate", "topology.responsive", "route.reachable",
        "route.switch-reachable", "route.loop-free", "route.credit-loop-free", "route.minimal",
        "route.balanced", "port.errors", "sm.single-master", "mcast.delivers", "mcast.loop-free",
        "mcast.minimal-tree", "mcast.credit-loop-free", "snm.shared-mlid"}) {
    EXPECT_EQ(Check(evidence, {&id, 1}).at(0).status, Status::kPass) << id;
  }
}

Documents ReadDetails(const std::string& text) {
  const std::vector formats{SweepDetailsFormat()};
  return ReadDocuments("details", text, formats).documents;
}

TEST(SweepDetails, ReadsEveryKindOfRecordAsItWritesIt) {
  const std::string text =
      "ibverify details 1\n"
      "absent members the SA does not name the members; is --sa-key right?\n"
      "incomplete 0xC001\n"
      "switch 0x0002c90000200000 adaptive by-sl 0x00ff shield private-tables\n"
      "switch 0x0002c90000200001\n"
      "rates 0x0002c90000200000 1 supported 0x13 0x1e2 enabled 0x3 0xe2\n"
      "end 5\n";
  Documents documents = ReadDetails(text);
  const SweepDetails details = documents.Take<SweepDetails>().at(0);
  const AdaptiveSettings adaptive = documents.Take<AdaptiveSettings>().at(0);
  EXPECT_EQ(Name(details.rates.at(0).supported.ToRateSet().Best()), "4xNDR");
  EXPECT_EQ(Name(details.rates.at(0).enabled.ToRateSet().Best()), "4xHDR");
  EXPECT_EQ(adaptive.switches.at(0).sl_mask, 0xFF);
  EXPECT_EQ(FormatSweepDetails(details, adaptive), text);
}

TEST(SweepDetails, RefusesALaterVersionAndAMissingRecord) {
  EXPECT_THAT([] { ReadDetails("ibverify details 2\nend 0\n"); },
              ThrowsMessage<InputError>(HasSubstr("up to version 1")));
  EXPECT_THAT([] { ReadDetails("ibverify details 1\nincomplete 0xC001\nend 2\n"); },
              ThrowsMessage<InputError>(HasSubstr("details:3")));
}

}  // namespace
}  // namespace ibverify
