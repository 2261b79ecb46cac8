// Brings each switch's multicast table to the wanted one, with the fewest MADs.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "src/fabric/multicast/multicast_tables.h"
#include "src/multicast/mft_smp.h"
#include "src/multicast/top_keeper.h"

namespace ibverify {

struct SwitchLimits {
  PortNum port_count = 0;
  unsigned mlid_capacity = kMlidCount;  // SwitchInfo.MulticastFDBCap
};

// Keeps the wanted table and the acknowledged one for each switch, and sends a
// block only where they differ or the switch's content is unknown. It does no
// I/O: the caller takes requests from Next(), as many at a time as it likes,
// and reports what became of each.
class MftDistributor {
 public:
  struct Options {
    bool switches_start_empty = false;  // Else they may hold anything.
    uint64_t m_key = 0;
  };
  struct Request {
    NodeId to;
    Mad mad;
  };

  MftDistributor(std::span<const SwitchLimits> switches, const Options& options);

  // A switch without a directed route gets nothing until it has one.
  void SetRoute(NodeId at, std::optional<std::vector<PortNum>> route);
  // For a switch whose port 0 has IsMulticastFDBTopSupported. Its MulticastFDBTop is kept
  // at the end of the covered blocks. That moves only after the switch has acknowledged
  // them, so that it never forwards by what they held before.
  void ManageTop(NodeId at);
  // Takes charge of all MLIDs up to `top`. The table never shrinks, as a block
  // that was once in use must still be cleared.
  void Cover(Mlid top);
  // Covers the MLID. Ignores a bit that the switch cannot hold.
  void Set(Mlid mlid, MftBit bit, bool set);
  // The switch rebooted or was recabled, so its table is unknown.
  void Reset(NodeId at);

  // Goes round the switches. A block is never in flight twice.
  std::optional<Request> Next();
  // The block stays dirty unless the response accepts it. A response that comes
  // after its timeout must be reported too.
  void OnResponse(NodeId from, const Mad& response);
  void OnTimeout(const Request& request);

  MulticastTables Wanted() const;

 private:
  struct Masks {
    MftBlock wanted{};
    MftBlock acknowledged{};
    MftBlock in_flight{};
  };
  struct Slot {
    std::unique_ptr<Masks> masks;  // Null while all are zero.
    uint32_t transaction = 0;      // Of the MAD in flight, if any.
    bool ever_sent = false;        // With success.
    bool doubtful = false;         // Something since the last Set may have changed it.
    bool was_doubtful = false;     // Before the MAD in flight, which a refusal leaves so.
    bool queued = false;

    const Masks& Read() const;
    Masks& Write();
  };
  struct Switch {
    SwitchLimits limits;
    bool untouched_blocks_empty = false;
    std::optional<std::vector<PortNum>> route;
    std::vector<Slot> slots;  // By block, then position.
    std::deque<uint32_t> queue;
    bool waiting = false;  // It is in `round_`.
    unsigned blocks_in_flight = 0;
    std::optional<TopKeeper> top;

    unsigned positions() const { return PositionCount(limits.port_count); }
    uint32_t IndexOf(BlockAddress address) const {
      return address.block * positions() + address.position;
    }
    BlockAddress AddressOf(uint32_t index) const;
    bool IsDue(uint32_t index) const;
  };

  void Consider(NodeId at, uint32_t index);
  void Schedule(NodeId at);
  Request Send(NodeId at, uint32_t index);
  uint16_t WantedTop(const Switch& target) const;
  bool TopIsDue(const Switch& target) const;
  uint32_t NextTransaction();
  void OnBlockResponse(NodeId from, const MftSmp& smp);

  uint64_t m_key_;
  std::vector<Switch> switches_;
  std::deque<NodeId> round_;
  unsigned block_count_ = 0;
  uint32_t last_transaction_ = 0;
};

}  // namespace ibverify
