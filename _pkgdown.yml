template:
  bootstrap: 5

news:
  cran_dates: false

navbar:
  structure:
    left: [intro, articles, reference, maintainers, news]
    right: [search]
  components:
    maintainers:
      text: Project
      menu:
        - { text: Performance, href: performance.html }
        - { text: Versions of libtorch and R, href: versions.html }
        - { text: Hosting a repository, href: hosting.html }
        - { text: Backends, href: backends.html }
        - { text: The file format, href: file-format.html }
        - { text: Architecture, href: architecture.html }
        - { text: Development, href: development.html }
        - { text: Operators, href: operators.html }
        - { text: Writing help and guides, href: writing-help.html }
        - { text: Checking a GPU, href: checking-a-gpu.html }

articles:
  - title: First steps
    navbar: First steps
    contents: [torch, installation, from-pytorch, from-mlverse]
  - title: The basics
    navbar: The basics
    contents: [tensors, autograd, modules, data, optimizers, gpu, saving, compiling]
  - title: Going further
    contents: [fine-tuning, transforms, distributions, distributed, extending]
  - title: Sharing models
    contents: [exchanging-files, torchscript, onnx]
  - title: When things go wrong
    navbar: When things go wrong
    contents: [troubleshooting, profiling, tested]

# A page joins a group through its `@concept`. Those that are named come first.
reference:
  - title: Tensors
  - subtitle: Make a tensor
    contents: [torch_tensor, torch_zeros, 'has_concept("making tensors")']
  - subtitle: Inspect and convert
    contents: [tensor_methods, as_array, tensor_generics, 'has_concept("properties and conversion")']
  - subtitle: Choose a dtype and a device
    contents: [torch_dtype, torch_device, 'has_concept("dtypes and devices")']
  - subtitle: Select and assign
    contents: [tensor_indexing, 'has_concept("indexing")']
  - subtitle: Reshape
    contents: [torch_reshape, 'has_concept("reshaping")']
  - subtitle: Join and split
    contents: [torch_cat, 'has_concept("joining and splitting")']
  - subtitle: Draw random numbers
    contents: [torch_manual_seed, torch_rand, 'has_concept("random numbers")']
  - subtitle: Use sparse and quantized tensors
    contents: ['has_concept("sparse and quantized tensors")']
  - title: Mathematics
  - subtitle: Do arithmetic
    contents: [torch_operators, torch_add, 'has_concept("arithmetic")']
  - subtitle: Compare and test
    contents: ['has_concept("comparison and logic")']
  - subtitle: Summarize
    contents: [torch_sum, 'has_concept("summaries")']
  - subtitle: Sort and count
    contents: ['has_concept("sorting and counting")']
  - subtitle: Do linear algebra
    contents: [torch_matmul, 'has_concept("linear algebra")']
  - subtitle: Evaluate special functions
    contents: ['has_concept("special functions")']
  - subtitle: Analyse signals
    contents: ['has_concept("signals")']
  - title: Derivatives
  - subtitle: Compute gradients
    contents: [autograd_backward, with_no_grad, 'has_concept("autograd")']
  - subtitle: Transform functions
    contents: ['has_concept("function transforms")']
  - title: Networks
  - subtitle: Build a module
    contents: [nn_module, nn_sequential, 'has_concept("modules")']
  - subtitle: Choose layers
    contents: [nn_linear, nn_conv2d, nn_lstm, nn_embedding, 'has_concept("layers")']
  - subtitle: Apply activations
    contents: [nn_relu, 'has_concept("activations")']
  - subtitle: Pool
    contents: ['has_concept("pooling")']
  - subtitle: Measure the loss
    contents: [nn_mse_loss, nn_cross_entropy_loss, 'has_concept("losses")']
  - subtitle: Initialize and constrain weights
    contents: ['has_concept("weights")']
  - title: Training
  - subtitle: Load data
    contents: [dataset, dataloader, 'has_concept("data")']
  - subtitle: Optimize
    contents: [optim_adam, optim_sgd, 'has_concept("optimizers")']
  - subtitle: Schedule the learning rate
    contents: ['has_concept("schedulers")']
  - subtitle: Use a GPU
    contents: [cuda_is_available, 'has_concept("gpu")']
  - subtitle: Train in several processes
    contents: ['has_concept("distributed training")']
  - title: Probability
  - subtitle: Choose a distribution
    contents: [Distribution, 'has_concept("distributions")']
  - subtitle: Constrain and transform values
    contents: ['has_concept("constraints and bijections")']
  - title: Around a model
  - subtitle: Save and load
    contents: [torch_save, 'has_concept("saving")']
  - subtitle: Compile and export
    contents: [torch_compile, 'has_concept("compiling and exporting")']
  - subtitle: Watch memory and time
    contents: ['has_concept("memory and profiling")']
  - subtitle: Install and diagnose
    contents: [install_torch, torch_sitrep, 'has_concept("installing")']
  - subtitle: Extend torch
    contents: ['has_concept("extending")']
