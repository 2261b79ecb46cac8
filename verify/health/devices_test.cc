// port.ber, node.firmware and ibdiagnet.clean, on what ibdiagnet recorded of each device.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "verify/health/testing.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

// The raw, effective and symbol limits that a port is held to, as its finding gives them.
std::string LimitsOf(Speed speed, Fec fec, unsigned process_nm, Medium medium = Medium::kOptical) {
  const Guid guid{1};
  const std::string text =
      JudgeHealth("port.ber", {.firmware = {{.node = guid, .process_nm = process_nm}},
                               .bit_errors = {{guid, 1, speed, fec, 0.1, 0.1, 0.1}},
                               .media = {{guid, 1, medium}}})
          .witnesses.at(0)
          .text;
  std::vector<std::string> limits;
  for (size_t at = 0; (at = text.find("1e-", at)) != std::string::npos; at += 5) {
    limits.push_back(text.substr(at, 5));
  }
  return fmt::format("{}", fmt::join(limits, " "));
}

TEST(BitErrorLimits, GoBySpeedFecChipAndMedium) {
  EXPECT_EQ(LimitsOf(Speed::kNdr, Fec::kPlr, 7), "1e-05 1e-11 1e-14");
  EXPECT_EQ(LimitsOf(Speed::kNdr, Fec::kKp4, 7, Medium::kCopper), "1e-07 1e-13 1e-13");
  EXPECT_EQ(LimitsOf(Speed::kHdr, Fec::kPlr, 7), "1e-07 1e-13 1e-14");
  EXPECT_EQ(LimitsOf(Speed::kHdr, Fec::kPlr, 16), "1e-05 1e-13 1e-13");
  EXPECT_EQ(LimitsOf(Speed::kEdr, Fec::kStandardRs, 16), "1e-09 1e-13 1e-13");
}

TEST(BitErrorLimits, AreTheWidestThatFitWhatIsKnown) {
  EXPECT_EQ(LimitsOf(Speed::kEdr, Fec::kLowLatencyRs, 0), "1e-12 1e-13 1e-13");
  EXPECT_EQ(LimitsOf(Speed::kEdr, Fec::kUnknown, 7), "1e-12 1e-13 1e-13");
  EXPECT_EQ(LimitsOf(Speed::kEdr, Fec::kUnknown, 0), "1e-09 1e-13 1e-13");
  EXPECT_EQ(LimitsOf(Speed::kUnknown, Fec::kPlr, 7), "1e-05 1e-11 1e-14");
  // Any link is held to the symbol error rate that InfiniBand asks for.
  EXPECT_EQ(LimitsOf(Speed::kQdr, Fec::kNone, 7), "1e-12");
}

// Each rate is the raw one of a port whose limit is 1e-5.
Result WithRawRates(const std::vector<double>& rates, Speed speed = Speed::kHdr) {
  Health health;
  for (PortNum number = 1; const double rate : rates) {
    health.bit_errors.push_back({Guid{1}, number++, speed, Fec::kKp4, rate});
  }
  return JudgeHealth("port.ber", health);
}

TEST(BitErrorRate, WarnsOverHalfItsLimitAndFailsOverIt) {
  EXPECT_EQ(WithRawRates({5e-6, 0}).summary, "bit error rates are within limits on 2 ports");
  const Result near = WithRawRates({1e-5, 0});
  EXPECT_EQ(near.summary, "bit error rates are near their limits on 1 of 2 ports");
  EXPECT_THAT(near.witnesses.at(0).text, EndsWith("raw BER is 1e-05, near the limit of 1e-05"));
  const Result over = WithRawRates({1e-5, 2e-5, 3e-3});
  EXPECT_EQ(over.summary, "bit error rates are over their limits on 2 of 3 ports");
  EXPECT_EQ(MetricOf(over, "ports"), 3);
  EXPECT_THAT(OfEachWitness(over, &Witness::key), ElementsAre(EndsWith("/3"), EndsWith("/2")));
}

TEST(BitErrorRate, HasASizeThatGrowsWithEachPowerOfTen) {
  for (uint64_t size = 1; const double rate : {6e-6, 9e-5, 2e-4, 2e-3}) {
    EXPECT_EQ(WithRawRates({rate}).witnesses.at(0).size, size++) << rate;
  }
}

TEST(BitErrorRate, SaysWhatItCouldNotHoldToAnExactLimit) {
  EXPECT_THAT(WithRawRates({0, 0}, Speed::kNdr).summary,
              EndsWith("2 ports; 2 without cable data have the raw limit of optics"));
  const PortBitErrors port{Guid{1}, 1, Speed::kNdr, Fec::kKp4, 0};
  EXPECT_EQ(
      JudgeHealth("port.ber", {.bit_errors = {port}, .media = {{Guid{1}, 1, Medium::kCopper}}})
          .summary,
      "bit error rates are within limits on 1 port");
  EXPECT_EQ(WithRawRates({0.1}, Speed::kQdr).status, Status::kSkipped);
}

TEST(BitErrorRate, OfAPortThatTwoFilesGiveCountsOnce) {
  const PortBitErrors port{Guid{1}, 1, Speed::kHdr, Fec::kKp4, 0.1};
  EXPECT_EQ(JudgeHealth("port.ber", {.bit_errors = {port, port}}).violations, 1);
}

