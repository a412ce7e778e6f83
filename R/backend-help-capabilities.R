#' Find out whether there is a GPU
#'
#' @description
#' * `cuda_is_available()` tells whether torch can compute on an NVIDIA GPU.
#' * `cuda_device_count()` gives the number of such GPUs.
#' * `backends_mps_is_available()` tells whether torch can compute on the GPU of a Mac, whose device
#'   is called `"mps"`.
#'
#' If the hardware, its driver or torch's support for it is missing, they give `FALSE` or 0 with no
#' message. [torch_sitrep()] says what is missing.
#'
#' @details
#' Before CUDA is first used, torch tests it in another process. So the first call may take some
#' seconds. The outcome is kept for later sessions.
#'
#' @return `cuda_device_count()` gives an integer. The others give `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' cuda_device_count()
#' backends_mps_is_available()
#'
#' # Code that runs with or without a GPU
#' device <- if (cuda_is_available()) "cuda" else "cpu"
#' torch_ones(2, device = device)
#' @seealso [cuda_set_device()] to choose among several GPUs, and
#'   `vignette("gpu", package = "torch")`. `vignette("tested", package = "torch")` says what has run
#'   on real hardware.
#' @concept gpu
#' @name cuda_is_available
NULL

#' Find out which libraries torch can use
#'
#' @description
#' libtorch, which does torch's computing, can be built with other libraries that make it faster.
#' Each function tells whether this installation has one of them.
#'
#' * `backends_mkl_is_available()`: Intel's MKL, for linear algebra and Fourier transforms on the
#'   CPU.
#' * `backends_mkldnn_is_available()`: oneDNN, once called MKL-DNN, for convolutions and other
#'   layers on the CPU.
#' * `backends_openmp_is_available()`: OpenMP, which spreads an operator over several threads.
#' * `backends_cudnn_is_available()`: NVIDIA's cuDNN, for convolutions and recurrent layers on a
#'   GPU. It is `FALSE` too if no GPU can be used, or if cuDNN failed the check that
#'   [torch_sitrep()] describes.
#'
#' @return `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' c(
#'   MKL = backends_mkl_is_available(),
#'   oneDNN = backends_mkldnn_is_available(),
#'   OpenMP = backends_openmp_is_available(),
#'   cuDNN = backends_cudnn_is_available()
#' )
#' @seealso [cuda_is_available()].
#' @concept installing
#' @name backends_cudnn_is_available
NULL

#' Set the number of CPU threads
#'
#' @description
#' * `torch_set_num_threads()` sets how many threads one operator may use, such as a large matrix
#'   product. `torch_get_num_threads()` gives that number. Lower it when several R processes share a
#'   machine.
#' * `torch_set_num_interop_threads()` sets how many threads run separate operators side by side, as
#'   TorchScript code can ask them to. `torch_get_num_interop_threads()` gives that number. R code
#'   calls its operators one after another, so it rarely matters.
#'
#' You can set the first number at any time. You can set the second only once in a session, and only
#' before those threads are first used. After that, setting it is an error.
#'
#' @param num_threads A whole number from 1 to 1024.
#' @return The functions that get a number give an integer. Those that set one give `NULL`,
#'   invisibly.
#' @examplesIf torch_is_installed()
#' before <- torch_get_num_threads()
#' torch_set_num_threads(1)
#' torch_get_num_threads()
#' torch_set_num_threads(before)
#'
#' # This works only once in a session
#' threads <- torch_get_num_interop_threads()
#' try(torch_set_num_interop_threads(threads))
#' @concept memory and profiling
#' @name torch_set_num_threads
NULL
