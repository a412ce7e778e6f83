# Finds NVIDIA's headers and libraries beside libtorch, as conda and pip lay them out.

if(NOT LIBTORCH_torch_cuda)
  message(FATAL_ERROR "'${LIBTORCH_PREFIX}' is a libtorch without CUDA.")
endif()

file(GLOB header_hints
  "${LIBTORCH_PREFIX}/include"
  "${LIBTORCH_PREFIX}/targets/*/include"
  "${LIBTORCH_PREFIX}/../nvidia/*/include"
  "${LIBTORCH_PREFIX}/../triton/backends/nvidia/include")
set(nvidia_header_folders "")
foreach(header cuda.h cuda_runtime_api.h crt/host_defines.h cudnn.h)
  unset(folder CACHE)
  find_path(folder ${header} HINTS ${header_hints} ${LANTERN_CUDA_INCLUDE} NO_DEFAULT_PATH)
  if(NOT folder)
    message(FATAL_ERROR "${header} was not found. Name its folder in LANTERN_CUDA_INCLUDE, or add "
      "cuda-cudart-dev, cuda-crt-dev_linux-64 and libcudnn-dev to the conda environment.")
  endif()
  list(APPEND nvidia_header_folders "${folder}")
endforeach()

# There is no real driver to read, so its functions come from cuda.h.
function(read_driver_functions result)
  list(GET nvidia_header_folders 0 folder)
  file(READ "${folder}/cuda.h" text)
  string(REGEX MATCHALL " cu[A-Z][A-Za-z0-9_]+" names "${text}")
  list(TRANSFORM names STRIP)
  list(REMOVE_DUPLICATES names)
  set(${result} ${names} PARENT_SCOPE)
endfunction()

# The major version of the real lib<name>, and the functions that it exports.
function(read_nvidia_library name major functions)
  file(GLOB files
    "${LIBTORCH_PREFIX}/lib/lib${name}.so.*" "${LIBTORCH_PREFIX}/../nvidia/*/lib/lib${name}.so.*")
  if(NOT files MATCHES "([^;]*\\.so\\.([0-9]+))(;|$)")
    message(FATAL_ERROR "lib${name} was not found beside '${LIBTORCH_PREFIX}'.")
  endif()
  set(${major} ${CMAKE_MATCH_2} PARENT_SCOPE)
  execute_process(COMMAND "${CMAKE_NM}" --dynamic --defined-only "${CMAKE_MATCH_1}"
    OUTPUT_VARIABLE symbols)
  string(REGEX MATCHALL " T (__)?cu[A-Za-z0-9_]+" names "${symbols}")
  list(TRANSFORM names REPLACE " T " "")
  list(REMOVE_DUPLICATES names)
  set(${functions} ${names} PARENT_SCOPE)
endfunction()
