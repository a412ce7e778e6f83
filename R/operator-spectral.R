#' @rdname torch_stft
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
