// An SA client, as IPoIB is one:
//
//   agent multicast join|leave DEVICE PORT MGID...
//
// Prints the MLID of each group. It joins all of them, or none.
#include <arpa/inet.h>
#include <fmt/core.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sa.h>
#include <infiniband/umad_sa_mcm.h>

#include <cstring>

#include "hw_tests/rigs/registry.h"
#include "src/fabric/ids.h"

namespace ibverify {
namespace {

constexpr int kTimeoutMs = 30'000;
constexpr uint32_t kIpoibQKey = 0xB1B;
constexpr uint64_t kNamesMember =
    UMAD_SA_MCM_COMP_MASK_MGID | UMAD_SA_MCM_COMP_MASK_PORT_GID | UMAD_SA_MCM_COMP_MASK_JOIN_STATE;
constexpr uint64_t kMayCreateGroup = UMAD_SA_MCM_COMP_MASK_QKEY | UMAD_SA_MCM_COMP_MASK_PKEY |
                                     UMAD_SA_MCM_COMP_MASK_SL | UMAD_SA_MCM_COMP_MASK_FLOW_LABEL |
                                     UMAD_SA_MCM_COMP_MASK_TCLASS;

class SaClient {
 public:
  SaClient(const std::string& device, int port) {
    const char* name = device.empty() ? nullptr : device.c_str();
    if (umad_init() < 0 || umad_get_port(name, port, &port_) < 0 ||
        (descriptor_ = umad_open_port(name, port)) < 0 ||
        (agent_ = umad_register(descriptor_, UMAD_CLASS_SUBN_ADM, UMAD_SA_CLASS_VERSION, 0,
                                nullptr)) < 0) {
      throw std::runtime_error(fmt::format("cannot open port {} of {}", port, device));
    }
  }
  SaClient(const SaClient&) = delete;
  ~SaClient() {
    umad_close_port(descriptor_);
    umad_release_port(&port_);
  }

  Mlid Join(const std::string& mgid) {
    return Ask(UMAD_METHOD_SET, kNamesMember | kMayCreateGroup, mgid);
  }
  Mlid Leave(const std::string& mgid) { return Ask(UMAD_SA_METHOD_DELETE, kNamesMember, mgid); }

 private:
  umad_sa_mcmember_record RecordFor(const std::string& mgid) const {
    umad_sa_mcmember_record record{};
    if (inet_pton(AF_INET6, mgid.c_str(), record.mgid) != 1) {
      throw std::runtime_error(mgid + " is no MGID");
    }
    std::memcpy(record.portgid, &port_.gid_prefix, 8);
    std::memcpy(record.portgid + 8, &port_.port_guid, 8);
    record.qkey = htobe32(kIpoibQKey);
    std::memcpy(&record.pkey, record.mgid + 4, 2);  // Where an IPoIB MGID has it.
    record.scope_state =
        umad_sa_mcm_set_scope_state(record.mgid[1] & 0xF, UMAD_SA_MCM_JOIN_STATE_FULL_MEMBER);
    return record;
  }

  Mlid Ask(uint8_t method, uint64_t components, const std::string& mgid) {
    umad_sa_mcmember_record record = RecordFor(mgid);
    std::vector<uint8_t> buffer(umad_size() + sizeof(umad_sa_packet));
    auto& mad = *static_cast<umad_sa_packet*>(umad_get_mad(buffer.data()));
    mad.mad_hdr = {.base_version = UMAD_BASE_VERSION,
                   .mgmt_class = UMAD_CLASS_SUBN_ADM,
                   .class_version = UMAD_SA_CLASS_VERSION,
                   .method = method,
                   .tid = htobe64(++transaction_),
                   .attr_id = htobe16(UMAD_SA_ATTR_MCMEMBER_REC)};
    mad.comp_mask = htobe64(components);
    std::memcpy(mad.data, &record, sizeof record);
    umad_set_addr(buffer.data(), port_.sm_lid, 1, port_.sm_sl, UMAD_QKEY);
    int length = sizeof mad;
    if (umad_send(descriptor_, agent_, buffer.data(), length, kTimeoutMs, 0) < 0 ||
        umad_recv(descriptor_, buffer.data(), &length, 2 * kTimeoutMs) < 0 ||
        umad_status(buffer.data()) != 0) {
      throw std::runtime_error("the SA does not answer");
    }
    if (const unsigned status = be16toh(mad.mad_hdr.status)) {
      throw std::runtime_error(fmt::format("the SA refuses {} with status {:#06x}", mgid, status));
    }
    std::memcpy(&record, mad.data, sizeof record);
    return Mlid{be16toh(record.mlid)};
  }

  umad_port_t port_{};
  int descriptor_ = -1;
  int agent_ = -1;
  uint32_t transaction_ = 0;
};

int Run(const std::vector<std::string>& arguments) {
  const bool join = arguments.at(0) == "join";
  SaClient sa(arguments.at(1), std::stoi(arguments.at(2)));
  std::vector<Undo> rollback;
  for (size_t i = 3; i < arguments.size(); ++i) {
    const std::string& mgid = arguments[i];
    fmt::print("{}\n", join ? sa.Join(mgid) : sa.Leave(mgid));
    if (join) rollback.emplace_back([&sa, &mgid] { sa.Leave(mgid); });
  }
  for (Undo& step : rollback) step.Cancel();
  return 0;
}

const bool kRegistered = RegisterAgent({.name = "multicast", .run = Run});

}  // namespace
}  // namespace ibverify
