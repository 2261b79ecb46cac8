#include "verify/cli/groups/groups.h"

#include <array>
#include <map>

#include "src/fabric/input_error.h"
#include "src/formats/input/scanner.h"
#include "src/formats/multicast/group_dump.h"
#include "src/formats/multicast/mft_dump.h"
#include "src/formats/multicast/opensm_log.h"
#include "src/formats/write/opensm_dumps.h"
#include "src/multicast/multicast_manager.h"
#include "verify/cli/trace/port_finder.h"
#include "verify/evidence/result.h"

namespace ibverify {
namespace {

struct MadLog {
  std::string text;
};

constexpr std::array<std::pair<std::string_view, JoinState>, 4> kStates{
    {{"full", kFullMember},
     {"non-member", kNonMember},
     {"send-only-non-member", kSendOnlyNonMember},
     {"send-only", kSendOnlyFullMember}}};

class Replay {
 public:
  explicit Replay(const Fabric& fabric)
      : topology_(fabric.topology),
        ports_(topology_),
        manager_(topology_, *fabric.unicast, {.distribution = {.switches_start_empty = true}}) {}

  void Read(LineReader& lines) {
    for (std::string_view line; lines.Next(line);) {
      try {
        Obey(Scanner(line));
      } catch (const InputError& error) {
        lines.Fail(error.what());
      }
    }
  }

  std::string Finish(Evidence& evidence) {
    Send();
    MulticastTables tables;
    for (const auto& [key, masks] : switch_tables_) tables.SetBlock(key.first, key.second, masks);
    evidence.Attach(std::move(tables));
    evidence.Attach(std::move(log_));
    const size_t groups = evidence.Attach(manager_.groups().membership()).groups.size();
    return fmt::format("{} and {} left {} on {}, and took {} in {}", Count(joins_, "join"),
                       Count(leaves_, "leave"), Count(groups, "group"),
                       Count(kMlidCount - manager_.groups().free_mlids(), "MLID"),
                       Count(mads_, "MAD"), Count(updates_, "update"));
  }

 private:
  static bool AtEnd(Scanner scan) { return scan.AtEnd() || scan.Take("#"); }

  void Obey(Scanner scan) {
    if (AtEnd(scan)) return;
    if (scan.Take("join")) {
      Join(scan);
    } else if (scan.Take("leave")) {
      const JoinRequest request = TakeGroupAndPort(scan);
      if (!AtEnd(scan)) throw InputError("expected 'leave MGID PORT'");
      if (!manager_.groups().Leave(request.mgid, request.port)) {
        throw InputError(fmt::format("{} is no member of {}", topology_.PortName(request.port),
                                     Name(request.mgid)));
      }
      ++leaves_;
    } else if (scan.Take("send") && AtEnd(scan)) {
      Send();
    } else {
      throw InputError("expected 'join MGID PORT', 'leave MGID PORT' or 'send'");
    }
  }

  JoinRequest TakeGroupAndPort(Scanner& scan) const {
    std::string_view word;
    const std::optional<Mgid> mgid = scan.Word(word) ? ParseGid(word) : std::nullopt;
    if (!mgid || !IsMulticast(*mgid))
      throw InputError("expected an MGID, such as ff12:401b:ffff::1");
    if (!(scan.Take("\"") ? scan.Until("\"", word) : scan.Word(word))) {
      throw InputError("expected a port after the MGID: a LID, a GUID or a node's name");
    }
    return {.mgid = *mgid, .port = ports_.Find(word)};
  }

  static void TakeJoinOption(std::string_view word, JoinRequest& request) {
    for (const auto& [name, state] : kStates) {
      if (Scanner scan(word); scan.Take(name) && scan.AtEnd()) {
        request.state = state;
        return;
      }
    }
    Scanner scan(word);
    uint16_t mlid = 0;
    if (!scan.Take("mlid=") || !scan.Hex(mlid) || !scan.AtEnd() || !IsMlid(mlid)) {
      throw InputError(fmt::format(
          "'{}' is none of full, non-member, send-only, send-only-non-member and mlid=0xC000 to "
          "0xFFFE",
          word));
    }
    request.wanted_mlid = Mlid{mlid};
  }

  void Join(Scanner scan) {
    JoinRequest request = TakeGroupAndPort(scan);
    for (std::string_view word; !AtEnd(scan) && scan.Word(word);) TakeJoinOption(word, request);
    request.pkey = IpoibPkeyOf(request.mgid).value_or(request.pkey);
    const JoinStatus status = manager_.groups().Join(request);
    if (status == JoinStatus::kNoFreeMlid) {
      throw InputError(fmt::format("all {} are taken", Count(kMlidCount, "MLID")));
    }
    if (status != JoinStatus::kJoined) throw InputError("a non-member cannot create a group");
    ++joins_;
  }

  // Plays switches that accept every Set.
  void Send() {
    MftDistributor& distributor = manager_.distributor();
    for (bool first = true; const auto request = distributor.Next(); first = false) {
      if (first) log_.text += fmt::format("# update {}\n", ++updates_);
      const MftSmp smp = DecodeMftSmp(request->mad);
      switch_tables_[{request->to, smp.address}] = smp.masks;
      log_.text += FormatMftSet(topology_.node(request->to).guid, smp.address);
      distributor.OnResponse(request->to, request->mad);
      ++mads_;
    }
  }

  const Topology& topology_;
  PortFinder ports_;
  MulticastManager manager_;
  std::map<std::pair<NodeId, BlockAddress>, MftBlock> switch_tables_;
  MadLog log_;
  uint64_t joins_ = 0;
  uint64_t leaves_ = 0;
  uint64_t mads_ = 0;
  uint64_t updates_ = 0;
};

}  // namespace

Option GroupsOption() {
  return {.name = "--groups",
          .value = "FILE",
          .help = "Replay these multicast joins and leaves: lines of 'join|leave MGID PORT'"};
}

std::vector<std::string> ReplayGroups(const Arguments& arguments, Evidence& evidence) {
  const std::optional<std::string> path = arguments.Text("--groups");
  if (!path) return {};
  Replay replay(*evidence.fabric);
  ReadTextFile(*path, [&](LineReader& lines) { replay.Read(lines); });
  return {replay.Finish(evidence)};
}

void ClaimGroupFiles(const std::filesystem::path& folder, bool replays, bool renews,
                     Outputs& outputs) {
  // Only we write that log.
  const bool ours = std::filesystem::exists(folder / "mft-mads.log");
  if (!replays && !ours) return;
  for (const char* name : {"opensm.mcfdbs", "opensm-sa.dump", "mft-mads.log"}) {
    outputs.Claim(folder / name, AsDump(ours, renews));
  }
}

void WriteGroupFiles(const Evidence& evidence, const std::filesystem::path& folder,
                     Outputs& outputs) {
  const auto* log = evidence.Find<MadLog>();
  if (log == nullptr) return;
  const Topology& topology = evidence.fabric->topology;
  outputs.Write(folder / "opensm.mcfdbs",
                FormatMcfdbs(topology, *evidence.Find<MulticastTables>()));
  outputs.Write(folder / "opensm-sa.dump", FormatSaDump(topology, *evidence.Find<Membership>()));
  outputs.Write(folder / "mft-mads.log", log->text);
}

}  // namespace ibverify
