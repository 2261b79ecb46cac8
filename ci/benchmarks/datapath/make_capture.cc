// Writes a capture of correct RoCEv2 traffic: sends, writes, reads and their answers.
//
// usage: make_capture FILE PACKETS CONNECTIONS LOSS_PERCENT

#include <iostream>
#include <random>

#include "property_tests/packets/frames.h"
#include "src/formats/capture/pcap_writer.h"

int main(int argc, char** argv) {
  namespace model = ibverify::model;
  if (argc != 5) {
    std::cerr << "usage: make_capture FILE PACKETS CONNECTIONS LOSS_PERCENT\n";
    return 2;
  }
  const std::chrono::microseconds end(std::stoll(argv[2]));
  const unsigned loss = std::stoi(argv[4]);
  std::minstd_rand random;
  const auto below = [&](size_t limit) { return static_cast<uint32_t>(random() % limit); };
  std::vector<model::Connection> connections(std::stoi(argv[3]));
  for (uint32_t qp = 0x10; model::Connection & connection : connections) {
    connection = {.qp = qp += 2, .mtu = 1024, .first_psn = below(1 << 24), .window = 32};
  }

  ibverify::capture::PcapWriter writer(argv[1], model::LinkTypeOf(model::Wire::kRoceIpv4));
  for (std::chrono::microseconds time{}; time < end;) {
    model::Connection& connection = connections[below(connections.size())];
    connection.messages = {
        {static_cast<model::Kind>(below(3)), below(2) ? below(256) : below(4096)}};
    for (const model::Sent& packet : Converse(connection, {.loss = loss, .seed = below(1 << 30)})) {
      if (time < end) writer.Write(++time, FrameOf(packet, model::Wire::kRoceIpv4).bytes);
    }
    connection.first_psn += PsnCount(connection);
  }
  writer.Commit();
}
