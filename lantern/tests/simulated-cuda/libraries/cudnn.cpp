// libcudnn: descriptors, and one engine that needs no workspace for any graph.

#include <algorithm>
#include <cstring>

#include "cudnn_descriptors.h"
#include "library.h"

namespace {

template <typename Target, typename Value>
cudnnStatus_t give(Target* target, Value value) {
  *target = value;
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace

size_t cudnnGetVersion() { return CUDNN_VERSION; }

size_t cudnnGetCudartVersion() { return CUDART_VERSION; }

cudnnStatus_t cudnnGetProperty(libraryPropertyType which, int* value) {
  return give(value, std::array{CUDNN_MAJOR, CUDNN_MINOR, CUDNN_PATCHLEVEL}.at(which));
}

const char* cudnnGetErrorString(cudnnStatus_t status) {
  return status == CUDNN_STATUS_BAD_PARAM ? "CUDNN_STATUS_BAD_PARAM"
                                          : "CUDNN_STATUS_EXECUTION_FAILED";
}

void cudnnGetLastErrorString(char* text, size_t /*size*/) { *text = '\0'; }

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  *handle = new cudnnContext;
  return start_library() ? CUDNN_STATUS_INTERNAL_ERROR : CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t /*handle*/, cudaStream_t stream) {
  return give(&library_stream, stream);
}

cudnnStatus_t cudnnGetStream(cudnnHandle_t /*handle*/, cudaStream_t* stream) {
  return give(stream, static_cast<cudaStream_t>(const_cast<void*>(library_stream)));
}

#define DESCRIPTOR(Kind)                                                           \
  cudnnStatus_t cudnnCreate##Kind##Descriptor(cudnn##Kind##Descriptor_t* handle) { \
    return give(handle, new cudnn##Kind##Struct{});                                \
  }                                                                                \
  cudnnStatus_t cudnnDestroy##Kind##Descriptor(cudnn##Kind##Descriptor_t handle) { \
    delete handle;                                                                 \
    return CUDNN_STATUS_SUCCESS;                                                   \
  }

DESCRIPTOR(Activation)
DESCRIPTOR(Convolution)
DESCRIPTOR(CTCLoss)
DESCRIPTOR(Dropout)
DESCRIPTOR(Filter)
DESCRIPTOR(RNN)
DESCRIPTOR(RNNData)
DESCRIPTOR(SpatialTransformer)
DESCRIPTOR(Tensor)

cudnnStatus_t cudnnSetTensorNdDescriptor(cudnnTensorDescriptor_t tensor, cudnnDataType_t type,
                                         int rank, const int* sizes, const int* strides) {
  if (rank > CUDNN_DIM_MAX || std::any_of(sizes, sizes + rank, [](int n) { return n <= 0; })) {
    return CUDNN_STATUS_BAD_PARAM;
  }
  *tensor = {type, rank, {}, {}};
  std::copy_n(sizes, rank, tensor->sizes.begin());
  std::copy_n(strides, rank, tensor->strides.begin());
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetTensorNdDescriptor(cudnnTensorDescriptor_t tensor, int room,
                                         cudnnDataType_t* type, int* rank, int* sizes,
                                         int* strides) {
  std::copy_n(tensor->sizes.begin(), std::min(room, tensor->rank), sizes);
  std::copy_n(tensor->strides.begin(), std::min(room, tensor->rank), strides);
  *type = tensor->type;
  return give(rank, tensor->rank);
}

cudnnStatus_t cudnnDropoutGetStatesSize(cudnnHandle_t /*handle*/, size_t* size) {
  return give(size, 1 << 20);
}

// The states begin with the seed, which kernels/cudnn_operators.cpp draws from.
cudnnStatus_t cudnnSetDropoutDescriptor(cudnnDropoutDescriptor_t, cudnnHandle_t, float,
                                        void* states, size_t, unsigned long long seed) {
  if (states) std::memcpy(simulated::host_address(states), &seed, sizeof seed);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(
    cudnnHandle_t, cudnnBatchNormMode_t, cudnnBatchNormOps_t, cudnnTensorDescriptor_t,
    cudnnTensorDescriptor_t, cudnnTensorDescriptor_t, cudnnTensorDescriptor_t,
    cudnnActivationDescriptor_t, size_t* size) {
  return give(size, 0);
}

cudnnStatus_t cudnnGetBatchNormalizationBackwardExWorkspaceSize(
    cudnnHandle_t, cudnnBatchNormMode_t, cudnnBatchNormOps_t, cudnnTensorDescriptor_t,
    cudnnTensorDescriptor_t, cudnnTensorDescriptor_t, cudnnTensorDescriptor_t,
    cudnnTensorDescriptor_t, cudnnTensorDescriptor_t, cudnnActivationDescriptor_t, size_t* size) {
  return give(size, 0);
}

cudnnStatus_t cudnnGetBatchNormalizationTrainingExReserveSpaceSize(
    cudnnHandle_t, cudnnBatchNormMode_t, cudnnBatchNormOps_t, cudnnActivationDescriptor_t,
    cudnnTensorDescriptor_t, size_t* size) {
  return give(size, 0);
}

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t /*type*/,
                                           cudnnBackendDescriptor_t* descriptor) {
  return give(descriptor, static_cast<cudnnBackendDescriptor_t>(operator new(1)));
}

cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t descriptor) {
  operator delete(descriptor);
  return CUDNN_STATUS_SUCCESS;
}

// Every list is empty but that of the engines, and every number 0 but their count.
cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t, cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t type, int64_t room,
                                       int64_t* count, void* values) {
  const bool is_number = type == CUDNN_TYPE_INT64;
  if (count) {
    *count = is_number || name == CUDNN_ATTR_ENGINEHEUR_RESULTS ||
             name == CUDNN_ATTR_ENGINECFG_ENGINE || name == CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG;
  }
  if (is_number && room > 0 && values) {
    *static_cast<int64_t*>(values) = name == CUDNN_ATTR_OPERATIONGRAPH_ENGINE_GLOBAL_COUNT;
  }
  return CUDNN_STATUS_SUCCESS;
}
