#include "hw_tests/rigs/subnet.h"

#include <fmt/core.h>

#include "hw_tests/rigs/keep.h"
#include "src/formats/input/output_file.h"
#include "src/formats/input/scanner.h"

namespace ibverify {
namespace {

std::vector<std::string> OnPort(const Host& host, const std::string& command,
                                const std::vector<std::string>& arguments) {
  std::vector<std::string> words{command};
  if (!host.device.empty()) {
    words.insert(words.end(), {"-C", host.device, "-P", std::to_string(host.port)});
  }
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

// By NodeId; empty for a switch out of reach.
std::vector<std::string> DirectedRoutes(const Topology& topology, PortId from) {
  std::vector<std::string> routes(topology.switch_count());
  std::vector<NodeId> queue;
  const auto cross = [&](PortId exit, const std::string& route) {
    const NodeId next = topology.Neighbour(exit);
    if (!topology.IsSwitch(next) || !routes[next].empty()) return;
    routes[next] = fmt::format("{},{}", route, topology.port(exit).number);
    queue.push_back(next);
  };
  cross(from, "0");
  for (size_t i = 0; i < queue.size(); ++i) {
    const NodeId at = queue[i];
    for (const Port& port : topology.PortsOf(at))
      cross(topology.PortOf(at, port.number), routes[at]);
  }
  return routes;
}

}  // namespace

void Subnet::Require(bool allowed, std::string_view step) const {
  if (!allowed) throw std::logic_error(fmt::format("this rig does not allow a test to {}", step));
}

void Subnet::Recable(const Topology&) { Require(false, "recable it"); }

void Subnet::RestartSm(const SmSettings& settings) { RestartSm(settings, rig_.hosts().at(0)); }

void Subnet::RestartSm(const SmSettings& settings, const Host& host) {
  Require(rig_.capabilities().restart_sm, "restart the SM");
  if (!restore_site_sm_) restore_site_sm_ = std::make_unique<Undo>(StopSiteSm());
  if (const std::unique_ptr<OpenSm> old = std::move(sm_)) old->Stop();
  sm_ = StartAnotherSm(settings, host);
  // The tests would judge the other's tables as if they were ours.
  if (sm_->StoodBy()) throw std::runtime_error("our SM stands by, as another is master");
  sm_notices_ = settings.sweep_on_trap;
}

void Subnet::ReleaseSm() {
  const std::unique_ptr<Undo> restore = std::move(restore_site_sm_);
  if (const std::unique_ptr<OpenSm> old = std::move(sm_)) Undo([&] { old->Stop(); }).Now();
  if (restore) restore->Now();
}

OpenSm& Subnet::sm() {
  if (!sm_) throw std::logic_error("no test has started an SM");
  return *sm_;
}

std::unique_ptr<OpenSm> Subnet::StartAnotherSm(const SmSettings& settings, const Host& host) {
  Require(rig_.capabilities().restart_sm, "start an SM");
  return std::make_unique<OpenSm>(rig_, host, program_, settings);
}

void Subnet::Settle() {
  if (sm_ && !sm_notices_) sm_->Sweep();
}

Undo Subnet::Unplug(const Topology& topology, const std::vector<PortId>& ends) {
  Require(rig_.capabilities().unplug, "unplug a cable");
  const PortId here = topology.FindPort(PortGuidOf(rig_, rig_.hosts().at(0)));
  if (here == kNone) throw std::runtime_error("the first host is not in the topology");
  const std::vector<std::string> routes = DirectedRoutes(topology.Unplugged(ends), here);
  const auto in_reach = [&](const Port& port) {
    return topology.IsSwitch(port.node) && !routes[port.node].empty();
  };
  // Each is put back even if another cannot be.
  const auto replugs = std::make_shared<std::vector<Undo>>();
  Undo outage([this, replugs] {
    replugs->clear();
    Settle();
  });
  for (const PortId id : ends) {
    const Port& given = topology.port(id);
    if (!given.cabled()) throw std::logic_error(topology.PortName(id) + " has no cable");
    const Port& port = in_reach(given) ? given : topology.port(given.peer);
    if (!in_reach(port)) {
      throw std::logic_error(topology.PortName(id) + " could not be reached to plug it back in");
    }
    const CableEnd end{topology.node(port.node), port.number, routes[port.node]};
    replugs->emplace_back([this, end] { SetCable(end, true); });
    SetCable(end, false);
  }
  Settle();
  return outage;
}

std::string Subnet::Ibportstate(const CableEnd& end, const std::string& operation) {
  const Host host = rig_.hosts().at(0);
  const std::vector<std::string> arguments{"-D", end.route, std::to_string(end.port), operation};
  return OutputOf(rig_.Run(host, {.words = OnPort(host, "ibportstate", arguments)}),
                  fmt::format("ibportstate -D {} {} {}", end.route, end.port, operation));
}

void Subnet::SetCable(const CableEnd& end, bool plugged) {
  Ibportstate(end, plugged ? "enable" : "disable");
  AwaitCable(end, plugged);
}

void Subnet::AwaitCable(const CableEnd& end, bool plugged) {
  const auto is_up = [&] { return Ibportstate(end, "query").find(".LinkUp") != std::string::npos; };
  if (!WaitUntil([&] { return is_up() == plugged; })) {
    throw std::runtime_error(fmt::format("port {} of switch {} did not go {}", end.port,
                                         end.node.guid, plugged ? "up" : "down"));
  }
}

std::vector<Mlid> Subnet::AskSa(const Host& host, const std::string& verb,
                                const std::vector<std::string>& mgids) {
  std::vector<std::string> arguments{verb, host.device, std::to_string(host.port)};
  arguments.insert(arguments.end(), mgids.begin(), mgids.end());
  std::string answer;
  const auto ask = [&] {
    answer = OutputOf(rig_.Run(host, rig_.Agent(host, "multicast", arguments)),
                      fmt::format("the {} from {}", verb, host.name));
  };
  // The SM merges the work of several requests, so only a sweep shows that all is done.
  if (sm_ && mgids.size() == 1) {
    sm_->AwaitWork(ask);
  } else {
    ask();
    Settle();
  }
  std::vector<Mlid> mlids;
  Scanner scanner(answer);
  for (Mlid mlid; scanner.PrefixedHex(mlid); scanner.NextLine()) mlids.push_back(mlid);
  return mlids;
}

Joined Subnet::Join(const Host& host, const std::vector<std::string>& mgids) {
  Require(rig_.capabilities().join, "join a multicast group");
  return {.mlids = AskSa(host, "join", mgids),
          .leave = Undo([this, host, mgids] { AskSa(host, "leave", mgids); })};
}

EvidencePath Subnet::Keep(std::string_view name, std::string_view bytes) {
  const std::filesystem::path folder = KeepFolder().value_or(evidence_.path());
  const std::filesystem::path path = folder / fmt::format("{:03}-{}", ++kept_, name);
  WriteFile(path, bytes);
  return path;
}

ProcessResult Subnet::Ibverify(const std::string& command,
                               const std::vector<std::string>& arguments) {
  const Host host = rig_.hosts().at(0);
  return rig_.Run(host, rig_.Agent(host, "ibverify", OnPort(host, command, arguments)),
                  10 * kPatience);
}

EvidencePath Subnet::Snapshot(const std::vector<std::string>& options) {
  const Host host = rig_.hosts().at(0);
  ProcessSpec snapshot = rig_.Agent(host, "ibverify", OnPort(host, "snapshot", options));
  snapshot.words.emplace_back("--timeout=10000");  // On a busy machine the SA is slow.
  const std::string script = fmt::format(
      R"(d=$(mktemp -d) && trap 'rm -rf "$d"' EXIT && {} -o "$d" >&2 && tar -cC "$d" .)",
      ShellQuoted(snapshot.words));
  return Keep("snapshot.tar",
              OutputOf(rig_.Run(host, {.words = {"sh", "-c", script}}, 10 * kPatience),
                       "ibverify snapshot on " + host.name));
}

void Subnet::KeepSmLog() {
  if (sm_) Keep("failed-opensm.log", sm_->Log());
}

EvidencePath Subnet::SmDumps() { return Keep("opensm-dumps.tar", sm().Dumps()); }

EvidencePath Subnet::TraceMads(const std::function<void()>& action) {
  const size_t from = sm().Log().size();
  action();
  return Keep("opensm.log", sm().Log().substr(from));
}

}  // namespace ibverify
