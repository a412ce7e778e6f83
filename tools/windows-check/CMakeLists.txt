# lantern's own build, on the branches that it takes for MSVC, but compiled by Clang for MinGW.
cmake_minimum_required(VERSION 3.18)
project(lantern_for_windows LANGUAGES C CXX)

set(MSVC TRUE)
# There is nothing to link a probe with. The official Windows builds have Gloo and lack NCCL.
set(LANTERN_PROBED "${LIBTORCH_PREFIX}")
set(LIBTORCH_HAS_GLOO TRUE)
set(LIBTORCH_HAS_NCCL FALSE)
add_subdirectory(../.. project)

get_target_property(options lantern COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX "^/")
set_target_properties(lantern PROPERTIES COMPILE_OPTIONS "${options}")
# MSVC lacks GCC's extensions, such as designated initializers in C++17.
target_compile_options(lantern PRIVATE -Wall -Wextra -Wpedantic -Werror)
# libstdc++ 12 calls a function that it has deprecated.
target_compile_options(lantern PRIVATE -Wno-deprecated-declarations)
# Else ccache could not reuse what was built on the precompiled header.
target_compile_options(lantern PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
target_include_directories(lantern SYSTEM BEFORE PRIVATE include)

target_precompile_headers(lantern PRIVATE
  <ATen/Context.h> <ATen/core/Tensor.h> <ATen/core/dispatch/Dispatcher.h> <ATen/core/jit_type.h>
  <torch/csrc/autograd/function.h> <torch/csrc/jit/api/module.h>)
# A file that includes Windows' headers must meet their macros in its own order.
get_target_property(folder lantern SOURCE_DIR)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/src/*.cpp")
foreach(source IN LISTS sources)
  file(STRINGS "${source}" includes REGEX "^#include <win")
  if(includes)
    set_property(SOURCE "${source}" TARGET_DIRECTORY lantern PROPERTY SKIP_PRECOMPILE_HEADERS ON)
  endif()
endforeach()
