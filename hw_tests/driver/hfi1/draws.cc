#include "hw_tests/driver/hfi1/draws.h"

#include "src/draw/draw.h"
#include "src/draw/noise.h"
#include "src/transport/properties/packets.h"

namespace ibverify::driver {

using transport::Work;

transport::Path DrawAnyPath() {
  transport::Path path = transport::DrawPath();
  const bool is_16b = path.format == transport::HeaderFormat::k16B;
  path.source_path_bits = Draw(0, 127);
  path.vl = Draw(0, 31);
  const uint32_t first_multicast = is_16b ? 0xF00000 : 0xC000;
  const uint32_t permissive = is_16b ? 0xFFFFFF : 0xFFFF;
  const uint32_t edges[] = {first_multicast - 1, first_multicast, permissive - 1, permissive};
  if (const uint32_t edge = Draw(0, 15); edge >= 12) path.dlid = edges[edge - 12];
  if (Draw(0, 7) == 7) path.port.lid = 0;
  return path;
}

uint32_t DrawPsn() {
  constexpr uint32_t kWraps[] = {1U << 16, 1U << 24, 1U << 31, 0};
  const uint32_t kind = Draw(0, 5);
  const uint32_t short_by = Draw(1, 12);
  const uint32_t any = Draw(0, transport::kPsnMask);
  return kind < 2 ? any : kWraps[kind - 2] - short_by;
}

uint32_t PickSize(Step& step, uint32_t mtu) {
  constexpr uint32_t kPackets[] = {0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 17, 33};
  const uint32_t whole = kPackets[step.Below(mtu <= 512 ? 16 : 14)] * mtu;
  const uint32_t rests[] = {0, 0, 1, mtu - 1, step.Below(mtu)};
  return whole + rests[std::min(step.Below(6), 4U)];
}

transport::WorkRequest PickRequest(Step& step, transport::Service service, uint32_t mtu) {
  transport::WorkRequest request{
      .work = static_cast<Work>(step.Below(service == transport::Service::kRc ? 8 : 4))};
  const uint32_t size = PickSize(step, mtu);
  request.solicited = step.OneIn(2);
  const uint16_t noise = step.Below(1024);
  request.payload = NoiseAt(noise, request.work < Work::kRead ? size : 0);
  request.extensions = transport::ExtensionsAt(noise);
  request.extensions.dma_length = size;
  if (request.work == Work::kFetchAdd) request.extensions.compare = 0;  // A responder ignores it.
  return request;
}

}  // namespace ibverify::driver
