// libcublas. Each product is a default that counts as one launch.

#include "library.h"

extern "C" {

int cublasCreate_v2(void** handle) {
  *handle = new char;
  return start_library();
}

int cublasSetStream_v2(void* /*handle*/, const void* stream) {
  library_stream = stream;
  return 0;
}

int cublasGetMathMode(void* /*handle*/, int* mode) {
  *mode = 0;
  return 0;
}

int cublasGetPointerMode_v2(void* /*handle*/, int* mode) {
  *mode = 0;
  return 0;
}
}
