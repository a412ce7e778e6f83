# Builds lantern alone; R is not needed.
#   cmake -S . -B build/cmake -G Ninja -DLIBTORCH_PREFIX=<folder with include/ and lib/>
cmake_minimum_required(VERSION 3.18)
project(lantern VERSION 1.2.0 LANGUAGES C CXX)

option(LANTERN_BUILD_TESTS "Build the Catch2 tests" OFF)
option(LANTERN_BUILD_GPU_CHECK "Define the C++ tests of tools/check-gpu" OFF)
option(LANTERN_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(LANTERN_BUILD_TESTS)
  enable_testing()
endif()
add_subdirectory(lantern)
