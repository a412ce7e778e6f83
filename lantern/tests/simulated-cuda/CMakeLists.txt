# Stand-ins for NVIDIA's libraries, on which a CUDA build of libtorch runs with no GPU. They are
# never installed. docs/development.md says what they can show.
#   cmake -S lantern/tests/simulated-cuda -B FOLDER -DLIBTORCH_PREFIX=<a CUDA libtorch>
#   cmake --build FOLDER
#   (set -a && source FOLDER/environment && COMMAND)
cmake_minimum_required(VERSION 3.18)
project(simulated_cuda LANGUAGES CXX)

option(LANTERN_WERROR "Treat compiler warnings as errors" OFF)
set(LANTERN_CUDA_INCLUDE "" CACHE STRING "More folders with the headers of CUDA and cuDNN")

include(../../cmake/libtorch.cmake)
include(nvidia.cmake)

set(CMAKE_CXX_STANDARD ${LIBTORCH_CXX_STANDARD})
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${LANTERN_WERROR}>:-Werror>)
add_link_options("LINKER:-z,defs" "LINKER:-z,nodelete")

# stand_in(NAME MAJOR SOURCE...) makes lib<NAME>.so.<MAJOR>, and adds it to `preload`.
function(stand_in name major)
  list(TRANSFORM ARGN PREPEND libraries/)
  add_library(${name} SHARED ${ARGN})
  set_target_properties(${name} PROPERTIES SOVERSION ${major})
  target_include_directories(${name} SYSTEM PRIVATE ${nvidia_header_folders})
  target_compile_options(${name} PRIVATE -O2 -ftls-model=initial-exec)
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
  if(NOT name STREQUAL "simulated_driver")
    target_link_libraries(${name} PRIVATE simulated_driver)
  endif()

  # libtorch asks for each function at a version that is named after its library.
  set(soname lib${name}.so.${major})
  string(REPLACE - _ version ${soname})
  set(script "${PROJECT_BINARY_DIR}/${name}/exports.map")
  configure_file(libraries/exports.map.in "${script}")
  target_link_options(${name} PRIVATE "LINKER:--version-script=${script}" "LINKER:-Bsymbolic")
  set(preload ${preload} "${PROJECT_BINARY_DIR}/${soname}" PARENT_SCOPE)
endfunction()

# Gives a stand-in a default for each of these functions that its sources do not define.
function(add_defaults name)
  set(lines "")
  foreach(function IN LISTS ARGN)
    if(function MATCHES "GetProcAddress|GetExportTable")
      string(APPEND lines "IS_ABSENT(${function})\n")
    elseif(function MATCHES "^(cublas|cudnn.*(Forward|Backward|Execute|CTCLoss))"
           AND NOT function MATCHES "Get|Set|Create|Destroy|Size|Descriptor")
      string(APPEND lines "LAUNCHES(${function})\n")
    elseif(name STREQUAL "cudart" AND function MATCHES "^cuda")
      string(APPEND lines "NEEDS_CONTEXT(${function})\n")
    else()
      string(APPEND lines "SUCCEEDS(${function})\n")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/${name}/functions.inc" CONTENT "${lines}")
  target_sources(${name} PRIVATE libraries/defaults.cpp)
  target_include_directories(${name} PRIVATE "${PROJECT_BINARY_DIR}/${name}")
endfunction()

function(stand_in_for name)
  read_nvidia_library(${name} major functions)
  stand_in(${name} ${major} ${ARGN})
  add_defaults(${name} ${functions})
  set(preload ${preload} PARENT_SCOPE)
endfunction()

# The stand-ins are loaded before libtorch, and would bind it to the system's older libstdc++.
file(GLOB preload "${LIBTORCH_PREFIX}/lib/libstdc++.so.6")

stand_in(simulated_driver 1 context.cpp counts.cpp driver.cpp)
read_driver_functions(functions)
add_defaults(simulated_driver ${functions})
stand_in(cuda 1 cuda.cpp)
target_link_options(cuda PRIVATE "LINKER:--no-as-needed")
stand_in(nvidia-ml 1 nvml.cpp)
stand_in_for(cudart runtime_devices.cpp runtime_errors.cpp runtime_graphs.cpp runtime_launches.cpp
  runtime_memory.cpp runtime_streams.cpp)
stand_in_for(cublas cublas.cpp)
stand_in_for(cublasLt cublas_lt.cpp)
stand_in_for(cudnn cudnn.cpp cudnn_rnn.cpp)

add_library(simulated_kernels MODULE
  kernels/assertions.cpp
  kernels/attention.cpp
  kernels/captured.cpp
  kernels/cuda_only.cpp
  kernels/cudnn_operators.cpp
  kernels/faults.cpp
  kernels/host_run.cpp
  kernels/wrapper.cpp)
target_compile_definitions(simulated_kernels PRIVATE AT_PER_OPERATOR_HEADERS)
target_link_libraries(simulated_kernels PRIVATE simulated_driver libtorch)
set_target_properties(simulated_kernels PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
# The dispatcher has no public way to hand over the kernel that a new one replaces.
set_property(SOURCE kernels/wrapper.cpp PROPERTY COMPILE_OPTIONS -fno-access-control)
target_compile_definitions(cudart PRIVATE KERNELS_LIBRARY="$<TARGET_FILE:simulated_kernels>")

# A name that a loaded library answers to is never searched for, whatever libtorch's run path says.
list(JOIN preload : preload)
file(WRITE "${PROJECT_BINARY_DIR}/environment"
  "LD_PRELOAD=${preload}\n"
  "SIMULATED_CUDA_DRIVER=${PROJECT_BINARY_DIR}/libsimulated_driver.so.1\n"
  "PYTORCH_KERNEL_CACHE_PATH=${PROJECT_BINARY_DIR}/compiled-kernels\n")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/compiled-kernels")
