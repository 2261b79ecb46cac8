#include "verify/cli/groups/groups.h"

#include <array>

#include "src/fabric/input_error.h"
#include "src/formats/input/scanner.h"
#include "src/formats/multicast/group_dump.h"
#include "src/formats/multicast/mft_dump.h"
#include "src/formats/multicast/opensm_log.h"
#include "src/formats/write/opensm_dumps.h"
#include "src/multicast/replay/group_replay.h"
#include "verify/evidence/result.h"
#include "verify/trace/port_finder.h"

namespace ibverify {
namespace {

struct MadLog {
  std::string text;
  size_t mads = 0;
};

constexpr std::array<std::pair<std::string_view, JoinState>, 4> kStates{
    {{"full", kFullMember},
     {"non-member", kNonMember},
     {"send-only-non-member", kSendOnlyNonMember},
     {"send-only", kSendOnlyFullMember}}};

// Reads a file of joins and leaves into a replay.
class ScriptReader {
 public:
  ScriptReader(const Topology& topology, GroupReplay& replay) : ports_(topology), replay_(replay) {}

  void Read(LineReader& lines) {
    for (std::string_view line; lines.Next(line);) {
      try {
        Obey(Scanner(line));
      } catch (const InputError& error) {
        lines.Fail(error.what());
      }
    }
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
      replay_.Leave(request.mgid, request.port);
    } else if (scan.Take("send") && AtEnd(scan)) {
      replay_.Send();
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
    replay_.Join(request);
  }

  PortFinder ports_;
  GroupReplay& replay_;
};

MadLog LogOf(const GroupReplay& replay, const Topology& topology) {
  MadLog log;
  for (size_t number = 1; const std::vector<GroupReplay::Set>& update : replay.updates()) {
    log.text += fmt::format("# update {}\n", number++);
    for (const auto& [to, address] : update)
      log.text += FormatMftSet(topology.node(to).guid, address);
    log.mads += update.size();
  }
  return log;
}

}  // namespace

Option GroupsOption() {
  return {.name = "--groups",
          .value = "FILE",
          .help = "Replay these multicast joins and leaves: lines of 'join|leave MGID PORT'"};
}

std::vector<std::string> ReplayGroups(const Arguments& arguments, Evidence& evidence) {
  const std::optional<std::string> path = arguments.Text("--groups");
  if (!path) return {};
  const Topology& topology = evidence.fabric->topology;
  GroupReplay replay(topology, *evidence.fabric->unicast);
  ReadTextFile(*path, [&](LineReader& lines) { ScriptReader(topology, replay).Read(lines); });
  replay.Send();
  evidence.Attach(replay.SwitchTables());
  const size_t mads = evidence.Attach(LogOf(replay, topology)).mads;
  const size_t groups = evidence.Attach(replay.membership()).groups.size();
  return {fmt::format("{} and {} left {} on {}, and took {} in {}", Count(replay.joins(), "join"),
                      Count(replay.leaves(), "leave"), Count(groups, "group"),
                      Count(replay.mlids_in_use(), "MLID"), Count(mads, "MAD"),
                      Count(replay.updates().size(), "update"))};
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
