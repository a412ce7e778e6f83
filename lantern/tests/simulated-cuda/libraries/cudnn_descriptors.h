// What the stand-in for cuDNN keeps behind its opaque handles.
#pragma once

#include <cudnn.h>

#include <array>

struct cudnnTensorStruct {
  cudnnDataType_t type;
  int rank;
  std::array<int, CUDNN_DIM_MAX> sizes;
  std::array<int, CUDNN_DIM_MAX> strides;
};

struct cudnnRNNStruct {
  cudnnDataType_t type;
  int gates;
  int directions;
  int layers;
  int input_size;
  int hidden_size;
  int output_size;  // less than `hidden_size` if there is a projection
};

struct cudnnRNNDataStruct {
  int steps;
  int batch_size;
};

struct cudnnContext {};
struct cudnnActivationStruct {};
struct cudnnConvolutionStruct {};
struct cudnnCTCLossStruct {};
struct cudnnDropoutStruct {};
struct cudnnFilterStruct {};
struct cudnnSpatialTransformerStruct {};
