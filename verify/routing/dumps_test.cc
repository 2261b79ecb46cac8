// The readers, on what real tools wrote: whole, as users save it, damaged and cut.
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>

#include "verify/cli/scratch.h"
#include "verify/routing/testing.h"

namespace ibverify {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const std::vector<std::string> kTopologies{"opensm-subnet.lst", "ibnetdiscover.txt",
                                           "grouped.txt",       "ports.txt",
                                           "iblinkinfo.txt",    "iblinkinfo-l.txt"};
const std::vector<std::string> kTables{"opensm.fdbs", "opensm-lfts.dump", "dump_fts.txt",
                                       "dump_fts-a.txt", "dump_fts-n.txt"};

Files Load(const std::vector<std::string>& names) {
  Files files;
  for (const std::string& name : names) files[name] = Slurp("verify/routing/testdata/" + name);
  return files;
}

// The ring's topology, tables and lanes, with `name` in place of the file of its kind.
Files RingWith(const std::string& name) {
  const auto pick = [&](const std::vector<std::string>& kind) {
    return std::ranges::count(kind, name) != 0 ? name : kind.front();
  };
  const bool has_node_guids = !name.starts_with("iblinkinfo") && name != "ports.txt";
  if (!has_node_guids) return Load({name, kTables.front()});
  return Load({pick(kTopologies), pick(kTables), "path-sl.txt", "opensm-sl2vl.dump"});
}

std::vector<std::string> AllNames() {
  std::vector<std::string> names{"path-sl.txt", "opensm-sl2vl.dump"};
  names.insert(names.end(), kTopologies.begin(), kTopologies.end());
  names.insert(names.end(), kTables.begin(), kTables.end());
  return names;
}

Files Edited(Files files, const std::string& name, const std::string& from, const std::string& to) {
  const size_t at = files.at(name).find(from);
  EXPECT_NE(at, std::string::npos) << from;
  files[name].replace(at, from.size(), to);
  return files;
}

// All that a verdict says, less the names.
std::string Verdict(const Files& files) {
  std::string verdict;
  for (const auto& [id, result] : JudgeRouting(files)) {
    verdict += fmt::format("{} {} {}", id, Raw(result.status), result.violations);
    for (const Metric& metric : result.metrics) verdict += fmt::format(" {}", metric.value);
    verdict += "\n";
  }
  return verdict;
}

TEST(Dumps, EveryTopologyWithEveryTableFormatGivesTheRing) {
  for (const std::string& topology : kTopologies) {
    for (const std::string& tables : kTables) {
      SCOPED_TRACE(topology + " " + tables);
      const Evidence evidence = RoutingEvidence(Load({topology, tables}));
      EXPECT_EQ(evidence.fabric->topology.switch_count(), 5);
      EXPECT_EQ(evidence.fabric->topology.ca_port_count(), 5);
      EXPECT_EQ(evidence.fabric->topology.cable_count(), 10);
      Results results = JudgeRouting(evidence);
      EXPECT_EQ(results["topology.consistent"].status, Status::kPass);
      EXPECT_EQ(results["route.reachable"].status, Status::kPass);
      EXPECT_EQ(MetricOf(results["route.reachable"], "pairs"), 20);
      EXPECT_EQ(MetricOf(results["route.minimal"], "max_hops"), 4);
      EXPECT_EQ(MetricOf(results["route.balanced"], "max_routes_per_link"), 3);
      // Each way round the ring is a cycle.
      EXPECT_EQ(results["route.credit-loop-free"].violations, 2);
      EXPECT_EQ(results["route.credit-loop-free"].witnesses.at(0).steps.size(), 5);
      EXPECT_THAT(results["route.credit-loop-free"].advice, HasSubstr("path SL"));
    }
  }
}

TEST(Dumps, AllFilesTogetherAgreeAndTheirSlsBreakTheCycle) {
  EXPECT_EQ(JudgeRouting(Load(AllNames()))["route.credit-loop-free"].status, Status::kPass);
}

TEST(Dumps, OneToolsOutputMayFollowAnothersInOneFile) {
  const Files files = RingWith("ibnetdiscover.txt");
  std::string pasted;
  for (const auto& [name, bytes] : files) pasted += "[root@sm ~]# cat " + name + "\n" + bytes;
  EXPECT_EQ(Verdict({{"stdin", pasted}}), Verdict(files));
}

TEST(Dumps, HowAFileWasSavedMakesNoDifference) {
  using Text = const std::string&;
  const auto replacing = [](const char* from, const char* to) {
    return [=](Text text) { return absl::StrReplaceAll(text, {{from, to}}); };
  };
  const std::vector<std::function<std::string(Text)>> savings{
      replacing("\n", "\r\n"),
      replacing("\n", "\n\n"),
      replacing("\n", "  \n    "),
      replacing("\t", "    "),
      replacing("  ", " "),
      replacing(" ", "\xc2\xa0"),
      replacing("\n", "\x1b[0m\n\x1b[1;32m"),
      replacing("\n", "\nibwarn: [77] _do_madrpc: recv failed: Connection timed out\n"),
      replacing("H1",
                "n\xc3\xb8"
                "de #1 (rack \"A\") 'x' {y} lid 3"),
      replacing("H1", "H0"),
      [](Text text) { return "\xef\xbb\xbf" + text; },
      [](Text text) {
        return "Here is the dump.\n\nroot@sm:~# dump\n" + text + "root@sm:~# \nThanks\n";
      },
      [](Text text) { return absl::AsciiStrToUpper(text); },
      [](Text text) { return absl::AsciiStrToLower(text); },
      [](Text text) { return std::string(absl::StripTrailingAsciiWhitespace(text)); },
      [](Text text) {
        std::string wide = "\xff\xfe";
        for (const char c : text) wide += {c, '\0'};
        return wide;
      }};
  for (const std::string& name : AllNames()) {
    const Files clean = RingWith(name);
    for (size_t i = 0; i < savings.size(); ++i) {
      SCOPED_TRACE(fmt::format("{}, saving {}", name, i));
      Files saved = clean;
      saved[name] = savings[i](saved[name]);
      ASSERT_EQ(Refusal(saved), "");
      EXPECT_EQ(Verdict(saved), Verdict(clean));
    }
  }
}

TEST(Dumps, ACutThatLosesAnythingNeverPasses) {
  for (const std::string& name : AllNames()) {
    const Files whole = RingWith(name);
    const std::string& text = whole.at(name);
    const std::string verdict = Verdict(whole);
    for (size_t size = 0; size < text.size(); ++size) {
      // At every line, and at every byte of the last ones.
      if (size != 0 && text[size - 1] != '\n' && size + 150 < text.size()) continue;
      Files cut = whole;
      cut[name].resize(size);
      if (!Refusal(cut).empty()) continue;
      Results results = JudgeRouting(cut);
      if (results["topology.consistent"].status == Status::kFail) continue;
      EXPECT_EQ(Verdict(cut), verdict) << name << " cut to " << size << " bytes";
    }
  }
}

struct Damage {
  std::string file, from, to, message;
};

TEST(Dumps, DamageIsRefusedWithItsFileLineAndCause) {
  const std::vector<Damage> damages{
      {"opensm.fdbs", "0x0003 : 002", "0x0003 : 0x2", ":5: the row is cut short or damaged"},
      {"opensm.fdbs", "0x0003 : 002", "0x0003 : 302", ":5: the row is cut short or damaged"},
      {"opensm.fdbs", "0x0003 : 002", "0x00g3 : 002", ":5: the row is cut short or damaged"},
      {"opensm.fdbs", "0x0003 : 002", "0xC003 : 002", ":5: the LID is outside"},
      {"opensm.fdbs", "0x0003 : 002", "garbage", ":5: this line, in the middle"},
      {"opensm.fdbs", "0x0003", std::string(6, '\0'), ":5: binary bytes"},
      {"opensm.fdbs", "0x0003 : 002", "0x0001 : 002",
       ":5: the table of switch 0x0002c90000200000 gives lid 1 two ports"},
      {"opensm.fdbs", "0x0003 : 002", "0x0003 : UNREACHABLE\n0x0003 : 002",
       ":6: the table of switch"},
      {"opensm.fdbs", "0x0003 : 002", "0x0063 : 002", ":1: this table routes lid 99"},
      {"opensm.fdbs", "c90000200000", "c90000200077", ":1: opensm-subnet.lst has no switch"},
      {"opensm.fdbs", ": yes", std::string(70'000, 'y'), ":3: the line is over"},
      {"opensm-lfts.dump", "Lid 6", "Lid 7", ":1: lid 7 is that of"},
      {"opensm-lfts.dump", "c90000100001", "c90000100003", ":2: lid 1 is that of"},
      {"dump_fts.txt", "10 valid", "11 valid", ":14: 11 rows were dumped, but 10 are here"},
      {"dump_fts.txt", "[0x0-", "[0x4-", ":1: only part of the table"},
      {"opensm-subnet.lst", "PN:01", "PN:xx", ":1: the link is cut short or damaged"},
      {"opensm-subnet.lst", "PN:01", "PN:09", ":1: the port number is higher"},
      {"opensm-subnet.lst", "LID:0006", "LID:C006", ":1: the LID is outside"},
      {"ibnetdiscover.txt", "lmc 0", "lmc 9", ":10: the LMC is over 7"},
      {"ibnetdiscover.txt", "lid 4 4xQDR", "lid four", ":11: the LIDs, name and rate"},
      {"ports.txt", "' )", "", ":1: the port is cut short or damaged"},
      {"iblinkinfo.txt", "1[  ] ==(", "7/7/7/7[  ] ==(",
       ":2: the port is cut short, damaged, or has a label"},
      {"path-sl.txt", "\n0x0002c90000100000 3 ", "\n0x0002c90000100000 3 2",
       ":2: the row is cut short or damaged"},
      {"path-sl.txt", "c90000100000", "c90000999999", ":1: the topology has no node or port"},
      {"opensm-sl2vl.dump", ": 0  1  2  3  4  5  6  7  0", ": 0  1", ":4: the row is cut short"},
  };
  for (const Damage& damage : damages) {
    EXPECT_THAT(Refusal(Edited(RingWith(damage.file), damage.file, damage.from, damage.to)),
                HasSubstr(damage.file + damage.message));
  }
}

TEST(Dumps, FilesThatDisagreeAreRefused) {
  const Files all = Load(AllNames());
  EXPECT_THAT(Refusal(Edited(all, "opensm.fdbs", "0x0003 : 002", "0x0003 : 003")),
              AllOf(HasSubstr("opensm.fdbs:1: "), HasSubstr("lid 3 (H2 port 1) port 3")));
  Files other_lid = Load({"ibnetdiscover.txt", "opensm-subnet.lst"});
  absl::StrReplaceAll({{"LID:0005", "LID:0055"}}, &other_lid["opensm-subnet.lst"]);
  EXPECT_THAT(Refusal(other_lid), HasSubstr("H4 port 1 has lid 85, but in ibnetdiscover.txt"));
  EXPECT_THAT(Refusal(Edited(all, "opensm-subnet.lst", "PHY=4x", "PHY=1x")), HasSubstr("runs at"));
  EXPECT_THAT(Refusal(Edited(all, "opensm-subnet.lst", "LOG=ACT", "LOG=INI")),
              HasSubstr("is Init"));
  EXPECT_THAT(Refusal(Edited(all, "opensm-subnet.lst", "PN:03 } PHY", "PN:02 } PHY")),
              HasSubstr("not of one fabric"));
}

TEST(Dumps, TablesNeedTheirTopologyAndEverySwitch) {
  EXPECT_THAT(Refusal(Load({"opensm.fdbs"})), HasSubstr("without the topology"));
  Files files = RingWith("opensm.fdbs");
  files["opensm.fdbs"].resize(files["opensm.fdbs"].rfind("dump_ucast"));
  EXPECT_THAT(Refusal(files),
              HasSubstr("opensm.fdbs:48: the tables end without one for switch S4"));
}

TEST(Dumps, AnEmptyEntryFailsItsPairs) {
  const Files files = Edited(RingWith("opensm.fdbs"), "opensm.fdbs", "0x0002 : 002  : 02   : yes",
                             "0x0002 : UNREACHABLE");
  const Result result = JudgeRouting(files)["route.reachable"];
  EXPECT_EQ(result.violations, 2);
  ASSERT_EQ(result.witnesses.size(), 1);
  EXPECT_EQ(result.witnesses[0].text, "S0 (lid 6) has no entry for lid 2 (H1 port 1): 2 pairs");
}

TEST(Dumps, AWrongEntryIsNamedWithWhereItLeads) {
  const auto finding = [](const std::string& id, const std::string& port) {
    const Files files = Edited(Load({"ports.txt", "opensm.fdbs"}), "opensm.fdbs", "0x0002 : 002",
                               "0x0002 : " + port);
    return JudgeRouting(files)[id].witnesses.at(0).text;
  };
  const std::string sends = "S0 (lid 6) sends lid 2 (H1 port 1) to port ";
  EXPECT_EQ(finding("route.reachable", "000"), sends + "0, the switch itself: 2 pairs");
  EXPECT_EQ(finding("route.reachable", "001"), sends + "1, which leads to H0 port 1: 2 pairs");
  EXPECT_EQ(finding("route.reachable", "009"), sends + "9, which has no cable: 2 pairs");
  EXPECT_EQ(finding("route.loop-free", "003"),
            "packets for lid 2 (H1 port 1) go round S0 port 3 -> S4 port 3 -> S0: 2 pairs");
}

TEST(Dumps, SwitchesThatLackTheSameEntryAreOneFinding) {
  Files files = Load({"ports.txt", "dump_fts-a.txt"});
  absl::StrReplaceAll({{"0x0002 002", "0x0002 255"}, {"0x0002 003", "0x0002 255"}},
                      &files["dump_fts-a.txt"]);
  const Result result = JudgeRouting(files)["route.reachable"];
  ASSERT_EQ(result.witnesses.size(), 1);
  EXPECT_EQ(result.witnesses[0].text,
            "S0 (lid 6) and 3 more switches have no entry for lid 2 (H1 port 1): 4 pairs");
}

// Users' baselines hold these keys, which the first release wrote for the same files.
TEST(Dumps, FindingsKeepTheKeysThatWereReleased) {
  const auto key = [](const Files& files, const char* id) {
    return JudgeRouting(files)[id].witnesses.at(0).key;
  };
  Files files = Load({"opensm-subnet.lst", "opensm.fdbs"});
  EXPECT_EQ(key(files, "route.credit-loop-free"), "cycle 0x0002c90000200000/2 #bb7002e429fdb627");
  EXPECT_EQ(key(Edited(files, "opensm-subnet.lst", "LOG=ACT", "LOG=ARM"), "route.reachable"),
            "inactive 0x0002c90000200000/1 #49effd46f5a04097");
  Files on_sl_3 = files;
  on_sl_3["sls"] = absl::StrReplaceAll(Load({"path-sl.txt"})["path-sl.txt"],
                                       {{" 0\n", " 3\n"}, {" 1\n", " 3\n"}});
  EXPECT_EQ(key(on_sl_3, "route.credit-loop-free"), "cycle 0x0002c90000200000/2 #133f522827c8259d");
  for (const char* entry : {"2 : 002", "2 : 003", "3 : 002", "3 : 003"}) {
    absl::StrReplaceAll({{fmt::format("0x000{}", entry), fmt::format("0x000{} : 255", entry[0])}},
                        &files["opensm.fdbs"]);
  }
  EXPECT_EQ(key(files, "route.reachable"), "no-entry 0x0002c90000200000/0 #cc6467212402e0ee");
}

TEST(Dumps, EntriesAboveTheTopDoNotCount) {
  const Files files = Edited(RingWith("opensm-lfts.dump"), "opensm-lfts.dump", "[0-10]", "[0-4]");
  EXPECT_EQ(JudgeRouting(files)["route.reachable"].violations, 2);
}

TEST(Dumps, ALinkThatIsNotActiveCarriesNothing) {
  const Files files =
      Edited(RingWith("opensm-subnet.lst"), "opensm-subnet.lst", "LOG=ACT", "LOG=ARM");
  const Result result = JudgeRouting(files)["route.reachable"];
  EXPECT_EQ(result.violations, 8);
  ASSERT_EQ(result.witnesses.size(), 1);
  EXPECT_THAT(result.witnesses[0].text, HasSubstr("S0 port 1 - H0 port 1 is Armed"));
}

TEST(Dumps, IbdiagnetsFdbsMayHoldStaleEntries) {
  Files files = Edited(RingWith("opensm.fdbs"), "opensm.fdbs", "\ndump_",
                       "\n0x0063 : 002  : 00   : yes\ndump_");
  absl::StrReplaceAll({{"dump_ucast", "osm_ucast_mgr_dump_ucast"}}, &files["opensm.fdbs"]);
  EXPECT_EQ(Verdict(files), Verdict(RingWith("opensm.fdbs")));
}

TEST(Dumps, SlvlRowsHoldTheEvenSlInTheHighHalf) {
  const auto with_first_byte = [](std::string_view byte) {
    Files files = Load({"opensm-subnet.lst", "opensm.fdbs", "path-sl.txt"});
    for (unsigned i = 0; i < 5 * 9; ++i) {
      files["x.slvl"] +=
          fmt::format("0x0002c9000020000{} {} {} {} 0x23 0x45 0x67 0x01 0x23 0x45 0x67\n", i / 9,
                      i / 3 % 3 + 1, i % 3 + 1, byte);
    }
    return JudgeRouting(files);
  };
  EXPECT_EQ(with_first_byte("0x01")["route.credit-loop-free"].status, Status::kPass);
  EXPECT_EQ(with_first_byte("0x11")["route.credit-loop-free"].status, Status::kFail);
  std::string paths = Load({"path-sl.txt"})["path-sl.txt"];
  const int on_sl_1 = absl::StrReplaceAll({{" 1\n", ""}}, &paths);
  EXPECT_EQ(with_first_byte("0x0f")["route.reachable"].violations, on_sl_1);
}

TEST(Dumps, Port0OfASwitchMayHaveAGuidOfItsOwn) {
  const Files files = RingWith("opensm-lfts.dump");
  EXPECT_EQ(Verdict(Edited(files, "opensm-lfts.dump", "portguid 0x0002c90000200001",
                           "portguid 0x0002c90000300001")),
            Verdict(files));
}

}  // namespace
}  // namespace ibverify
