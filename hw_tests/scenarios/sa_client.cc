#include "hw_tests/scenarios/sa_client.h"

#include <endian.h>
#include <infiniband/sa.h>
#include <infiniband/umad_sa_mcm.h>

#include <cstring>

#include "hw_tests/scenarios/port_checks.h"

namespace ibverify::scenarios {
namespace {

constexpr uint64_t kNamesMember =
    UMAD_SA_MCM_COMP_MASK_MGID | UMAD_SA_MCM_COMP_MASK_PORT_GID | UMAD_SA_MCM_COMP_MASK_JOIN_STATE;
constexpr uint64_t kCreatesGroup =
    UMAD_SA_MCM_COMP_MASK_QKEY | UMAD_SA_MCM_COMP_MASK_PKEY | UMAD_SA_MCM_COMP_MASK_SL |
    UMAD_SA_MCM_COMP_MASK_FLOW_LABEL | UMAD_SA_MCM_COMP_MASK_TCLASS | UMAD_SA_MCM_COMP_MASK_MTU |
    UMAD_SA_MCM_COMP_MASK_MTU_SEL | UMAD_SA_MCM_COMP_MASK_RATE | UMAD_SA_MCM_COMP_MASK_RATE_SEL;
constexpr uint64_t kPathSlid = 1U << 5;
constexpr uint8_t kLargestMtu = 5;

void PutGid(Gid gid, uint8_t* bytes) {
  const uint64_t halves[] = {htobe64(gid.high), htobe64(gid.low)};
  std::memcpy(bytes, halves, sizeof halves);
}

Gid GidAt(const uint8_t* bytes) {
  uint64_t halves[2];
  std::memcpy(halves, bytes, sizeof halves);
  return {be64toh(halves[0]), be64toh(halves[1])};
}

MemberRecord Decode(const umad_sa_mcmember_record& wire) {
  return {.mgid = GidAt(wire.mgid),
          .port = Guid{GidAt(wire.portgid).low},
          .join_state = static_cast<JoinState>(wire.scope_state & 0xF),
          .scope = static_cast<uint8_t>(wire.scope_state >> 4),
          .mlid = Mlid{be16toh(wire.mlid)},
          .pkey = be16toh(wire.pkey),
          .qkey = be32toh(wire.qkey),
          .mtu = umad_sa_get_rate_mtu_or_life(wire.mtu),
          .rate = umad_sa_get_rate_mtu_or_life(wire.rate),
          .traffic_class = wire.tclass,
          .sl_flow_hop = be32toh(wire.sl_flow_hop)};
}

template <class Wire>
umad_sa_packet RequestFor(uint8_t method, uint16_t attribute, uint64_t components,
                          const Wire& record) {
  umad_sa_packet request{};
  request.mad_hdr.method = method;
  request.mad_hdr.attr_id = htobe16(attribute);
  request.comp_mask = htobe64(components);
  std::memcpy(request.data, &record, sizeof record);
  return request;
}

uint16_t StatusOf(emulator::Packet& answer) { return be16toh(answer.As<umad_hdr>().status); }

template <class Wire>
std::vector<Wire> RecordsIn(emulator::Packet answer) {
  if (const uint16_t status = StatusOf(answer)) {
    throw emulator::SmFailure(fmt::format("the SA refuses a query with status {:#06x}", status));
  }
  std::vector<Wire> records;
  for (size_t at = offsetof(umad_sa_packet, data); at + sizeof(Wire) <= answer.mad.size();
       at += sizeof(Wire)) {
    std::memcpy(&records.emplace_back(), &answer.mad[at], sizeof(Wire));
  }
  return records;
}

}  // namespace

double GbpsOfRate(uint8_t code) {
  constexpr double kGbps[] = {0,  0,   2.5, 10, 30,  5,   20,  40, 60, 80,  120, 14,
                              56, 112, 168, 25, 100, 200, 300, 28, 50, 400, 600};
  return code < std::size(kGbps) ? kGbps[code] : 0;
}

emulator::Packet SaClient::Ask(PortId from, const umad_sa_packet& request) {
  return emulator_.AskSa(sm_.process(), emulator_.devices().port(from).lid(), request);
}

std::optional<MemberRecord> SaClient::Change(PortId from, uint8_t method, uint64_t components,
                                             const MemberRecord& record, bool impossible_mtu) {
  umad_sa_mcmember_record wire{
      .qkey = htobe32(record.qkey),
      .mtu = impossible_mtu
                 ? umad_sa_set_rate_mtu_or_life(UMAD_SA_SELECTOR_GREATER_THAN, kLargestMtu)
                 : umad_sa_set_rate_mtu_or_life(UMAD_SA_SELECTOR_EXACTLY, record.mtu),
      .tclass = record.traffic_class,
      .pkey = htobe16(record.pkey),
      .rate = umad_sa_set_rate_mtu_or_life(UMAD_SA_SELECTOR_EXACTLY, record.rate),
      .sl_flow_hop = htobe32(record.sl_flow_hop),
      .scope_state = umad_sa_mcm_set_scope_state(ScopeOf(record.mgid), record.join_state)};
  PutGid(record.mgid, wire.mgid);
  PutGid({SubnetPrefix(sm_.config()), Raw(record.port)}, wire.portgid);
  emulator::Packet answer =
      Ask(from, RequestFor(method, UMAD_SA_ATTR_MCMEMBER_REC, components, wire));
  emulator_.Settle();  // Each request gets its own pass over the trees, so MAD counts repeat.
  if (StatusOf(answer) != 0) return std::nullopt;
  answer.mad.resize(sizeof(umad_sa_packet));
  return Decode(RecordsIn<umad_sa_mcmember_record>(std::move(answer)).front());
}

std::optional<MemberRecord> SaClient::Join(PortId from, const MemberRecord& record, Flaw flaw) {
  return Change(from, UMAD_METHOD_SET,
                kNamesMember | (flaw == Flaw::kNoCreationFields ? 0 : kCreatesGroup), record,
                flaw == Flaw::kImpossibleMtu);
}

std::optional<MemberRecord> SaClient::Leave(PortId from, const MemberRecord& record) {
  return Change(from, UMAD_SA_METHOD_DELETE, kNamesMember, record, false);
}

std::vector<MemberRecord> SaClient::Members(PortId from) {
  return MemberRecords(from, sm_.config().Number("sa_key", 1));
}

std::vector<MemberRecord> SaClient::MemberRecords(PortId from, uint64_t key) {
  umad_sa_packet request =
      RequestFor(UMAD_SA_METHOD_GET_TABLE, UMAD_SA_ATTR_MCMEMBER_REC, 0, umad_sa_mcmember_record{});
  key = htobe64(key);
  std::memcpy(request.sm_key, &key, sizeof key);
  std::vector<MemberRecord> records;
  for (const auto& wire : RecordsIn<umad_sa_mcmember_record>(Ask(from, request))) {
    records.push_back(Decode(wire));
  }
  return records;
}

std::vector<PathRecord> SaClient::PathsFrom(PortId from) {
  ibv_path_record wanted{};
  wanted.slid = htobe16(Raw(emulator_.devices().port(from).lid()));
  std::vector<PathRecord> paths;
  for (const auto& wire : RecordsIn<ibv_path_record>(Ask(
           from, RequestFor(UMAD_SA_METHOD_GET_TABLE, UMAD_SA_ATTR_PATH_REC, kPathSlid, wanted)))) {
    paths.push_back({.destination = Guid{GidAt(wire.dgid.raw).low},
                     .dlid = Lid{be16toh(wire.dlid)},
                     .pkey = be16toh(wire.pkey),
                     .sl = static_cast<uint8_t>(be16toh(wire.qosclass_sl) & 0xF),
                     .mtu = umad_sa_get_rate_mtu_or_life(wire.mtu),
                     .rate = umad_sa_get_rate_mtu_or_life(wire.rate)});
  }
  return paths;
}

}  // namespace ibverify::scenarios
