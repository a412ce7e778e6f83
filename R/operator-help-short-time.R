#' Short-time Fourier transform
#'
#' @description
#' `torch_stft()` shows how the frequencies in a signal change over time. It cuts the signal into
#' overlapping frames, multiplies each frame by a window, and takes its Fourier transform. The
#' squared modulus of the result is a spectrogram.
#'
#' `torch_istft()` rebuilds the signal from the complex result. Give it the same settings.
#'
#' @details
#' Row `k` of the result is the frequency `(k - 1) / n_fft`, in cycles per sample. Multiply
#' that by the sampling rate to get hertz.
#'
#' The signal can be rebuilt only if every sample has some weight in some frame. Otherwise
#' `torch_istft()` raises an error. That happens with `center = FALSE` and a window that starts at
#' 0, as the Hann window does.
#'
#' @param input A floating or complex signal, or a matrix with one signal in each row.
#' @param self For `$stft()`, the signal. For `torch_istft()`, a complex tensor, such as
#'   `torch_stft()` gives with `return_complex = TRUE`.
#' @param n_fft The number of samples in a frame. More samples tell frequencies apart better, and
#'   times less well.
#' @param hop_length The number of samples from the start of one frame to the start of the next.
#'   `NULL` is `n_fft %/% 4`.
#' @param win_length The length of the window, which is `n_fft` if `NULL`. A shorter window is
#'   padded with zeros on both sides.
#' @param window A vector of `win_length` weights, such as [torch_hann_window()] gives. Without
#'   one, all the weights are 1, and libtorch warns.
#' @param center If `TRUE`, the signal is padded with `n_fft %/% 2` samples at each end, so that the
#'   first frame is centred on the first sample. If `FALSE`, the first frame starts there.
#' @param pad_mode What to pad with. `"reflect"` mirrors the signal, `"constant"` uses zeros,
#'   `"replicate"` repeats the end sample, and `"circular"` wraps around.
#' @param normalized If `TRUE`, the transform is divided by `sqrt(n_fft)`.
#' @param onesided If `TRUE`, the negative frequencies are left out. `NULL` leaves them out when the
#'   signal and the window are real. In `torch_istft()`, `NULL` goes by the number of rows.
#' @param return_complex In `torch_stft()`, `TRUE` gives a complex tensor. `FALSE` gives a real one,
#'   with the real and imaginary parts in an extra last dimension of size 2. `NULL` is `TRUE` only
#'   if the signal or the window is complex. In `torch_istft()`, `TRUE` says that the signal to
#'   rebuild is complex.
#' @param align_to_window Only for `$stft()`, with `center = FALSE`. If `TRUE`, the first window
#'   starts at the first sample. Otherwise the first frame does. That matters if the window is
#'   shorter than `n_fft`. It needs libtorch 2.7 or later.
#' @param length The number of samples to return. Give the signal's original length, because the
#'   result may otherwise be a few samples short.
#' @return `torch_stft()` gives a tensor of frequencies by frames. A matrix of signals adds a first
#'   dimension. There are `n_fft %/% 2 + 1` frequencies if it is one-sided, and otherwise `n_fft`.
#'   There are `1 + (n - n_fft) %/% hop_length` frames, where `n` is the length of the signal with
#'   its padding.
#'
#'   `torch_istft()` gives a vector, or a matrix with one signal in each row. Both functions keep
#'   the precision of their input.
#' @examplesIf torch_is_installed()
#' # A low note, and then a high one
#' time <- 0:31
#' signal <- torch_tensor(c(sin(2 * pi * time / 8), sin(2 * pi * time * 3 / 8)))
#' window <- torch_hann_window(16)
#' frames <- torch_stft(signal, 16, hop_length = 8, window = window, return_complex = TRUE)
#' frames$shape
#'
#' # The strongest frequency in an early frame and in a late one: 1 / 8 and 3 / 8
#' strongest <- as.integer(frames$abs()$argmax(dim = 1))
#' (strongest[c(3, 7)] - 1) / 16
#'
#' rebuilt <- torch_istft(frames, 16, hop_length = 8, window = window, length = 64)
#' torch_allclose(rebuilt, signal, atol = 1e-5)
#' @seealso [torch_fft_rfft()] for one transform of the whole signal.
#' @concept signals
#' @name torch_stft
#' @members torch_istft $stft $istft
NULL

#' Windows for spectral analysis
#'
#' @description
#' A window is a vector of weights that rise from its ends to its middle. Multiplying a piece of a
#' signal by one fades it in and out. Its cut ends then add fewer false frequencies to its Fourier
#' transform. In the formulas, `u` runs evenly from 0 to 1 across the window.
#'
#' * `torch_hann_window()` is `0.5 - 0.5 * cos(2 * pi * u)`. It is the usual choice.
#' * `torch_hamming_window()` is `alpha - beta * cos(2 * pi * u)`. By default it ends above 0.
#' * `torch_blackman_window()` is `0.42 - 0.5 * cos(2 * pi * u) + 0.08 * cos(4 * pi * u)`.
#' * `torch_bartlett_window()` is the triangle `1 - abs(2 * u - 1)`.
#' * `torch_kaiser_window()` is `besselI(beta * sqrt(1 - (2 * u - 1)^2), 0) / besselI(beta, 0)`.
#'
#' @param window_length The number of weights, `n`. A window of length 1 is the number 1.
#' @param periodic If `TRUE`, `u` is `0:(n - 1) / n`, and stops one step short of 1. That is what
#'   [torch_stft()] needs. If `FALSE`, `u` is `0:(n - 1) / (n - 1)`, and the window is symmetric.
#'   Left out, it is `TRUE`.
#' @param alpha The constant term of the Hamming window.
#' @param beta For the Hamming window, the weight of the cosine. For the Kaiser window, its shape:
#'   0 is flat, and larger values make it narrower. There it is 12 if left out, and if you give it
#'   you must give `periodic` too.
#' @param dtype A floating dtype. `NULL` is the default dtype.
#' @param layout How the tensor is stored. Leave it `NULL`, for an ordinary dense tensor.
#' @param device Where to put the tensor, such as `"cuda"`. `NULL` is the default device.
#' @param requires_grad If `TRUE`, autograd records what is computed from the result.
#' @return A vector of length `window_length`, in the dtype `dtype`.
#' @examplesIf torch_is_installed()
#' torch_hann_window(4)
#' torch_hann_window(5, periodic = FALSE)
#'
#' windows <- torch_stack(dim = 2, list(
#'   torch_hamming_window(64),
#'   torch_blackman_window(64),
#'   torch_bartlett_window(64),
#'   torch_kaiser_window(64, periodic = TRUE, beta = 12)
#' ))
#' matplot(as_array(windows), type = "l", lty = 1, ylab = "weight")
#' legend("topright", c("Hamming", "Blackman", "Bartlett", "Kaiser"), col = 1:4, lty = 1)
#' @seealso [torch_stft()] and [torch_fft_rfft()].
#' @concept signals
#' @name torch_hann_window
#' @members torch_hann_window torch_hamming_window torch_blackman_window torch_bartlett_window
#' @members torch_kaiser_window
NULL
