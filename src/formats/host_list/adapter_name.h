// The server that an adapter's node description names.
#pragma once

#include <optional>
#include <string_view>

namespace ibverify {

// Both point into the description.
struct AdapterName {
  std::string_view server;  // "dgx017": no domain, in the letter case that the description has.
  std::string_view device;  // "mlx5_3" or "HCA-4"; empty if the description has only a server.
};

// Splits "dgx017.example.org mlx5_3", as rdma-ndd and openibd write it. Gives nothing where the
// description names no server: a factory text such as "MT4129 ConnectX7 Mellanox Technologies", a
// device alone, "localhost", or a first word that cannot be a host name. A server that it does
// give is safe in a host list and in a shell command.
std::optional<AdapterName> ParseAdapterName(std::string_view description);

}  // namespace ibverify
