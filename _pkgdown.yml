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

# A page joins a group through its `@concept`.
reference:
  - title: Tensors
  - subtitle: Make a tensor
    contents: ['has_concept("making tensors")']
  - subtitle: Inspect and convert
    contents: ['has_concept("properties and conversion")']
  - subtitle: Choose a dtype and a device
    contents: ['has_concept("dtypes and devices")']
  - subtitle: Select and assign
    contents: ['has_concept("indexing")']
  - subtitle: Reshape
    contents: ['has_concept("reshaping")']
  - subtitle: Join and split
    contents: ['has_concept("joining and splitting")']
  - subtitle: Draw random numbers
    contents: ['has_concept("random numbers")']
  - subtitle: Use sparse and quantized tensors
    contents: ['has_concept("sparse and quantized tensors")']
  - title: Mathematics
  - subtitle: Do arithmetic
    contents: ['has_concept("arithmetic")']
  - subtitle: Compare and test
    contents: ['has_concept("comparison and logic")']
  - subtitle: Summarize
    contents: ['has_concept("summaries")']
  - subtitle: Sort and count
    contents: ['has_concept("sorting and counting")']
  - subtitle: Do linear algebra
    contents: ['has_concept("linear algebra")']
  - subtitle: Evaluate special functions
    contents: ['has_concept("special functions")']
  - subtitle: Analyse signals
    contents: ['has_concept("signals")']
  - title: Derivatives
  - subtitle: Compute gradients
    contents: ['has_concept("autograd")']
  - subtitle: Transform functions
    contents: ['has_concept("function transforms")']
  - title: Networks
  - subtitle: Build a module
    contents: ['has_concept("modules")']
  - subtitle: Choose layers
    contents: ['has_concept("layers")']
  - subtitle: Apply activations
    contents: ['has_concept("activations")']
  - subtitle: Pool
    contents: ['has_concept("pooling")']
  - subtitle: Measure the loss
    contents: ['has_concept("losses")']
  - subtitle: Initialize and constrain weights
    contents: ['has_concept("weights")']
  - title: Training
  - subtitle: Load data
    contents: ['has_concept("data")']
  - subtitle: Optimize
    contents: ['has_concept("optimizers")']
  - subtitle: Schedule the learning rate
    contents: ['has_concept("schedulers")']
  - subtitle: Use a GPU
    contents: ['has_concept("gpu")']
  - subtitle: Train in several processes
    contents: ['has_concept("distributed training")']
  - title: Probability
  - subtitle: Choose a distribution
    contents: ['has_concept("distributions")']
  - subtitle: Constrain and transform values
    contents: ['has_concept("constraints and bijections")']
  - title: Around a model
  - subtitle: Save and load
    contents: ['has_concept("saving")']
  - subtitle: Compile and export
    contents: ['has_concept("compiling and exporting")']
  - subtitle: Watch memory and time
    contents: ['has_concept("memory and profiling")']
  - subtitle: Install and diagnose
    contents: ['has_concept("installing")']
  - subtitle: Extend torch
    contents: ['has_concept("extending")']
