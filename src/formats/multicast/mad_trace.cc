#include "src/formats/multicast/mad_trace.h"

#include <absl/container/flat_hash_map.h>
#include <infiniband/umad_sm.h>
#include <infiniband/umad_types.h>

#include "src/fabric/input_error.h"
#include "src/formats/capture/byte_order.h"
#include "src/formats/capture/frame_reader.h"
#include "src/formats/capture/smp.h"
#include "src/formats/input/read_documents.h"
#include "src/formats/multicast/opensm_log.h"

namespace ibverify {
namespace {

class CapturedSets {
 public:
  CapturedSets(const std::string& file, const Topology& topology, PortId sm)
      : file_(file), topology_(topology), sm_(sm) {}

  void Add(const capture::Smp& smp) {
    any_smp_ = true;
    if (smp.attribute != UMAD_SM_ATTR_MCAST_FT) return;
    if (smp.method == UMAD_METHOD_SET) AddSet(smp);
    if (smp.method != UMAD_METHOD_GET_RESP) return;
    any_response_ = true;
    if (smp.status == 0) unacknowledged_.erase(smp.transaction_id);
  }

  MftTrace Finish() && {
    if (!any_smp_) throw InputError(file_, "the capture holds no subnet management packet");
    // A capture of one direction shows no failure.
    if (!any_response_) unacknowledged_.clear();
    for (const auto& [id, sends] : unacknowledged_)
      sends->retries += sends->retries + 1 < sends->count;
    return std::move(trace_);
  }

 private:
  std::string Where(const capture::Smp& smp) const {
    return fmt::format("{}: frame {}", file_, smp.frame);
  }

  NodeId TargetOf(const capture::Smp& smp) const {
    if (!smp.directed) {
      const PortId port = topology_.PortAt(smp.dlid);
      return port == kNone ? kNone : topology_.port(port).node;
    }
    if (sm_ == kNone) {
      throw InputError(Where(smp),
                       "directed routes start at the subnet manager: name it with --sm");
    }
    NodeId at = topology_.port(sm_).node;
    for (const uint8_t number : smp.path) {
      const PortId exit = at == kNone ? kNone : topology_.PortOf(at, number);
      at = exit == kNone ? kNone : topology_.Neighbour(exit);
    }
    return at;
  }

  void AddSet(const capture::Smp& smp) {
    const NodeId at = TargetOf(smp);
    if (!topology_.IsSwitch(at)) {
      throw InputError(Where(smp), "this MFT Set leads to no switch of the topology");
    }
    MftTrace::Sends& sends =
        trace_.blocks[{topology_.node(at).guid, BlockAddress::OfModifier(smp.modifier)}];
    if (sends.count++ == 0) sends.first_seen = Where(smp);
    // The kernel repeats an unanswered MAD under the same transaction ID.
    sends.retries += std::exchange(unacknowledged_[smp.transaction_id], &sends) == &sends;
    sends.last.emplace();
    for (unsigned row = 0; row < kMlidsPerBlock; ++row) {
      (*sends.last)[row] = capture::Big16(&smp.data[2 * row]);
    }
  }

  const std::string& file_;
  const Topology& topology_;
  PortId sm_;
  MftTrace trace_;
  absl::flat_hash_map<uint64_t, MftTrace::Sends*> unacknowledged_;
  bool any_smp_ = false;
  bool any_response_ = false;
};

}  // namespace

MftTrace ReadCapturedMftSets(Input& input, const Topology& topology, PortId sm) {
  CapturedSets sets(input.name(), topology, sm);
  capture::ForEachSmp(input, [&](const capture::Smp& smp) { sets.Add(smp); });
  return std::move(sets).Finish();
}

MftTrace ReadMftTrace(const std::string& path, const Topology& topology, PortId sm) {
  MftTrace trace;
  bool read_one = false;
  ReadTextFile(path, [&](LineReader& lines) {
    if (std::exchange(read_one, true)) throw InputError(path, "a trace must be a single file");
    if (capture::StartsCapture(lines.Lookahead())) {
      trace = ReadCapturedMftSets(lines.input(), topology, sm);
    } else {
      ReadOpenSmLog(lines, trace);
    }
  });
  return trace;
}

}  // namespace ibverify
