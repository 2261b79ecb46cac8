#include "src/live/local_port.h"

#include <gtest/gtest.h>

namespace ibverify {
namespace {

TEST(LocalPort, PairsTheTwoDevicesOfAnAdapterWithPlanes) {
  const DevicePort plain{"mlx5_0", 1, Guid{1}, true};
  const DevicePort data{"mlx5_1", 1, Guid{2}, false};
  const DevicePort plane_1{"smi0", 1, Guid{2}, true};
  const DevicePort plane_2{"smi0", 2, Guid{2}, true};
  const DevicePort function{"mlx5_2", 1, Guid{3}, false};
  const DevicePort all[] = {plain, data, plane_1, plane_2, function};
  EXPECT_EQ(OtherHalfOf(plain, all), plain);
  EXPECT_EQ(OtherHalfOf(data, all), plane_1);
  EXPECT_EQ(OtherHalfOf(plane_2, all), data);
  EXPECT_EQ(OtherHalfOf(function, all), function);
}

}  // namespace
}  // namespace ibverify
