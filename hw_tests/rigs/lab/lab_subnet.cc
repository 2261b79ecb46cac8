#include "hw_tests/rigs/lab/lab_subnet.h"

#include <fmt/core.h>

namespace ibverify {
namespace {

// How long a stopped SM may go on answering.
constexpr Duration kTimeToStop = std::chrono::seconds(10);

ProcessSpec ShellLine(const std::string& line, std::vector<std::string> arguments = {}) {
  arguments.insert(arguments.begin(), {"sh", "-c", line, "sh"});
  return {.words = std::move(arguments)};
}

ProcessSpec Diagnostic(const Host& host, const std::string& tool, std::vector<std::string> words) {
  words.insert(words.begin(), {tool, "-C", host.device, "-P", std::to_string(host.port)});
  return {.words = std::move(words)};
}

}  // namespace

Host LabSubnet::HostOf(const SiteCommands& commands) const {
  return lab_rig_.hosts()[commands.host];
}

void LabSubnet::AwaitMaster(bool present) {
  const Host host = lab_rig_.hosts()[0];
  ProcessResult sminfo;
  const auto as_wanted = [&] {
    sminfo = lab_rig_.Run(host, Diagnostic(host, "sminfo", {}));
    // Any other failure says nothing about the SM.
    const bool unanswered = (sminfo.out + sminfo.err).find("failed: query") != std::string::npos;
    if (!sminfo.ok() && !unanswered) Fail(sminfo, "sminfo on " + host.name);
    return present == (sminfo.out.find("SMINFO_MASTER") != std::string::npos);
  };
  if (WaitUntil(as_wanted, present ? kPatience : kTimeToStop)) return;
  throw std::runtime_error(
      present ? "the site's SM has not come back after `start` of [site_sm]"
              : "an SM is still master, so ours was not started; `stop` of [site_sm] in lab.toml "
                "must stop every SM. " +
                    sminfo.out);
}

Undo LabSubnet::StopSiteSm() {
  const std::optional<SiteCommands>& site_sm = lab_rig_.lab().site_sm;
  if (!site_sm) {
    AwaitMaster(false);
    return {};
  }
  const Host host = HostOf(*site_sm);
  const ProcessSpec start = ShellLine(site_sm->take_back);
  Undo restart([this, host, start, insurance = std::shared_ptr(lab_rig_.Insure(host, start))] {
    OutputOf(lab_rig_.Run(host, start), "`start` of [site_sm]");
    AwaitMaster(true);
  });
  OutputOf(lab_rig_.Run(host, ShellLine(site_sm->take)), "`stop` of [site_sm]");
  AwaitMaster(false);
  return restart;
}

void LabSubnet::SetCable(const CableEnd& end, bool plugged) {
  const std::optional<SiteCommands>& own = lab_rig_.lab().cables;
  const Host host = HostOf(own.value_or(SiteCommands{}));
  const std::string port = std::to_string(end.port);
  const std::vector<std::string> where{fmt::format("{}", end.node.guid), port};
  const ProcessSpec replug =
      own ? ShellLine(own->take_back, where)
          : Diagnostic(host, "ibportstate", {"-D", end.route, port, "enable"});
  if (!plugged) insured_cables_[{end.node.guid, end.port}] = lab_rig_.Insure(host, replug);
  if (own) {
    OutputOf(lab_rig_.Run(host, plugged ? replug : ShellLine(own->take, where)),
             fmt::format("`{}` of [cables], for port {} of switch {},",
                         plugged ? "replug" : "unplug", port, end.node.guid));
    AwaitCable(end, plugged);
  } else {
    Subnet::SetCable(end, plugged);
  }
  if (plugged) insured_cables_.erase({end.node.guid, end.port});
}

}  // namespace ibverify
