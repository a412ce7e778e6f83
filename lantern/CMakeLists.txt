include(cmake/libtorch.cmake)
include(cmake/msvc.cmake)

set(CMAKE_CXX_STANDARD ${LIBTORCH_CXX_STANDARD})
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

add_library(lantern SHARED
  src/api.cpp
  src/autograd/autograd.cpp
  src/autograd/gradients.cpp
  src/autograd/graph.cpp
  src/autograd/optimizer.cpp
  src/autograd/small_adam.cpp
  src/base/deep_graphs.cpp
  src/base/device_failure.cpp
  src/base/error.cpp
  src/base/fork.cpp
  src/base/handles.cpp
  src/base/parallel.cpp
  src/base/value.cpp
  src/base/wrappers.cpp
  src/checks/call.cpp
  src/checks/known_ranges.cpp
  src/checks/preconditions.cpp
  src/checks/range_rules.cpp
  src/checks/value_checks.cpp
  src/compile/backward.cpp
  src/compile/entries.cpp
  src/compile/fusion.cpp
  src/compile/modes.cpp
  src/compile/plan.cpp
  src/compile/program.cpp
  src/compile/range_proof.cpp
  src/compile/recomputation.cpp
  src/compile/segment_graph.cpp
  src/compile/signature.cpp
  src/compile/tape.cpp
  src/device/allocator.cpp
  src/device/cuda_graph.cpp
  src/device/cuda_memory.cpp
  src/device/device.cpp
  src/device/kept_graphs.cpp
  src/device/memory_pressure.cpp
  src/device/nvidia.cpp
  src/extensions.cpp
  src/kernels/distances.cpp
  src/kernels/extreme_values.cpp
  src/kernels/large_products.cpp
  src/kernels/lazy_signs.cpp
  src/kernels/linear_algebra.cpp
  src/kernels/max_pooling.cpp
  src/kernels/meta.cpp
  src/kernels/meta_rules.cpp
  src/kernels/sparse_strides.cpp
  src/kernels/special_functions.cpp
  src/kernels/transposing_copy.cpp
  src/runtime/autocast.cpp
  src/runtime/build.cpp
  src/runtime/process.cpp
  src/tensor/index.cpp
  src/tensor/index_sparse.cpp
  src/tensor/operator.cpp
  src/tensor/tensor.cpp)
# These spend their time inside libtorch, and take far longer to compile when optimized. They come
# last, so that the linker prefers the other files' copies of inline functions.
set(cold_sources
  src/autograd/anomaly.cpp
  src/compile/branching_derivatives.cpp
  src/compile/call_log.cpp
  src/compile/derivative.cpp
  src/compile/graph_check.cpp
  src/compile/operators.cpp
  src/compile/passes.cpp
  src/compile/recorder.cpp
  src/compile/recording_table.cpp
  src/compile/segments.cpp
  src/runtime/profiler.cpp
  src/script/entries.cpp
  src/script/module.cpp
  src/script/nodes.cpp
  src/script/numbers.cpp
  src/script/reads.cpp
  src/script/trace.cpp
  src/script/tracing_table.cpp
  src/script/value.cpp
  src/transform/entries.cpp
  src/transform/forward_forms.cpp
  src/transform/missing_rules.cpp
  src/transform/plain_forms.cpp
  src/transform/recurrence.cpp)
target_sources(lantern PRIVATE ${cold_sources})
if(NOT MSVC)
  set_property(SOURCE ${cold_sources} PROPERTY COMPILE_OPTIONS -O0)
  # A square root that may set errno is not computed in vectors.
  set_property(SOURCE src/autograd/small_adam.cpp PROPERTY COMPILE_OPTIONS -fno-math-errno)
endif()
target_include_directories(lantern PUBLIC include PRIVATE src)
set_property(SOURCE src/base/wrappers.cpp src/transform/entries.cpp src/transform/missing_rules.cpp
  src/transform/plain_forms.cpp PROPERTY INCLUDE_DIRECTORIES
  "${CMAKE_CURRENT_SOURCE_DIR}/src/base/no-json")
target_link_libraries(lantern PRIVATE libtorch ${CMAKE_DL_LIBS})
target_compile_definitions(lantern PRIVATE LANTERN_BUILDING AT_PER_OPERATOR_HEADERS)
set_property(SOURCE src/device/cuda_memory.cpp PROPERTY INCLUDE_DIRECTORIES
  "${CMAKE_CURRENT_SOURCE_DIR}/src/device/no-toolkit")
if(LIBTORCH_torch_cuda)
  unset(LIBTORCH_c10_cuda CACHE)
  find_library(LIBTORCH_c10_cuda c10_cuda PATHS "${LIBTORCH_PREFIX}/lib" NO_DEFAULT_PATH REQUIRED)
  target_link_libraries(lantern PRIVATE "${LIBTORCH_c10_cuda}")
  # The other files compile as for the CPU, so a compiler cache serves both builds.
  set_property(SOURCE src/device/cuda_graph.cpp src/device/cuda_memory.cpp
    src/device/memory_pressure.cpp src/runtime/build.cpp APPEND PROPERTY COMPILE_DEFINITIONS
    LANTERN_LINKS_TORCH_CUDA)
  file(STRINGS "${LIBTORCH_PREFIX}/include/ATen/cuda/CUDAGraph.h" can_keep REGEX "bool keep_graph")
  if(can_keep)
    set_property(SOURCE src/device/cuda_graph.cpp APPEND PROPERTY COMPILE_DEFINITIONS
      LANTERN_GRAPH_CAN_BE_KEPT)
  endif()
endif()
set(own_folder "$ORIGIN")
if(APPLE)
  set(own_folder @loader_path)
endif()
set_target_properties(lantern PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  INSTALL_RPATH "${own_folder};${LIBTORCH_PREFIX}/lib")

if(NOT MSVC)
  target_compile_options(lantern PRIVATE -Wall -Wextra $<$<BOOL:${LANTERN_WERROR}>:-Werror>)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Hidden visibility leaves the standard library's templates exported; the script hides those too.
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/cmake/exports.map")
  target_link_options(lantern PRIVATE "LINKER:--version-script=${exports}" "LINKER:-z,defs")
  set_target_properties(lantern PROPERTIES LINK_DEPENDS "${exports}")
endif()

include(cmake/distributed.cmake)
include(cmake/install.cmake)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND (LANTERN_BUILD_TESTS OR LANTERN_BUILD_GPU_CHECK))
  add_subdirectory(tests/gpu)
endif()
if(LANTERN_BUILD_TESTS)
  include(tests/tests.cmake)
endif()
