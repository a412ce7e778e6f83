# The programs of tools/check-gpu. GPU machines may lack Catch2, so they always use a stand-in.
add_executable(lantern_gpu_tests EXCLUDE_FROM_ALL
  ../main.cpp test_computing.cpp test_distributed.cpp test_memory.cpp)
add_executable(lantern_gpu_timings EXCLUDE_FROM_ALL timings.cpp)
target_compile_options(lantern_gpu_tests PRIVATE -O0)

foreach(program lantern_gpu_tests lantern_gpu_timings)
  target_include_directories(${program} PRIVATE no-catch2)
  target_link_libraries(${program} PRIVATE lantern)
  target_link_options(${program} PRIVATE "LINKER:--allow-shlib-undefined")
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/gpu")
endforeach()
