#include "property_tests/gate/sample_runs.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <cstring>
#include <filesystem>

#include "verify/cli/testing.h"

namespace ibverify {
namespace {

namespace fs = std::filesystem;

const std::string kCheckout = fs::current_path();

std::string Seed(const std::string& name) { return Slurp("property_tests/fuzz/seeds/" + name); }
std::string Ring(const std::string& name) { return Slurp("verify/routing/testdata/" + name); }
std::string Loop(const std::string& name) { return Slurp("examples/credit-loop/" + name); }
std::string Healthy(const std::string& name) { return Slurp("examples/healthy/" + name); }
std::string Printed(const std::string& command) {
  return RunIbverify(absl::StrSplit(command, ' ')).out;
}

std::string Once(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

// For a list without an end mark, any of whose starts is a shorter list.
bool IsAnyList(std::string_view start) { return !start.empty(); }

auto EndsWithLine(std::string last) {
  return [last = std::move(last)](std::string_view start) {
    const std::string text(absl::StripTrailingAsciiWhitespace({start.data(), start.size()}));
    return text.ends_with(last);
  };
}

bool EndsBetweenFrames(std::string_view pcap) {
  size_t end = 24;
  for (uint32_t length = 0; end + 16 <= pcap.size(); end += 16 + length) {
    std::memcpy(&length, pcap.data() + end + 8, sizeof length);
  }
  return end == pcap.size() && end > 24;
}

std::string BaselineOf(const std::string& evidence) {
  const std::string path = ScratchFolder() + "/known.toml";
  RunIbverify({"check", evidence, "--write-baseline", path});
  return Slurp(path);
}

std::vector<SampleRun> FabricRuns() {
  const RunInput links{"d/opensm-subnet.lst", Loop("opensm-subnet.lst")};
  const RunInput tables{"d/opensm.fdbs", Loop("opensm.fdbs")};
  const RunInput ring{"ring", Ring("ibnetdiscover.txt")};
  const RunInput sound_links{"d/opensm-subnet.lst", Healthy("opensm-subnet.lst")};
  const RunInput sound_tables{"d/opensm.fdbs", Healthy("opensm.fdbs")};
  const RunInput dropping{"d/opensm.fdbs",
                          Once(sound_tables.bytes, "0x0001 : 001", "0x0001 : 002")};
  const std::string tree = "gen fat-tree --levels 2 --radix 4";
  const RunInput whole{"whole", Printed(tree)};
  const RunInput cut{"cut", Printed(tree + " --cut L1_0:3")};
  return {
      {"check d", {links, tables}},
      {"check d/opensm-subnet.lst d/opensm.fdbs", {links, tables}},
      {"check ring tables", {ring, {"tables", Ring("dump_fts.txt")}}},
      {"check d", {{"d/ibnetdiscover.out", ring.bytes}, {"d/dump_fts.out", Ring("dump_fts.txt")}}},
      {"check links tables",
       {{"links", Ring("iblinkinfo.txt")}, {"tables", Ring("opensm-lfts.dump")}}},
      {"check ports tables", {{"ports", Ring("ports.txt")}, {"tables", Ring("opensm.fdbs")}}},
      {"check cut --plan whole", {cut, whole}},
      {"check cut --baseline known",
       {cut, {"known", BaselineOf(ScratchFile("whole", whole.bytes))}}},
      {"check d",
       {sound_links,
        {"d/opensm.mcfdbs", Once(Seed("mcfdbs/opensm.mcfdbs"), "0x001  0x006", "0x006")},
        {"d/opensm-sa.dump", Seed("sa-dump/opensm-sa.dump"), IsAnyList}}},
      {"check d",
       {{"d/ports", Ring("ports.txt")}, {"d/ibdiagnet2.far", Seed("far/ibdiagnet2.far")}}},
      {"check d/opensm-subnet.lst --plan plan.csv",
       {sound_links, {"plan.csv", Seed("plan/cables.csv")}}},
      {"check d --partitions partitions.conf",
       {sound_links,
        {"d/ibverify-pkeys.txt", Seed("pkeys/two-ports")},
        {"partitions.conf", Seed("partitions-conf/tenants")}}},
      {"whatif cut", {cut}},
      {"trace d --from H1 --to H0", {sound_links, dropping}},
      {"traffic d --pattern flows --max-congestion 1",
       {sound_links, sound_tables, {"flows", "H1 H8\nH2 H8\n", IsAnyList}}},
      {"diff d e",
       {sound_links,
        sound_tables,
        {"e/opensm-subnet.lst", sound_links.bytes},
        {"e/opensm.fdbs", dropping.bytes}}},
      {"diff whole cut --strict", {whole, cut}},
      {"route cut --baseline known",
       {cut, {"known", BaselineOf(ScratchFile("whole", whole.bytes))}}},
  };
}

std::vector<SampleRun> HealthRuns() {
  const std::string readings = Seed("perfquery/two-readings");
  const size_t second = readings.rfind("# Port counters");
  const auto has_error_counters = [](std::string_view start) {
    return start.find("VL15Dropped:.....................0") != std::string_view::npos;
  };
  const RunInput before{"before", readings.substr(0, second), has_error_counters};
  const RunInput after{"after", Once(readings.substr(second), ".17", ".17000")};
  return {
      {"check before after", {before, after}},
      {"check after --since before", {before, after}},
      {"check masters", {{"masters", Seed("sminfo/two-masters"), EndsWithLine("SMINFO_MASTER")}}},
      {"check d",
       {{"d/ibdiagnet2.db_csv",
         Once(Seed("db-csv/whole-run.db_csv"), "0x40,0x40,1,0,0,0,0,0,0,0,0,0,0,0,0,-1",
              "0x40,0x40,1,0,0,9,0,0,0,0,0,0,0,0,0,-1")}}},
      {"check run.db_csv run.log",
       {{"run.db_csv", Seed("db-csv/whole-run.db_csv")}, {"run.log", Seed("ibdiagnet-log/error")}}},
      {"check ibdiagnet2.sm",
       {{"ibdiagnet2.sm", Once(Seed("ibdiagnet-sm/two-sms"), "SM - standby", "SM - master")}}},
      {"check sweep", {{"sweep", Seed("sweep/two-readings")}}},
  };
}

std::vector<SampleRun> DatapathRuns() {
  std::string capture = Seed("capture/roce-ipv4.pcap");
  capture.back() ^= 1;
  const std::string bandwidth = Seed("perftest_text/write.txt");
  const RunInput slow{"slow", bandwidth.substr(bandwidth.rfind("-\n     ") - 86)};
  const RunInput fast{
      "fast", absl::StrReplaceAll(slow.bytes, {{"8.86", "8860.00"}, {"0.002269", "2.269"}})};
  return {
      {"check good.pcap bad.pcap",
       {{"good.pcap", Seed("capture/roce-ipv4.pcap")}, {"bad.pcap", capture, EndsBetweenFrames}}},
      {"check d",
       {{"d/good.pcap", Seed("capture/roce-ipv4.pcap")},
        {"d/bad.pcap", capture, EndsBetweenFrames}}},
      {"check fast slow --min-gbps 1", {fast, slow}},
      {"check fast slow.json --min-gbps 1",
       {fast, {"slow.json", Seed("perftest_json/write.json")}}},
      {"check nccl",
       {{"nccl", Once(Seed("nccl_tests/tagged_and_interrupted"), "48.00 0", "48.00 7")}}},
      {"check d --min-gbps 1", {{"d/run1.txt", fast.bytes}, {"d/run2.txt", slow.bytes}}},
      {"check latency --max-usec 5", {{"latency", Seed("perftest_text/latency.txt")}}},
  };
}

std::vector<SampleRun> ReportRuns() {
  const RunInput good{"d/good.json", Printed("check examples/healthy --json -")};
  return {
      {"report d", {good, {"d/bad.json", Printed("check examples/credit-loop --json -")}}},
      {"report d", {good, {"d/bad.xml", Printed("check examples/credit-loop --junit -")}}},
  };
}

}  // namespace

const std::vector<SampleRun>& FailingRuns() {
  static const std::vector<SampleRun> kRuns = [] {
    fs::current_path(kCheckout);
    std::vector<SampleRun> all;
    for (const auto& runs : {FabricRuns(), HealthRuns(), DatapathRuns(), ReportRuns()}) {
      all.insert(all.end(), runs.begin(), runs.end());
    }
    return all;
  }();
  return kRuns;
}

const std::vector<SampleRun>& OtherRuns() {
  static const std::vector<SampleRun> kRuns = [] {
    fs::current_path(kCheckout);
    const RunInput links{"d/opensm-subnet.lst", Healthy("opensm-subnet.lst")};
    const RunInput tables{"d/opensm.fdbs", Healthy("opensm.fdbs")};
    const std::string results = Printed("check examples/healthy --json -");
    return std::vector<SampleRun>{
        {"route d --previous d --roots roots --groups groups --node-name-map names",
         {links,
          tables,
          {"roots", Seed("roots/roots.txt")},
          {"groups", Seed("groups/groups.txt")},
          {"names", Seed("node-name-map/names")}}},
        {"diff d d --mads log", {links, tables, {"log", Seed("mad-log/opensm.log")}}},
        {"report run.json --history h --draw d",
         {{"run.json", results}, {"h/earlier.json", results}, links}},
        {"gen ring 3", {links, tables}},
    };
  }();
  return kRuns;
}

void LayOut(const SampleRun& run) {
  static const std::string kRoot = ScratchFolder();
  fs::current_path(kRoot);
  for (const fs::path& earlier : fs::directory_iterator(".")) fs::remove_all(earlier);
  for (const RunInput& input : run.inputs) {
    fs::create_directories(fs::absolute(input.name).parent_path());
    ScratchFile(input.name, input.bytes, ".");
  }
}

}  // namespace ibverify
