// cuDNN's layout of an RNN's weights: all matrices, layer by layer, and then all biases. Each
// direction counts as a layer. Its matrices are the gates' for the input, theirs for the state,
// and the projection.

#include "cudnn_descriptors.h"

namespace {

struct Shape {
  int rows;
  int columns;
};

size_t element_size(const cudnnRNNStruct& rnn) {
  return rnn.type == CUDNN_DATA_DOUBLE ? 8 : rnn.type == CUDNN_DATA_FLOAT ? 4 : 2;
}

int layer_count(const cudnnRNNStruct& rnn) { return rnn.layers * rnn.directions; }

Shape matrix_shape(const cudnnRNNStruct& rnn, int layer, int matrix) {
  if (matrix == 2 * rnn.gates) return {rnn.output_size, rnn.hidden_size};
  if (matrix >= rnn.gates) return {rnn.hidden_size, rnn.output_size};
  const bool is_first = layer < rnn.directions;
  return {rnn.hidden_size, is_first ? rnn.input_size : rnn.output_size * rnn.directions};
}

size_t matrix_offset(const cudnnRNNStruct& rnn, int layer, int matrix) {
  const int per_layer = 2 * rnn.gates + (rnn.output_size != rnn.hidden_size);
  size_t elements = 0;
  for (int i = 0; i < layer * per_layer + matrix; ++i) {
    const Shape shape = matrix_shape(rnn, i / per_layer, i % per_layer);
    elements += static_cast<size_t>(shape.rows) * shape.columns;
  }
  return elements * element_size(rnn);
}

size_t bias_offset(const cudnnRNNStruct& rnn, int layer, int bias) {
  return matrix_offset(rnn, layer_count(rnn), 0) +
         element_size(rnn) * (layer * 2 * rnn.gates + bias) * rnn.hidden_size;
}

cudnnTensorStruct describe(const cudnnRNNStruct& rnn, Shape shape) {
  return {
      rnn.type, 3, {1, shape.rows, shape.columns}, {shape.rows * shape.columns, shape.columns, 1}};
}

}  // namespace

cudnnStatus_t cudnnSetRNNDescriptor_v8(cudnnRNNDescriptor_t rnn, cudnnRNNAlgo_t,
                                       cudnnRNNMode_t mode, cudnnRNNBiasMode_t,
                                       cudnnDirectionMode_t direction, cudnnRNNInputMode_t,
                                       cudnnDataType_t type, cudnnDataType_t, cudnnMathType_t,
                                       int32_t input_size, int32_t hidden_size,
                                       int32_t projection_size, int32_t layers,
                                       cudnnDropoutDescriptor_t, uint32_t) {
  rnn->type = type;
  rnn->gates = mode == CUDNN_LSTM ? 4 : mode == CUDNN_GRU ? 3 : 1;
  rnn->directions = direction == CUDNN_BIDIRECTIONAL ? 2 : 1;
  rnn->layers = layers;
  rnn->input_size = input_size;
  rnn->hidden_size = hidden_size;
  rnn->output_size = projection_size > 0 ? projection_size : hidden_size;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetRNNDataDescriptor(cudnnRNNDataDescriptor_t data, cudnnDataType_t,
                                        cudnnRNNDataLayout_t, int steps, int batch_size, int,
                                        const int*, void*) {
  *data = {steps, batch_size};
  return steps > 0 && batch_size > 0 ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_BAD_PARAM;
}

cudnnStatus_t cudnnGetRNNWeightSpaceSize(cudnnHandle_t, cudnnRNNDescriptor_t rnn, size_t* size) {
  *size = bias_offset(*rnn, layer_count(*rnn), 0);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetRNNWeightParams(cudnnHandle_t, cudnnRNNDescriptor_t rnn, int32_t layer,
                                      size_t, const void* space, int32_t index,
                                      cudnnTensorDescriptor_t matrix, void** matrix_address,
                                      cudnnTensorDescriptor_t bias, void** bias_address) {
  char* start = static_cast<char*>(const_cast<void*>(space));
  if (matrix) *matrix = describe(*rnn, matrix_shape(*rnn, layer, index));
  if (bias) *bias = describe(*rnn, {rnn->hidden_size, 1});
  if (matrix_address) *matrix_address = start + matrix_offset(*rnn, layer, index);
  if (bias_address) *bias_address = start + bias_offset(*rnn, layer, index);
  return CUDNN_STATUS_SUCCESS;
}

// A guess at the real sizes: the gates and the state of every step.
cudnnStatus_t cudnnGetRNNTempSpaceSizes(cudnnHandle_t, cudnnRNNDescriptor_t rnn,
                                        cudnnForwardMode_t mode, cudnnRNNDataDescriptor_t input,
                                        size_t* workspace, size_t* reserve) {
  const size_t one_layer = element_size(*rnn) * input->steps * input->batch_size *
                           rnn->hidden_size * rnn->directions * (rnn->gates + 1);
  if (workspace) *workspace = one_layer;
  if (reserve) *reserve = mode == CUDNN_FWD_MODE_TRAINING ? one_layer * rnn->layers : 0;
  return CUDNN_STATUS_SUCCESS;
}
