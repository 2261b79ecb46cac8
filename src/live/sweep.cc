#include "src/live/sweep.h"

#include <algorithm>

#include "src/live/groups.h"
#include "src/live/health.h"
#include "src/live/path_records.h"
#include "src/live/switch_tables.h"

namespace ibverify {
namespace {

constexpr std::string_view kSilentSwitch = "a switch does not answer";
constexpr std::string_view kSilentNode = "a node does not answer";

// No packets should flow where the SA knows no path, as between partitions, but
// the tables would carry them. Returns how many such paths there are.
uint64_t AssumeSlZero(const Topology& topology, PathSls& sls) {
  uint64_t count = 0;
  for (PortId source = topology.switch_port_count(); source < topology.ports().size(); ++source) {
    if (!topology.CarriesData(source)) continue;
    for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
      const PortId target = topology.PortAt(lid);
      if (target == kNone || target == source || target < topology.switch_port_count() ||
          sls.Get(source, lid) != 0) {
        continue;
      }
      sls.Add(source, lid, 1);
      ++count;
    }
  }
  return count;
}

}  // namespace

Sweep::Sweep(const MadOptions& options) : Sweep(FindLocalPort(options), options) {}

Sweep::Sweep(const LocalPort& local, const MadOptions& options)
    : found_(Discover(local, options)), port_(local, options) {
  FindTwins(port_, found_);
  state_.fabric.topology = found_.topology;
  state_.sms = ReadSms(port_, found_);
  state_.record.silences = found_.silences;
}

void Sweep::Note(std::string_view what, std::string_view why) {
  state_.record.notes.push_back(fmt::format("{} could not be read: {}", what, why));
  state_.record.silences = found_.silences;
}

// Such routes would look broken, though the switch may forward them well.
bool Sweep::RoutesThroughSilence(const UnicastTables& tables) const {
  const Topology& topology = found_.topology;
  return std::ranges::any_of(found_.silences, [&](const Silence& silence) {
    const NodeId at = topology.FindNode(silence.node);
    if (!topology.IsSwitch(at)) return false;
    if (silence.kind == Silence::Kind::kAttribute) return silence.attribute == "PortInfo";
    return std::ranges::count(tables.row(at), silence.port) != 0;
  });
}

void Sweep::ReadUnicast() {
  constexpr std::string_view kWhat = "the routes";
  if (found_.topology.top_lid() == kNoLid) return Note(kWhat, "no SM has given out LIDs");
  std::optional<UnicastTables> tables = ReadUnicastTables(port_, found_);
  partly_hidden_ = !tables || RoutesThroughSilence(*tables);
  if (partly_hidden_) return Note(kWhat, kSilentSwitch);
  state_.fabric.unicast = std::move(tables);
}

void Sweep::ReadMulticast(uint64_t sa_key) {
  if (!partly_hidden_) state_.multicast = ReadMulticastTables(port_, found_);
  if (!state_.multicast) Note("the multicast trees", kSilentSwitch);
  state_.membership = ReadMembership(port_, found_, sa_key);
  if (!state_.membership) {
    Note("the members of multicast groups", "the SA does not name them all; is --sa-key right?");
  }
}

void Sweep::ReadServiceLevels() {
  std::optional<PathSls> sls = ReadPathSls(port_, found_.topology);
  if (!sls) return Note("the path SLs", "the SA does not answer");
  state_.fabric.sl2vl = ReadSl2VlTables(port_, found_);
  if (!state_.fabric.sl2vl) return Note("the SL2VL tables", kSilentNode);
  if (const uint64_t assumed = AssumeSlZero(found_.topology, *sls)) {
    state_.record.notes.push_back(
        fmt::format("SL 0 is assumed for the paths that the SA does not know: {}", assumed));
  }
  sls->origin = "the SA";
  state_.fabric.path_sls = std::move(sls);
}

void Sweep::ReadCounters() { state_.readings.push_back(ReadErrorCounters(port_, found_)); }

}  // namespace ibverify
