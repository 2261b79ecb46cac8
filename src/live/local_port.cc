#include "src/live/local_port.h"

#include <infiniband/umad.h>

#include <algorithm>
#include <vector>

#include "src/fabric/input_error.h"
#include "src/formats/partitions/pkey_tables.h"

namespace ibverify {
namespace {

constexpr uint32_t kIsSmDisabled = 1U << 10;  // PortInfo.CapabilityMask

DevicePort DevicePortOf(const umad_port_t& port) {
  return {.device = port.ca_name,
          .number = static_cast<unsigned>(port.portnum),
          .guid = Guid{be64toh(port.port_guid)},
          .takes_smps = (be32toh(port.capmask) & kIsSmDisabled) == 0};
}

std::vector<DevicePort> AllPorts() {
  std::vector<DevicePort> ports;
  umad_device_node* const devices = umad_get_ca_device_list();
  for (const umad_device_node* device = devices; device != nullptr; device = device->next) {
    umad_ca_t adapter{};
    if (umad_get_ca(device->ca_name, &adapter) < 0) continue;
    for (const umad_port_t* port : adapter.ports) {
      if (port != nullptr) ports.push_back(DevicePortOf(*port));
    }
    umad_release_ca(&adapter);
  }
  umad_free_ca_device_list(devices);
  return ports;
}

unsigned DefaultPKeyIndex(std::span<const PKey> table) {
  auto found = std::ranges::find(table, kDefaultPartition | kFullMembership);
  if (found == table.end()) found = std::ranges::find(table, kDefaultPartition);
  return found == table.end() ? 0 : found - table.begin();
}

LocalPort Describe(const std::string& device, unsigned number) {
  umad_port_t port{};
  if (umad_get_port(device.empty() ? nullptr : device.c_str(), number, &port) < 0) {
    throw InputError(device.empty() && number == 0
                         ? "this host has no InfiniBand port; is the module ib_umad loaded?"
                         : "this host has no InfiniBand port that fits -C and -P; see ibstat");
  }
  const LocalPort local{.general = DevicePortOf(port),
                        .smi = DevicePortOf(port),
                        .lid = static_cast<Lid>(port.base_lid),
                        .sm_lid = static_cast<Lid>(port.sm_lid),
                        .sm_sl = port.sm_sl,
                        .gid_prefix = be64toh(port.gid_prefix),
                        .default_pkey_index = DefaultPKeyIndex({port.pkeys, port.pkeys_size})};
  const bool ethernet = std::string_view(port.link_layer) == "Ethernet";
  umad_release_port(&port);
  if (ethernet) {
    throw InputError(fmt::format("{} port {} is Ethernet, which has no subnet to read",
                                 local.general.device, local.general.number));
  }
  return local;
}

}  // namespace

DevicePort OtherHalfOf(const DevicePort& chosen, std::span<const DevicePort> all) {
  const auto other = std::ranges::find_if(all, [&](const DevicePort& port) {
    return port.guid == chosen.guid && port.takes_smps != chosen.takes_smps;
  });
  return other == all.end() ? chosen : *other;
}

LocalPort FindLocalPort(const std::string& device, unsigned port) {
  umad_init();
  LocalPort local = Describe(device, port);
  const DevicePort chosen = local.general;
  const DevicePort other = OtherHalfOf(chosen, AllPorts());
  if (chosen.takes_smps && other != chosen) local = Describe(other.device, other.number);
  local.smi = chosen.takes_smps ? chosen : other;
  if (!local.smi.takes_smps) {
    throw InputError(
        fmt::format("{} port {} may not send SMPs, as is usual for a virtual function; choose "
                    "another port with -C and -P",
                    chosen.device, chosen.number));
  }
  return local;
}

}  // namespace ibverify