TEST(Firmware, IsHeldAgainstTheNewestOfTheSameBoard) {
  const NodeFirmware newest{Guid{1}, 4123, "MT_1", {20, 9, 1}};
  const auto beside_newest = [&](const NodeFirmware& other) {
    return JudgeHealth("node.firmware", {.firmware = {newest, other}}).summary;
  };
  EXPECT_EQ(beside_newest({Guid{2}, 4123, "MT_1", {20, 8, 7}}),
            "older firmware than others of the same type on 1 of 2 nodes");
  EXPECT_EQ(beside_newest({Guid{2}, 4129, "MT_1", {20, 8, 7}}),
            "2 nodes of 2 types, with one firmware for each");
  for (const NodeFirmware& unknown : {NodeFirmware{Guid{2}, 4123, "MT_1"},
                                      {Guid{2}, 4123, "", {1}},
                                      {Guid{2}, 4123, "N/A", {1}},
                                      {Guid{2}, 4123, "unknown", {1}}}) {
    EXPECT_EQ(beside_newest(unknown), "1 node of 1 type, with one firmware for each");
  }
}

// What a db_csv or a log records: one finding of each kind, as often as given.
IbdiagnetFindings Recorded(bool by_stage, uint64_t errors, uint64_t warnings) {
  const std::string name = by_stage ? "stage" : "row";
  IbdiagnetFindings file{.by_stage = by_stage};
  if (errors > 0) file.findings.push_back({.is_error = true, .name = name, .count = errors});
  if (warnings > 0) file.findings.push_back({.name = name, .count = warnings});
  return file;
}

TEST(IbdiagnetClean, AddsTheLogOnlyWhereItCountsMoreThanTheRows) {
  const auto keys = [](const IbdiagnetFindings& rows, const IbdiagnetFindings& log) {
    return OfEachWitness(JudgeHealth("ibdiagnet.clean", {.findings = {rows, log}}), &Witness::key);
  };
  const auto row = HasSubstr(" row "), stage = HasSubstr(" stage ");
  EXPECT_THAT(keys(Recorded(false, 2, 0), Recorded(true, 2, 0)), ElementsAre(row));
  EXPECT_THAT(keys(Recorded(false, 2, 0), Recorded(true, 3, 0)), ElementsAre(stage, row));
  EXPECT_THAT(keys(Recorded(false, 0, 2), Recorded(true, 0, 3)), ElementsAre(row));
  EXPECT_THAT(keys(Recorded(false, 0, 0), Recorded(true, 0, 3)), ElementsAre(stage));
}

TEST(IbdiagnetClean, TakesTheWorseOfTwoCopies) {
  const Result result =
      JudgeHealth("ibdiagnet.clean", {.findings = {Recorded(false, 2, 7), Recorded(false, 3, 1)}});
  EXPECT_EQ(result.summary, "ibdiagnet recorded 3 errors and 7 warnings");
  EXPECT_EQ(result.violations, 3);
}

TEST(IbdiagnetClean, GathersTheFindingsOfOneKindAtOnePort) {
  IbdiagnetFindings file;
  file.findings.assign(10, {true, "LINK_DOWN", Guid{0x10}, 2, "down"});
  file.findings.push_back({true, "BAD_NODE", Guid{0x10}, 0, "bad"});
  const Result result = JudgeHealth("ibdiagnet.clean", {.findings = {file}});
  EXPECT_THAT(OfEachWitness(result, &Witness::text),
              ElementsAre("0x0000000000000010 port 2: LINK_DOWN: down",
                          "0x0000000000000010: BAD_NODE: bad"));
  EXPECT_EQ(result.witnesses.at(0).violations, 10);
  EXPECT_EQ(result.witnesses.at(0).steps.size(), 8);
}

TEST(IbdiagnetClean, KeysAFindingByItsKindAndPlaceAndAddsUpItsCounts) {
  IbdiagnetFindings file;
  file.findings = {{.name = "SLOW", .node = Guid{0x10}, .port = 2, .count = 3},
                   {.name = "SLOW", .node = Guid{0x10}, .port = 2, .count = 4}};
  const Result result = JudgeHealth("ibdiagnet.clean", {.findings = {file}});
  EXPECT_EQ(result.summary, "ibdiagnet recorded no error and 7 warnings");
  EXPECT_EQ(result.violations, 7);
  EXPECT_EQ(result.witnesses.at(0).key, "warning SLOW 0x0000000000000010/2");
  EXPECT_EQ(result.witnesses.at(0).places.at(0).port, 2);
  EXPECT_EQ(MetricOf(result, "errors"), 0);
  EXPECT_EQ(MetricOf(result, "warnings"), 7);
}

TEST(Firmware, IsSkippedWhereNoNodeGaveItsBoard) {
  EXPECT_EQ(JudgeHealth("node.firmware", {.firmware = {{Guid{1}, 4123, "", {1}}}}).reason,
            "no node gave its PSID and firmware version");
}

TEST(Firmware, WarnsOfTheOlderNodeWhicheverComesFirst) {
  const NodeFirmware old{Guid{1}, 4123, "MT_1", {20, 9}}, current{Guid{2}, 4123, "MT_1", {20, 10}};
  for (const auto& nodes : {std::vector{old, current}, {current, old}}) {
    const Result result = JudgeHealth("node.firmware", {.firmware = nodes});
    EXPECT_EQ(result.status, Status::kWarn);
    EXPECT_THAT(OfEachWitness(result, &Witness::key), ElementsAre("0x0000000000000001"));
    EXPECT_EQ(MetricOf(result, "nodes"), 2);
  }
}

}  // namespace
}  // namespace ibverify
