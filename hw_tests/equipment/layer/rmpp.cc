#include "hw_tests/equipment/layer/rmpp.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>

#include "hw_tests/equipment/settings.h"

namespace ibverify::equipment {
namespace {

constexpr unsigned kSavedMark = 0x7F;  // No RMPP status has this value.

std::string PathOf(Mad mad) {
  const char* folder = std::getenv(kEquipmentFolderVariable);
  return std::string(folder == nullptr ? "." : folder) + "/rmpp-" +
         std::to_string(mad.Header(IB_SA_RMPP_D1_F)) + "-" +
         std::to_string(mad.Header(IB_SA_RMPP_D2_F));
}

}  // namespace

void SendWhole(Mad answer, size_t length) {
  static unsigned count = 0;
  answer.SetHeader(IB_SA_RMPP_D1_F, getpid());
  answer.SetHeader(IB_SA_RMPP_D2_F, ++count);
  std::ofstream(PathOf(answer)).write(reinterpret_cast<const char*>(answer.bytes()), length);
  answer.SetHeader(IB_SA_RMPP_STATUS_F, kSavedMark);
}

std::string ReceiveWhole(Mad first_packet) {
  if (!first_packet.is_sa() || first_packet.Header(IB_SA_RMPP_STATUS_F) != kSavedMark) return {};
  const std::string path = PathOf(first_packet);
  std::ifstream file(path);
  std::remove(path.c_str());
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace ibverify::equipment
