// Switches that take MFT Sets, and the network between them and a distributor.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "src/multicast/mft_distributor.h"

namespace ibverify {

enum class MadFate : uint8_t {
  kAnswered,
  kRejected,
  kLost,
  kAnswerLost,  // It takes effect, and times out.
  kAnswerSlow,  // It takes effect, and stays in flight.
  kLate,        // It times out, and takes effect later.
};

// Reads SMPs through libibumad's structs, not through the code that wrote them.
// Every switch starts with junk in its table. Throws std::logic_error on an SMP
// that no correct distributor sends.
class ModelSwitches {
 public:
  // `topology` must outlive this, and may change. Routes start at its first host.
  ModelSwitches(const Topology& topology, std::vector<unsigned> capacities,
                MftDistributor& distributor);

  // The distributor is to manage MLIDs up to here.
  void Cover(Mlid top);
  void Reboot(NodeId at);

  // Each is false if there was nothing to send or deliver.
  bool Send(MadFate fate);
  bool DeliverLate();
  bool DeliverSlowAnswer();

  // The blocks that are wrong, or that the sender cannot know to be right.
  size_t LowerBound(const MulticastTables& wanted) const;
  // What the switches hold for the managed MLIDs.
  MulticastTables Tables() const;

 private:
  using Block = std::pair<NodeId, BlockAddress>;

  std::vector<Block> ManagedBlocks() const;
  MftBlock Content(const Block& block) const;
  Block Receive(const MftDistributor::Request& request) const;
  void Answer(const MftDistributor::Request& request, uint16_t status);

  const Topology& topology_;
  std::vector<unsigned> capacities_;
  MftDistributor& distributor_;
  unsigned managed_mlids_ = 0;
  std::map<Block, MftBlock> written_;
  std::set<Block> known_;
  std::vector<std::pair<Block, MftDistributor::Request>> late_;
  std::vector<MftDistributor::Request> slow_;
};

}  // namespace ibverify
