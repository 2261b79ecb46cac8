#include "hw_tests/equipment/equipment.h"

#include <filesystem>
#include <mutex>

#include "src/formats/input/output_file.h"

namespace ibverify {

std::string_view EquipmentLayer();  // The bytes of the library; see BUILD.

ProcessSpec OnRealEquipment(ProcessSpec spec, const std::string& folder) {
  const std::string library = folder + "/libequipment.so";
  {
    static std::mutex writing;
    const std::lock_guard lock(writing);
    if (!std::filesystem::exists(library)) WriteFile(library, EquipmentLayer());
  }
  std::string& preloaded = spec.environment["LD_PRELOAD"];
  preloaded = library + " " + preloaded;
  spec.environment[kEquipmentFolderVariable] = folder;
  spec.environment.try_emplace(kQuirksVariable, "");
  return spec;
}

}  // namespace ibverify
