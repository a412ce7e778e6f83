// The dispatch key at which operators are recorded for a replay. See Note [Replays].
#pragma once

#include <c10/core/impl/LocalDispatchKeySet.h>

namespace lantern {

// It lies below autograd and above every kernel, and only Python's bindings use it.
constexpr c10::DispatchKey kRecordingKey = c10::DispatchKey::Python;

inline bool is_recording() { return c10::impl::tls_is_dispatch_key_included(kRecordingKey); }

struct Unrecorded : c10::impl::ExcludeDispatchKeyGuard {
  Unrecorded() : ExcludeDispatchKeyGuard(kRecordingKey) {}
};

}  // namespace lantern
