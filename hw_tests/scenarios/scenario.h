// A fabric, the settings of its SM, and the steps that it is put through.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "hw_tests/scenarios/sm_config.h"
#include "src/fabric/multicast/membership.h"
#include "src/fabric/topology.h"
#include "src/formats/partitions/pkey_tables.h"
#include "verify/evidence/result.h"

namespace ibverify::scenarios {

enum class Action : uint8_t {
  kUnplug,  // These three take cables, by either end.
  kPlug,
  kFlap,      // Out and in again before the SM looks.
  kSwap,      // Two ports exchange their cables.
  kPowerOff,  // These three take nodes.
  kPowerOn,
  kReset,  // Off and on again before the SM looks.
  kSweep,
  kJoin,  // These two take the port that asks.
  kLeave,
  kRestart,
  kHandOver,  // To an SM of higher priority on the port given.
  kFailOver,  // The master dies, and leaves a standby on the port given.
  kRepartition,
};

// How the SM learns of a change. Where no switch can send a trap, it is by signal.
enum class Alert : uint8_t {
  kSignal,  // SIGHUP
  kTrap,
  kTwoTraps,  // The second comes while it discovers the fabric.
  kLightSweep,
};

// What is wrong with a join or a leave.
enum class Flaw : uint8_t {
  kNone,
  kNoCreationFields,  // Enough to join a group, but not to create one.
  kImpossibleMtu,
  kWrongQKey,
  kInvalidPKey,
  kUnknownPort,
  kForAnotherPort,  // A leave in the name of another member.
};

enum class LidFile : uint8_t { kKept, kLost, kStale };

// A line of guid2lid.
struct LidRange {
  Guid port{};
  uint16_t first = 0;
  uint16_t last = 0;
};

// Any step may follow any other. Where it makes no sense it does nothing, so a scenario stays valid
// as shrinking takes steps and nodes away.
struct Step {
  Action action = Action::kSweep;
  std::vector<Place> places;
  Alert alert = Alert::kSignal;

  // Of a join or a leave, which is repeated for `count` consecutive MGIDs.
  Mgid mgid;
  unsigned count = 1;
  PKey pkey = 0xFFFF;
  JoinState join_state = kFullMember;
  Flaw flaw = Flaw::kNone;

  // Of a restart.
  LidFile lid_file = LidFile::kKept;
  std::vector<LidRange> stale_lids;
  std::optional<unsigned> lmc;

  std::string partitions;  // The new partitions.conf.
};

struct Scenario {
  Topology fabric;
  std::set<Guid> older;  // See emulator::Devices.
  Guid sm_port{};
  SmConfig config;
  std::vector<Step> steps;
};

// kNone if the fabric has no such port.
PortId PortOf(const Topology& fabric, Place place);
Place PlaceOf(const Topology& fabric, PortId id);

// Whether the step is one that the SM must hear of through a sweep, and not through its SA.
constexpr bool ChangesCabling(Action action) { return action <= Action::kReset; }
constexpr bool AsksTheSa(Action action) {
  return action == Action::kJoin || action == Action::kLeave;
}

}  // namespace ibverify::scenarios
