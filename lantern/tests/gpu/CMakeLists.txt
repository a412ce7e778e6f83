# The C++ tests of tools/check-gpu. GPU machines may lack Catch2, so they have a runner of their own.
add_executable(lantern_gpu_tests EXCLUDE_FROM_ALL
  ../main.cpp test_computing.cpp test_distributed.cpp test_memory.cpp)
target_compile_options(lantern_gpu_tests PRIVATE -O0)
target_include_directories(lantern_gpu_tests PRIVATE no-catch2)
target_link_libraries(lantern_gpu_tests PRIVATE lantern)
target_link_options(lantern_gpu_tests PRIVATE "LINKER:--allow-shlib-undefined")
set_target_properties(lantern_gpu_tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/gpu")
