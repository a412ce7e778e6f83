# Defines the target `libtorch` from LIBTORCH_PREFIX. The libraries are imported by path, because
# find_package(Torch) asks for nvcc when the build has CUDA.

set(LIBTORCH_PREFIX "" CACHE PATH "A libtorch: the folder that holds include/ and lib/")
if(NOT EXISTS "${LIBTORCH_PREFIX}/include/ATen/core/Tensor.h")
  message(FATAL_ERROR "LIBTORCH_PREFIX ('${LIBTORCH_PREFIX}') has no include/ATen. Set it to an "
                      "unpacked libtorch, a conda environment or PyTorch's package folder.")
endif()

# The standard that libtorch was built with, as its headers may need it.
set(LIBTORCH_CXX_STANDARD 17)
set(torch_config "${LIBTORCH_PREFIX}/share/cmake/Torch/TorchConfig.cmake")
if(EXISTS "${torch_config}")
  file(STRINGS "${torch_config}" standard REGEX "CXX_STANDARD [0-9]+")
  if(standard MATCHES "CXX_STANDARD ([0-9]+)")
    set(LIBTORCH_CXX_STANDARD ${CMAKE_MATCH_1})
  endif()
endif()

# Under one name for every libtorch, a compiler cache sees that most of their headers are the same.
option(LANTERN_LINK_HEADERS "Reach libtorch's headers through a link in the build folder" OFF)
set(libtorch_headers "${LIBTORCH_PREFIX}/include")
if(LANTERN_LINK_HEADERS)
  set(libtorch_headers "${CMAKE_BINARY_DIR}/headers")
  file(CREATE_LINK "${LIBTORCH_PREFIX}/include" "${libtorch_headers}" SYMBOLIC)
endif()

add_library(libtorch INTERFACE)
target_include_directories(libtorch SYSTEM INTERFACE
  "${libtorch_headers}" "${libtorch_headers}/torch/csrc/api/include")

# Without it, classes such as at::RecordFunction have members that a released libtorch lacks.
target_compile_definitions(libtorch INTERFACE NDEBUG)

# Before 2.8, libtorch specializes std::is_arithmetic, which Xcode 26's library makes an error.
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  target_compile_options(libtorch INTERFACE -Wno-unknown-warning-option -Wno-invalid-specialization)
endif()

foreach(name torch_cpu c10 torch_cuda)
  # The cache would otherwise keep the libraries of an earlier prefix.
  unset(LIBTORCH_${name} CACHE)
  find_library(LIBTORCH_${name} ${name} PATHS "${LIBTORCH_PREFIX}/lib" NO_DEFAULT_PATH)
endforeach()
if(NOT LIBTORCH_torch_cpu OR NOT LIBTORCH_c10)
  message(FATAL_ERROR "'${LIBTORCH_PREFIX}/lib' lacks torch_cpu or c10.")
endif()
target_link_libraries(libtorch INTERFACE "${LIBTORCH_torch_cpu}" "${LIBTORCH_c10}")

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  if(LIBTORCH_torch_cuda)
    # Nothing names a symbol of torch_cuda, so the linker would drop it and hide the GPU.
    target_link_libraries(libtorch INTERFACE
      "-Wl,--push-state,--no-as-needed" "${LIBTORCH_torch_cuda}" "-Wl,--pop-state")
  endif()
  # Official builds differ in their std::string ABI; the mangled names say which one this is.
  file(STRINGS "${LIBTORCH_c10}" new_abi_names REGEX "^_ZN3c10.*__cxx11" LIMIT_COUNT 1)
  list(LENGTH new_abi_names new_abi)
  target_compile_definitions(libtorch INTERFACE _GLIBCXX_USE_CXX11_ABI=${new_abi})
endif()
