// The former place of this header.
#pragma once

#include "src/process/process.h"
