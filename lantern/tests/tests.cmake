# The tests see only lantern.h, as a host does.
find_package(Catch2 REQUIRED)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  message(FATAL_ERROR "The tests need Catch2 2.x, not ${Catch2_VERSION}.")
endif()

add_executable(lantern_tests
  tests/main.cpp
  tests/header_is_c99.c
  tests/test_abi.cpp
  tests/test_anomaly.cpp
  tests/test_autograd.cpp
  tests/test_compile.cpp
  tests/test_device.cpp
  tests/test_distributed.cpp
  tests/test_index.cpp
  tests/test_operator.cpp
  tests/test_optimizer.cpp
  tests/test_runtime.cpp
  tests/test_script.cpp
  tests/test_tensor.cpp
  tests/test_transform.cpp)
target_link_libraries(lantern_tests PRIVATE lantern Catch2::Catch2)
set_target_properties(lantern_tests PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)

if(NOT MSVC)
  target_compile_options(lantern_tests PRIVATE -O0)
  set_source_files_properties(tests/header_is_c99.c PROPERTIES
    COMPILE_OPTIONS "-Wall;-Wextra;-Werror;-pedantic-errors")
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # libtorch's own dependencies are found when it loads.
  target_link_options(lantern_tests PRIVATE "LINKER:--allow-shlib-undefined")
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND LIBTORCH_HAS_GLOO)
  # It stands between lantern and c10d, and so is built as libtorch is.
  add_library(store_recorder OBJECT tests/store_recorder.cpp)
  target_link_libraries(store_recorder PRIVATE libtorch ${CMAKE_DL_LIBS})
  target_compile_options(store_recorder PRIVATE -O0)
  target_sources(lantern_tests PRIVATE tests/test_store_options.cpp)
  target_link_libraries(lantern_tests PRIVATE store_recorder)
endif()

add_test(NAME lantern COMMAND lantern_tests)
