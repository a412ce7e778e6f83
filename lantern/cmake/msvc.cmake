# What everything that uses libtorch needs on Windows.

if(NOT WIN32)
  return()
endif()
if(NOT MSVC)
  message(FATAL_ERROR "libtorch for Windows has MSVC's C++ ABI, so lantern must be built with "
                      "Visual Studio 2019 or later, not with ${CMAKE_CXX_COMPILER_ID}.")
endif()

# libtorch's release DLLs and lantern free each other's memory, so they share one runtime.
set(CMAKE_MSVC_RUNTIME_LIBRARY MultiThreadedDLL)
add_compile_options(/bigobj /utf-8 /EHsc /permissive- /Zc:__cplusplus)
# `cmake --build --parallel` runs MSBuild's projects side by side, but not the files of one.
if("$ENV{CMAKE_BUILD_PARALLEL_LEVEL}" MATCHES "^[1-9][0-9]*$")
  add_compile_options(/MP$ENV{CMAKE_BUILD_PARALLEL_LEVEL})
else()
  add_compile_options(/MP4)
endif()
# Without the first, a std::mutex crashes on a runtime before 14.40, which RStudio may have loaded.
add_compile_definitions(_DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR NOMINMAX _CRT_SECURE_NO_WARNINGS)
# The whole of windows.h defines `interface`, which libtorch's headers use as a name.
add_compile_definitions(WIN32_LEAN_AND_MEAN)

if(LIBTORCH_torch_cuda)
  # Naming one of its functions, at::cuda::warp_size(), keeps the linker from dropping torch_cuda.
  target_link_libraries(libtorch INTERFACE "${LIBTORCH_torch_cuda}")
  target_link_options(libtorch INTERFACE "/INCLUDE:?warp_size@cuda@at@@YAHXZ")
endif()
