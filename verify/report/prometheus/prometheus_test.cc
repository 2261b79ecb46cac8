#include "verify/report/prometheus/prometheus.h"

#include <absl/strings/str_split.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <set>

namespace ibverify {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

std::vector<std::string> Lines(const Report& report) {
  return absl::StrSplit(RenderPrometheus(report), '\n', absl::SkipEmpty());
}

Entry Failing() {
  return {{.id = "a.b", .status = Status::kFail, .violations = 8, .metrics = {{"pairs", 0.5}}}};
}

TEST(Prometheus, GivesStatusesViolationsAndMetrics) {
  const Report report{.provenance = {.command = "check", .fabric = {{12, 32, 64}}},
                      .entries = {Failing()}};
  EXPECT_THAT(
      Lines(report),
      IsSupersetOf({R"(ibverify_passed{command="check"} 0)", "# TYPE ibverify_passed gauge",
                    R"(ibverify_requirement_status{command="check",id="a.b",status="fail"} 1)",
                    R"(ibverify_requirement_status{command="check",id="a.b",status="pass"} 0)",
                    R"(ibverify_requirement_violations{command="check",id="a.b"} 8)",
                    R"(ibverify_requirement_metric{command="check",id="a.b",metric="pairs"} 0.5)",
                    R"(ibverify_fabric_links{command="check"} 64)"}));
}

TEST(Prometheus, GivesNoCountOfViolationsForWhatWasSkipped) {
  const Report report{.entries = {{{.id = "a.b", .reason = "no tables"}}}};
  EXPECT_THAT(Lines(report),
              Contains(R"(ibverify_requirement_status{id="a.b",status="skipped"} 1)"));
  EXPECT_THAT(RenderPrometheus(report), Not(HasSubstr("violations")));
}

TEST(Prometheus, EscapesLabelsAndSpellsNumbersThatAreNotFinite) {
  Report report{.provenance = {.labels = {{"fabric", "a\"b\\c\n"}}}, .entries = {Failing()}};
  report.entries[0].metrics = {{"x", NAN}, {"y", -INFINITY}};
  EXPECT_THAT(RenderPrometheus(report),
              testing::AllOf(HasSubstr(R"(ibverify_passed{fabric="a\"b\\c\\x0a"} 0)"),
                             HasSubstr("metric=\"x\"} NaN\n"), HasSubstr("metric=\"y\"} -Inf\n")));
}

TEST(Prometheus, NeverRepeatsASeries) {
  const std::vector<std::string> lines = Lines({.entries = {Failing(), Failing()}});
  EXPECT_EQ(std::set(lines.begin(), lines.end()).size(), lines.size());
}

}  // namespace
}  // namespace ibverify
