// libcublasLt, which has one algorithm for every product.

#include "library.h"

namespace {

int make_descriptor(void** descriptor) {
  static char shared;
  *descriptor = &shared;
  return 0;
}

}  // namespace

extern "C" {

int cublasLtMatmulDescCreate(void** descriptor) { return make_descriptor(descriptor); }

int cublasLtMatrixLayoutCreate(void** descriptor) { return make_descriptor(descriptor); }

int cublasLtMatmulPreferenceCreate(void** descriptor) { return make_descriptor(descriptor); }

int cublasLtMatmulAlgoGetHeuristic(void*, void*, void*, void*, void*, void*, void*, int, void*,
                                   int* found) {
  *found = 1;
  return 0;
}

int cublasLtMatmul(void*, void*, void*, void*, void*, void*, void*, void*, void*, void*, void*,
                   void*, void*, void*, size_t, const void* stream) {
  return launch_in_library("cublasLtMatmul", stream);
}
}
