// What port.errors makes of counters that rise, fall, stick or go unread.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "src/fabric/input_error.h"
#include "verify/health/testing.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

constexpr uint64_t kStuck = 0xFFFF;
constexpr size_t kSymbol = 0, kDowned = 2, kRelay = 5;

CountedPort PortOfLid2(PortNum number) { return {.lid = Lid{2}, .number = number}; }

CounterReading Counts(const ErrorCounts& counts, std::string_view tool = "perfquery") {
  return {.tool = tool, .ports = {{PortOfLid2(1), counts}}};
}
CounterReading Symbols(uint64_t count) { return Counts({count}); }
CounterReading Wide(uint64_t count) {
  CounterReading reading = Symbols(count);
  reading.extended = {PortOfLid2(1)};
  return reading;
}
// A file that lists these ports, each with `count` symbol errors.
CounterReading Listing(const std::vector<PortNum>& numbers, uint64_t count = 0) {
  CounterReading reading{.tool = "perfquery"};
  for (const PortNum number : numbers) {
    reading.ports[reading.order.emplace_back(PortOfLid2(number))] = {count};
  }
  return reading;
}

// Oldest first. Those without a file's name get "file1", "file2" and so on.
Health InOrder(const std::vector<CounterReading>& readings) {
  Health health;
  for (CounterReading reading : readings) {
    const size_t argument = health.readings.size() + 1;
    if (reading.file.empty()) reading.file = fmt::format("file{}", argument);
    health.readings.push_back({std::move(reading), argument});
  }
  return health;
}
Result Errors(const Health& health) { return JudgeHealth("port.errors", health); }
Result Errors(const std::vector<CounterReading>& readings) { return Errors(InOrder(readings)); }

// "rose 3", "stuck", or nothing.
std::string Outcome(const std::vector<CounterReading>& readings) {
  const Result result = Errors(readings);
  if (result.status == Status::kFail) return fmt::format("rose {}", result.witnesses.at(0).size);
  if (result.status == Status::kPass) return "";
  const std::string& key = result.witnesses.at(0).key;
  return key.substr(key.rfind(' ') + 1);
}

TEST(Counter, ThatIsStuckShowsARiseOnlyOnceItWasCleared) {
  EXPECT_EQ(Outcome({Symbols(kStuck - 4), Symbols(kStuck)}), "rose 4");
  EXPECT_EQ(Outcome({Symbols(kStuck), Symbols(kStuck)}), "stuck");
  EXPECT_EQ(Outcome({Symbols(kStuck), Symbols(3)}), "rose 3");
  EXPECT_EQ(Outcome({Symbols(kStuck), Symbols(0)}), "");
}

