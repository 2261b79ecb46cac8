// What a transfer must lead to, and its capture in a form that can be compared.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "hw_tests/verbs/transfer.h"

namespace ibverify::verbs {

// As in TransferReport.
std::vector<Arrival> ExpectedReceives(const std::vector<Message>& messages);
std::vector<Arrival> ExpectedOneSided(const std::vector<Message>& messages);

// The packets of requests and of read responses, by PSN, each from its BTH to
// the end of its pad: the headers in hex, then the size and CRC of the rest.
// What the specification leaves to the sender is cleared: AckReq, except at the
// end of an RC request, and the AETH's credits and message number.
using PacketTexts = std::multimap<uint32_t, std::string>;

// Each distinct packet in the capture.
PacketTexts CapturedPackets(const TransferReport& report);
// Those that our send side builds for the same work requests.
PacketTexts BuiltPackets(const TransferOptions& options, const std::vector<Message>& messages,
                         const TransferReport& report);

}  // namespace ibverify::verbs
