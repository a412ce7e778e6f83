# Tells a libtorch's version and kind from its files.

function(libtorch_version prefix result)
  file(STRINGS "${prefix}/include/torch/csrc/api/include/torch/version.h" lines
    REGEX "^#define TORCH_VERSION_(MAJOR|MINOR|PATCH) ")
  # Later releases keep the numbers in another header.
  if(NOT lines)
    file(STRINGS "${prefix}/include/torch/headeronly/version.h" lines
      REGEX "^#define TORCH_VERSION_(MAJOR|MINOR|PATCH) ")
  endif()
  string(REGEX MATCHALL "[0-9]+" numbers "${lines}")
  list(JOIN numbers . version)
  set(${result} "${version}" PARENT_SCOPE)
endfunction()

# "cpu", "cu124" and the like, or "cuda" if nothing states the version.
function(libtorch_kind prefix result)
  file(GLOB cuda_library "${prefix}/lib/libtorch_cuda.so" "${prefix}/lib/torch_cuda.lib")
  if(NOT cuda_library)
    set(${result} cpu PARENT_SCOPE)
    return()
  endif()

  # conda states it in a file's name, the official zips in build-version, and pip in version.py.
  file(GLOB statements RELATIVE "${prefix}"
    "${prefix}/conda-meta/libtorch-*.json" "${prefix}/../conda-meta/libtorch-*.json")
  foreach(name build-version version.py)
    if(EXISTS "${prefix}/${name}")
      file(READ "${prefix}/${name}" text)
      string(APPEND statements "\n${text}")
    endif()
  endforeach()
  if(statements MATCHES "(-cuda|\\+cu)([0-9]+)")
    set(${result} "cu${CMAKE_MATCH_2}" PARENT_SCOPE)
  elseif(statements MATCHES "\ncuda[^=\n]*= *'([0-9]+)\\.([0-9]+)")
    set(${result} "cu${CMAKE_MATCH_1}${CMAKE_MATCH_2}" PARENT_SCOPE)
  else()
    set(${result} cuda PARENT_SCOPE)
  endif()
endfunction()
