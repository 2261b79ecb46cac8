#include "verify/matchers/matchers.h"

#include <gtest/gtest.h>

#include "verify/check.h"

namespace ibverify {
namespace {

using testing::HasSubstr;
using testing::Not;

Evidence Example(const std::string& name) { return ReadEvidence(std::vector{"examples/" + name}); }

TEST(Passes, AHealthyFabric) {
  EXPECT_THAT(Example("healthy"), Passes("topology.* route.*"));
  EXPECT_THAT(*Example("healthy").fabric, Passes("*"));
}

TEST(Passes, OnlyTheRequirementsThatHold) {
  const Evidence loop = Example("credit-loop");
  EXPECT_THAT(loop, Passes("route.reachable"));
  EXPECT_THAT(loop, Not(Passes("route.*")));
  EXPECT_THAT(Failures(loop), HasSubstr("route.credit-loop-free: 1 credit loop"));
}

TEST(Passes, NothingThatWasNotChecked) {
  const Fabric unrouted{.topology = Example("healthy").fabric->topology};
  EXPECT_THAT(Failures(unrouted, "topology.* route.*"), HasSubstr("no forwarding tables"));
  EXPECT_THAT(Failures(unrouted, "topology.* ruote.*"), HasSubstr("matches no requirement"));
}

TEST(Passes, FalsifiesAPropertyWithTheFindings) {
  const auto outcome = [](const std::string& name) {
    return rc::detail::checkTestable([&] { RC_ASSERT_PASSES(Example(name), "route.*"); });
  };
  EXPECT_TRUE(outcome("healthy").is<rc::detail::SuccessResult>());
  EXPECT_THAT(outcome("credit-loop").get<rc::detail::FailureResult>().description,
              HasSubstr("\n    L1_1 port 4 waits for L2_1 port 3"));
}

}  // namespace
}  // namespace ibverify
