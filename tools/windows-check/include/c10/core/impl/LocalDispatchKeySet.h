// A DLL cannot export a thread's variable. libtorch's header allows for that under MSVC and on
// phones, but not under MinGW.
#pragma once

#include <c10/core/DispatchKeySet.h>

#define C10_IPHONE
#include_next <c10/core/impl/LocalDispatchKeySet.h>
#undef C10_IPHONE
