// The environment variables through which the rig steers the equipment layer.
#pragma once

namespace ibverify {

// A folder that all processes on one simulated fabric share.
inline constexpr char kEquipmentFolderVariable[] = "IBVERIFY_EQUIPMENT_FOLDER";

// A comma-separated list of what one process also meets. docs/live.md lists the names.
// "none" takes the whole layer away.
inline constexpr char kQuirksVariable[] = "IBVERIFY_QUIRKS";

}  // namespace ibverify
