#pragma once

#include "verify/trace/port_finder.h"
