# Never installed. It takes lantern's file name, so TORCH_HOME=<build>/simulated-cuda selects it.
add_library(simulated_cuda MODULE
  api.cpp
  cuda_only.cpp
  device.cpp
  dispatch.cpp
  driver.cpp
  faults.cpp
  memory.cpp
  pinned.cpp)
target_include_directories(simulated_cuda PRIVATE ../../src ../../src/no-toolkit)
target_link_libraries(simulated_cuda PRIVATE lantern libtorch ${CMAKE_DL_LIBS})
target_compile_definitions(simulated_cuda PRIVATE LANTERN_BUILDING AT_PER_OPERATOR_HEADERS)
target_compile_options(simulated_cuda PRIVATE
  -O0 -Wall -Wextra $<$<BOOL:${LANTERN_WERROR}>:-Werror>)
# lantern is reached through dlsym() alone, so the linker would drop it.
target_link_options(simulated_cuda PRIVATE "LINKER:--no-as-needed" "LINKER:-z,defs")
set_target_properties(simulated_cuda PROPERTIES
  OUTPUT_NAME lantern
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/simulated-cuda/lib"
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
