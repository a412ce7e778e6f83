#' Short-time Fourier transform
#'
#' The Fourier transforms of overlapping frames of a signal. It is also a method, and
#' [torch_istft()] reverses it.
#'
#' @param input A signal, or a matrix with one in each row.
#' @param n_fft The size of each transform.
#' @param hop_length The distance between frames. `NULL` is a quarter of `n_fft`.
#' @param win_length The length of the window. `NULL` is `n_fft`.
#' @param window A tensor that multiplies each frame, such as [torch_hann_window()]'s.
#' @param center Pad the signal, so that frames are centred on multiples of `hop_length`?
#' @param pad_mode How to pad: `"reflect"`, `"constant"`, `"replicate"` or `"circular"`.
#' @param normalized Divide by the square root of `n_fft`?
#' @param onesided Leave out the negative frequencies? `NULL` does so for real input.
#' @param return_complex Return a complex tensor, rather than a real one with the two parts in a
#'   last dimension of size 2? `NULL` does so for complex input.
#' @return A tensor of frequencies by frames, for each signal.
#' @examplesIf torch_is_installed()
#' signal <- torch_sin(torch_arange(1, 32))
#' torch_stft(signal, 8, window = torch_hann_window(8), return_complex = TRUE)$shape
#' @export
torch_stft <- function(input, n_fft, hop_length = NULL, win_length = NULL, window = NULL,
                       center = TRUE, pad_mode = "reflect", normalized = FALSE, onesided = NULL,
                       return_complex = NULL) {
  short_time_transform(
    input, n_fft, hop_length, win_length, window, center, pad_mode, normalized, onesided,
    return_complex
  )
}

tensor_method("stft", function(n_fft, hop_length = NULL, win_length = NULL, window = list(),
                               center = TRUE, pad_mode = "reflect", normalized = FALSE,
                               onesided = NULL, return_complex = NULL, align_to_window = NULL) {
  short_time_transform(
    self, n_fft, hop_length, win_length, window, center, pad_mode, normalized, onesided,
    return_complex, align_to_window
  )
})

short_time_transform <- function(input, n_fft, hop_length, win_length, window, center, pad_mode,
                                 normalized, onesided, return_complex, align_to_window = NULL) {
  is_complex <- function(x) is.complex(x) || (is_torch_tensor(x) && x$is_complex())
  return_complex <- return_complex %||% (is_complex(input) || is_complex(window))
  check_flag(return_complex)
  transform <- function(...) {
    aten(
      "stft.center", input, n_fft, hop_length, win_length, window, center, pad_mode, normalized,
      onesided, return_complex = TRUE, ...
    )
  }
  # libtorch has this argument from 2.7 on.
  frames <- if (is.null(align_to_window)) {
    transform()
  } else {
    transform(align_to_window = align_to_window)
  }
  # libtorch warns when it is asked for the real form.
  if (return_complex) frames else aten("view_as_real", frames)
}
