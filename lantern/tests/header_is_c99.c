/* Built as strict C99, so the tests do not build if lantern.h is anything else. */
#include <lantern.h>
#include <lantern_anomaly.h>
#include <lantern_compile.h>
#include <lantern_graph.h>
#include <lantern_profiler.h>
#include <lantern_script.h>
#include <lantern_transform.h>

uint32_t version_seen_from_c(void);

uint32_t version_seen_from_c(void) { return lantern_get_api(LANTERN_VERSION)->version; }
