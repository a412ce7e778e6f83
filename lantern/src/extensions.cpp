#include "extensions.h"
#include "autograd/anomaly.h"
#include "autograd/graph.h"
#include "compile/entries.h"
#include "device/allocator.h"
#include "distributed/entries.h"
#include "runtime/profiler.h"
#include "script/entries.h"
#include "transform/entries.h"

#include <lantern_anomaly.h>
#include <lantern_compile.h>
#include <lantern_distributed.h>
#include <lantern_graph.h>
#include <lantern_memory.h>
#include <lantern_profiler.h>
#include <lantern_script.h>
#include <lantern_transform.h>

#include <array>
#include <cstring>

namespace lantern {

const void* extension(const char* name, uint32_t version) noexcept {
  struct Extension {
    const char* name;
    uint32_t version;
    const void* (*table)() noexcept;
  };
  static constexpr std::array kExtensions{
      Extension{"anomaly", LANTERN_ANOMALY_VERSION, anomaly_table},
      Extension{"compile", LANTERN_COMPILE_VERSION, compile_table},
#ifdef LANTERN_HAS_C10D
      Extension{"distributed", LANTERN_DISTRIBUTED_VERSION, distributed_table},
#endif
      Extension{"graph", LANTERN_GRAPH_VERSION, graph_table},
      Extension{"memory", LANTERN_MEMORY_VERSION, memory_table},
      Extension{"profiler", LANTERN_PROFILER_VERSION, profiler_table},
      Extension{"script", LANTERN_SCRIPT_VERSION, script_table},
      Extension{"transform", LANTERN_TRANSFORM_VERSION, transform::table},
  };
  for (const Extension& known : kExtensions) {
    if (name && std::strcmp(name, known.name) == 0 && version <= known.version) {
      return known.table();
    }
  }
  return nullptr;
}

}  // namespace lantern
