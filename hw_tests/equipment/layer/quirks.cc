#include "hw_tests/equipment/layer/quirks.h"

#include <infiniband/umad_sa.h>
#include <infiniband/umad_sa_mcm.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <string>

#include "hw_tests/equipment/settings.h"

namespace ibverify::equipment {
namespace {

constexpr size_t kVl15Buffers = 4;
constexpr uint64_t kOldErrors = 100'000;  // More than a narrow counter holds.

// A port's virtual port differs from it in the first byte of the GUID, and has its LID plus this.
constexpr uint8_t kVirtualGuidByte = 0xEE;
constexpr unsigned kVirtualLidOffset = 0x400;
constexpr uint8_t kDepartedGuidByte = 0xDD;
constexpr unsigned kLidsPerBlock = 64;
constexpr size_t kPathRecordDestinationGuid = 16;

unsigned dropped_smps = 0;

// True for the first of each attribute's answers, and then for each `period`-th.
bool ComesUp(Mad answer, unsigned period) {
  static std::map<std::pair<unsigned, unsigned>, unsigned> counts;
  return counts[{answer.management_class(), answer.attribute()}]++ % period == 0;
}

// The port's own M_Key is its GUID with every bit inverted.
bool HasOwnKey(Mad answer, Exchange& exchange) {
  uint8_t* node =
      exchange.attribute == IB_ATTR_NODE_INFO ? answer.data() : exchange.Found(IB_ATTR_NODE_INFO);
  return node != nullptr && exchange.key == ~mad_get_field64(node, 0, IB_NODE_PORT_GUID_F);
}

void RunAtXdr(Mad answer) {
  constexpr unsigned kExtendedSpeedsAndMask2 = 3U << 14;
  constexpr unsigned kExtendedSpeeds2 = 1U << 11;
  constexpr unsigned kNdr = 8;
  answer.SetField(IB_PORT_CAPMASK_F, answer.Field(IB_PORT_CAPMASK_F) | kExtendedSpeedsAndMask2);
  answer.SetField(IB_PORT_CAPMASK2_F, answer.Field(IB_PORT_CAPMASK2_F) | kExtendedSpeeds2);
  answer.SetField(IB_PORT_LINK_SPEED_EXT_ACTIVE_F, kNdr);
  answer.data()[56] = 0b0'01'01'001;  // LinkSpeedExtActive2, Supported2 and Enabled2.
}

void AnswerPortInfo(Mad answer) {
  constexpr unsigned k1xAnd4x = 0b11;
  constexpr unsigned kFdrAndEdr = 0b11;
  if (HasQuirk("xdr")) RunAtXdr(answer);
  if (HasQuirk("permissive_lid") && answer.Field(IB_PORT_LID_F) == 0) {
    answer.SetField(IB_PORT_LID_F, 0xFFFF);
  }
  if (HasQuirk("slow_links")) {
    answer.SetField(IB_PORT_LINK_WIDTH_SUPPORTED_F, k1xAnd4x);
    answer.SetField(IB_PORT_LINK_SPEED_EXT_SUPPORTED_F, kFdrAndEdr);
  }
}

void AnswerSmp(Mad answer, Exchange& exchange) {
  if (HasQuirk("m_keys") && !HasOwnKey(answer, exchange)) exchange.lost = true;
  switch (exchange.attribute) {
    case IB_ATTR_PORT_INFO:
      return AnswerPortInfo(answer);
    case IB_ATTR_SWITCH_INFO:
      if (HasQuirk("private_tables") || HasQuirk("empty_tables")) {
        answer.SetField(IB_SW_LINEAR_FDB_TOP_F, 0);
      } else if (HasQuirk("virtual_ports")) {
        answer.SetField(IB_SW_LINEAR_FDB_TOP_F,
                        answer.Field(IB_SW_LINEAR_FDB_TOP_F) + kVirtualLidOffset);
      }
      return;
    case kArInfo:
      answer.data()[3] = (HasQuirk("adaptive") ? 0x01 : 0) | (HasQuirk("shield") ? 0x10 : 0);
      return;
    case kPrivateLftInfo:
      answer.data()[3] = HasQuirk("private_tables");
      return;
  }
}

void AnswerCounters(Mad answer) {
  const bool worn = HasQuirk("worn_counters");
  if (answer.attribute() == IB_GSI_PORT_COUNTERS) {
    if (worn) answer.SetField(IB_PC_ERR_RCV_F, 0xFFFF);
    answer.SetField(IB_PC_VL15_DROPPED_F, answer.Field(IB_PC_VL15_DROPPED_F) + dropped_smps);
  } else if (answer.attribute() == IB_GSI_PORT_COUNTERS_EXT) {
    const auto add = [&](MAD_FIELDS field, uint64_t more) {
      mad_set_field64(answer.data(), 0, field, mad_get_field64(answer.data(), 0, field) + more);
    };
    if (worn) add(IB_PC_EXT_ERR_RCV_F, kOldErrors);
    add(IB_PC_EXT_VL15_DROPPED_F, dropped_smps);
  }
}

// With `departed_member` only the last member changes, to a GUID that the SA has no path to.
void RenameMembers(Mad answer, size_t length) {
  const size_t size = 8 * size_t{answer.Header(IB_SA_ATTROFFS_F)};
  for (size_t end = IB_SA_DATA_OFFS + size; size != 0 && end <= length; end += size) {
    uint8_t* guid = answer.bytes() + end - size + offsetof(umad_sa_mcmember_record, portgid) + 8;
    if (HasQuirk("virtual_ports")) guid[0] = kVirtualGuidByte;
    if (HasQuirk("departed_member") && end + size > length) guid[0] = kDepartedGuidByte;
  }
}

void AnswerSa(Mad answer, size_t length, Exchange& exchange) {
  if (HasQuirk("sa_needs_key") && exchange.key == 0) exchange.lost = true;
  if (exchange.attribute == UMAD_SA_ATTR_MCMEMBER_REC && exchange.key != 0) {
    RenameMembers(answer, length);
  }
  if (exchange.to_virtual_port && length > IB_SA_DATA_OFFS) {
    answer.SetField(IB_SA_PR_DLID_F, answer.Field(IB_SA_PR_DLID_F) + kVirtualLidOffset);
  }
}

void PrepareForVirtualPorts(Mad request, Exchange& exchange) {
  if (request.is_smp() && exchange.attribute == IB_ATTR_LINEARFORWTBL) {
    request.SetHeader(IB_MAD_ATTRMOD_F, exchange.modifier % (kVirtualLidOffset / kLidsPerBlock));
  }
  if (request.is_sa() && exchange.attribute == IB_SA_ATTR_PATHRECORD &&
      request.data()[kPathRecordDestinationGuid] == kVirtualGuidByte) {
    request.data()[kPathRecordDestinationGuid] = 0;
    exchange.to_virtual_port = true;
  }
}

}  // namespace

bool HasQuirk(std::string_view name) {
  static const std::vector<std::string> kChosen = [] {
    const char* list = std::getenv(kQuirksVariable);
    std::vector<std::string> names(1);
    for (const char c : std::string_view(list == nullptr ? "" : list)) {
      c == ',' ? void(names.emplace_back()) : names.back().push_back(c);
    }
    return names;
  }();
  return std::ranges::find(kChosen, name) != kChosen.end();
}

void PrepareWithQuirks(Mad request, size_t smps_in_flight, Exchange& exchange) {
  if (HasQuirk("virtual_ports")) PrepareForVirtualPorts(request, exchange);
  if (!request.is_smp()) return;
  if (HasQuirk("m_keys") && exchange.attribute != IB_ATTR_NODE_INFO) {
    exchange.helpers.push_back({IB_ATTR_NODE_INFO});
  }
  if (HasQuirk("small_vl15") && smps_in_flight >= kVl15Buffers) {
    exchange.lost = true;
    ++dropped_smps;
  }
}

void AnswerWithQuirks(Mad answer, size_t length, Exchange& exchange) {
  if (answer.is_smp()) AnswerSmp(answer, exchange);
  if (answer.is_performance()) AnswerCounters(answer);
  if (answer.is_sa()) AnswerSa(answer, length, exchange);
  if (HasQuirk("lossy") && ComesUp(answer, 23)) {
    exchange.lost = true;
  } else if (HasQuirk("busy") && ComesUp(answer, 17)) {
    answer.SetHeader(IB_DRSMP_STATUS_F, IB_MAD_STS_BUSY);
    std::fill(answer.data(), answer.bytes() + length, 0);
  }
}

}  // namespace ibverify::equipment