TEST(Counter, ThatIsStuckSaysOnlyThatItsWideTwinIsNoLower) {
  EXPECT_EQ(Outcome({Symbols(kStuck), Wide(kStuck)}), "stuck");
  EXPECT_EQ(Outcome({Symbols(kStuck), Wide(70'000)}), "stuck");
  EXPECT_EQ(Outcome({Symbols(kStuck), Wide(3)}), "rose 3");
  EXPECT_EQ(Outcome({Wide(70'000), Symbols(kStuck)}), "stuck");
  EXPECT_EQ(Outcome({Wide(kStuck), Symbols(kStuck)}), "");
}

TEST(Counter, OfTwoToolsRisesByTheLargerFigureAndSticksInEither) {
  EXPECT_EQ(Outcome({Counts({1}, "a"), Counts({8}, "a"), Counts({1}, "b"), Counts({3}, "b")}),
            "rose 7");
  const CounterReading symbols = Counts({kStuck}, "a"), downed = Counts({0, 0, 0xFF}, "b");
  const Result result = Errors({symbols, symbols, downed, downed});
  EXPECT_THAT(result.witnesses.at(0).text,
              HasSubstr(": SymbolErrorCounter, LinkDownedCounter can count no higher"));
  EXPECT_EQ(result.witnesses[0].size, 2);
  EXPECT_EQ(result.summary, "no error counter rose on 2 ports");
}

TEST(Counter, InFilesOfUnknownOrderIsFlaggedThoughAnotherToolsAreOrdered) {
  Health health = InOrder({Counts({5}, "a"), Counts({2}, "a"), Counts({1}, "b"), Counts({2}, "b")});
  health.readings[1].argument = health.readings[0].argument;
  const Witness witness = Errors(health).witnesses.at(0);
  EXPECT_EQ(witness.size, 3);
  EXPECT_THAT(witness.steps, ElementsAre(HasSubstr("if it was cleared instead")));
}

TEST(Counter, ThatIsEqualInFilesOfUnknownOrderLeavesNoDoubt) {
  Health health = InOrder({Symbols(1), Symbols(1), Symbols(2)});
  health.readings[1].argument = health.readings[0].argument;
  EXPECT_THAT(Errors(health).witnesses.at(0).steps, testing::IsEmpty());
}

TEST(ErrorLimit, AllowsARiseUpToItAndIsNamedBeyond) {
  const auto with_limit_5 = [](const ErrorCounts& rise) {
    Health health = InOrder({Counts({}), Counts(rise)});
    health.error_limits[kSymbol] = 5;
    return Errors(health);
  };
  EXPECT_EQ(with_limit_5({}).summary, "no error counter rose on 1 port");
  EXPECT_EQ(with_limit_5({5}).summary, "no error counter rose past its limit on 1 port");
  const Witness witness = with_limit_5({6, 0, 1}).witnesses.at(0);
  EXPECT_EQ(witness.text,
            "lid 2 port 1: SymbolErrorCounter rose by 6 (the limit is 5), LinkDownedCounter rose "
            "by 1");
  EXPECT_EQ(witness.size, 7);
}

TEST(RelayErrors, AloneHaveAKeyOfTheirOwnThatAWaiverOfThePortCovers) {
  ErrorCounts rise{};
  rise[kRelay] = 40;
  const Result relay = Errors({Counts({}), Counts(rise)});
  EXPECT_EQ(relay.summary, "only relay errors rose on 1 of 1 port");
  EXPECT_EQ(relay.witnesses.at(0).key, "lid 2/1 relay");
  EXPECT_THAT(relay.witnesses[0].part_keys, ElementsAre("lid 2/1"));
  EXPECT_EQ(relay.witnesses[0].size, 40);
  rise[kDowned] = 2;
  const Witness both = Errors({Counts({}), Counts(rise)}).witnesses.at(0);
  EXPECT_EQ(both.key, "lid 2/1");
  EXPECT_EQ(both.size, 2);
}

TEST(Reading, ThatIsTheStartOfItsNeighbourIsRefusedAsCutShort) {
  const auto refuses = [](const char* text) {
    return testing::ThrowsMessage<InputError>(HasSubstr(text));
  };
  EXPECT_THAT(
      [] {
        Errors({Listing({1, 2, 3}), Listing({1, 2})});
      },
      refuses("file2: a reading stops after 2 ports"));
  EXPECT_THAT(
      [] {
        Errors({Listing({1}), Listing({1}), Listing({1, 2})});
      },
      refuses("after 1 port"));
  // A rise is a finding all the same, and a third reading may make up for it.
  EXPECT_EQ(Errors({Listing({1, 2}), Listing({1}, 1)}).status, Status::kFail);
  EXPECT_EQ(Errors({Listing({1, 2}), Listing({1}), Listing({1, 2})}).status, Status::kPass);
}

TEST(Reading, OfOtherPortsLeavesThoseUnread) {
  const Result result = Errors({Listing({1}), Listing({1}), Listing({2, 3})});
  EXPECT_THAT(OfEachWitness(result, &Witness::text),
              ElementsAre("the counters of 2 ports were not read twice"));
  EXPECT_EQ(result.violations, 2);
  EXPECT_EQ(MetricOf(result, "ports"), 1);
}

TEST(Reading, AloneNamesItsFirstStuckPortAndCountsTheOthers) {
  EXPECT_THAT(Errors({Listing({1, 2})}).reason, EndsWith("--interval"));
  EXPECT_THAT(Errors({Listing({1}, kStuck)}).reason, EndsWith("clear it with perfquery -R"));
  EXPECT_THAT(Errors({Listing({1, 2, 3}, kStuck)}).reason,
              testing::ContainsRegex("First see to lid 2 port 1: [^.]*, and so for 2 more ports$"));
}

CounterReading RiseInRun(uint64_t rise, int64_t unix_ms, const std::string& file) {
  CounterReading reading = Symbols(rise);
  reading.rises = true;
  reading.unix_ms = unix_ms;
  reading.file = file;
  return reading;
}

TEST(RiseWithinARun, IsThatOfTheLatestRunAndIsNotAddedToTheRiseBetweenRuns) {
  EXPECT_EQ(Outcome({RiseInRun(9, 1, "old"), RiseInRun(2, 2, "new")}), "rose 2");
  EXPECT_EQ(Outcome({RiseInRun(9, 1, "old"), RiseInRun(0, 2, "new")}), "");
  EXPECT_EQ(Outcome({Symbols(1), Symbols(6), RiseInRun(2, 2, "new")}), "rose 5");
}

TEST(RiseWithinARun, CannotShowOnACounterThatIsStuckInThatRun) {
  EXPECT_EQ(Outcome({Symbols(kStuck), RiseInRun(0, 1, "file1")}), "stuck");
  EXPECT_EQ(Outcome({Symbols(kStuck), RiseInRun(0, 1, "another")}), "");
  const CounterReading downed = Counts({0, 0, 0xFF}, "other tool");
  EXPECT_EQ(
      Errors({Symbols(kStuck), RiseInRun(0, 1, "file1"), downed, downed}).witnesses.at(0).size, 2);
}

TEST(RiseWithinARun, IsNoAnswerToSince) {
  Health health = InOrder({RiseInRun(0, 1, "new")});
  health.has_since = true;
  const Result result = Errors(health);
  EXPECT_EQ(result.status, Status::kSkipped);
  EXPECT_THAT(result.asked_by, ElementsAre("--since"));
}

TEST(ErrorLimit, AsksForTheCounters) {
  Health health;
  EXPECT_THAT(Errors(health).asked_by, testing::IsEmpty());
  health.error_limits[kSymbol] = 5;
  EXPECT_THAT(Errors(health).asked_by, ElementsAre("--error-limit"));
}

TEST(PortWithErrors, IsKeyedByGuidWhereATopologyGivesOne) {
  const Topology tree = SmallTree();
  const auto witness_of = [&](const CountedPort& port) {
    const Health health = InOrder({{.ports = {{port, {}}}}, {.ports = {{port, {1}}}}});
    return JudgeHealth("port.errors", health, tree).witnesses.at(0);
  };
  const Port& host = tree.port(tree.hosts()[1]);
  const Guid node = tree.node(host.node).guid;
  const Witness by_lid = witness_of({.lid = host.lid, .number = 1});
  EXPECT_EQ(by_lid.key, fmt::format("{}/1", host.guid));
  EXPECT_EQ(by_lid.places.at(0).node, node);
  const Witness by_node = witness_of({.guid = node, .number = 1});
  EXPECT_EQ(by_node.key, fmt::format("{}/1", node));
  EXPECT_EQ(by_node.text, by_lid.text);
  EXPECT_EQ(witness_of({.lid = Lid{99}, .number = 1}).key, "lid 99/1");
}

TEST(Counter, OfEveryKindRisesAndSticksAtItsOwnWidth) {
  constexpr std::array kBits{16, 8, 8, 16, 16, 16, 16, 8, 8, 4, 4, 16};
  for (size_t counter = 0; counter < kBits.size(); ++counter) {
    ErrorCounts full{}, nearly{};
    full[counter] = (1U << kBits[counter]) - 1;
    nearly[counter] = full[counter] - 1;
    const std::string name(kErrorCounters[counter].name);
    EXPECT_EQ(Outcome({Counts(nearly), Counts(nearly)}), "") << name;
    EXPECT_THAT(Errors({Counts(nearly), Counts(full)}).witnesses.at(0).text,
                EndsWith(name + " rose by 1"));
    EXPECT_THAT(Errors({Counts(full), Counts(full)}).witnesses.at(0).text,
                HasSubstr(": " + name + " can count no higher"));
  }
}

TEST(PortWithErrors, IsListedByTheSizeOfItsRiseAndWithoutBlindSpots) {
  CounterReading later = Listing({1, 2, 3, 4}, 1);
  later.ports[PortOfLid2(2)] = {9};
  later.ports[PortOfLid2(3)] = {4};
  const Result result = Errors({Listing({1, 2, 3}), later});
  EXPECT_THAT(OfEachWitness(result, &Witness::key), ElementsAre("lid 2/2", "lid 2/3", "lid 2/1"));
  EXPECT_EQ(result.summary, "errors rose on 3 of 3 ports");
}

TEST(Reading, WithATimeIsInOrderEvenWithinAFolder) {
  Health health = InOrder({Symbols(9), Symbols(0)});
  health.readings[1].argument = health.readings[0].argument;
  EXPECT_EQ(Errors(health).status, Status::kFail);
  for (int64_t time = 0; OrderedReading & each : health.readings) each.reading.unix_ms = ++time;
  EXPECT_EQ(Errors(health).status, Status::kPass);
}

TEST(Reading, ThatIsCutShortIsRefusedThoughAnotherToolsOnlyDiffer) {
  std::vector readings{Listing({1, 2}), Listing({1}), Listing({1, 2}), Listing({2, 3})};
  readings[2].tool = readings[3].tool = "yet another";
  EXPECT_THROW(Errors(readings), InputError);
}

TEST(RiseWithinARun, CountsThePortsThatTheRunReadAndThoseThatItCouldNot) {
  CounterReading run = RiseInRun(0, 1, "new");
  run.ports_read = 40;
  run.ports_unread = 2;
  const Result result = Errors({run});
  EXPECT_EQ(result.summary, "no error counter rose on 40 ports");
  EXPECT_EQ(result.witnesses.at(0).key, "unread");
  EXPECT_EQ(result.violations, 2);
}

}  // namespace
}  // namespace ibverify
