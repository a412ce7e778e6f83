#' Fourier transform along one dimension
#'
#' @description
#' The discrete Fourier transform splits a signal into waves of different frequencies. For a signal
#' `x` of length `n`, element `k + 1` of the transform is
#' `sum(x * exp(-2i * pi * k * (0:(n - 1)) / n))`. It describes the wave that makes `k` cycles over
#' the signal.
#'
#' * `torch_fft_fft()` computes the transform, like [stats::fft()].
#' * `torch_fft_ifft()` undoes it. It divides by `n`, which `fft(inverse = TRUE)` does not.
#' * `torch_fft_rfft()` transforms a real signal, and gives only the first `n %/% 2 + 1` elements.
#'   The rest would only be their complex conjugates.
#' * `torch_fft_irfft()` turns those elements back into the real signal.
#'
#' @details
#' Each row of a matrix is transformed by itself. For what `fft()` does to a matrix, see
#' [torch_fft_fft2()].
#'
#' @param self A tensor. `torch_fft_rfft()` does not take complex numbers.
#' @param n The length of the signal. The input is cut short or padded with zeros to fit. `NULL`
#'   uses the input as it is. For `torch_fft_irfft()`, `n` is the length of the result, and `NULL`
#'   assumes an even one: `2 * (m - 1)` for `m` elements. So give `n` to recover a signal of odd
#'   length.
#' @param dim The dimension to transform along.
#' @param norm Which direction is scaled. With `"backward"` or `NULL`, the inverse divides by `n`.
#'   With `"forward"`, the forward transform does. With `"ortho"`, both divide by `sqrt(n)`. Give
#'   the same value in both directions.
#' @return A tensor with the shape of `self`, except along `dim`. There its size is `n`, or
#'   `n %/% 2 + 1` for `torch_fft_rfft()`. It is complex, except that `torch_fft_irfft()` gives real
#'   numbers. It has the precision of `self`: float32 goes with complex64, and float64 with
#'   complex128. Integers count as the default floating dtype.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 2, 4, 7))
#' spectrum <- torch_fft_fft(x)
#' as_array(spectrum)
#' fft(c(1, 2, 4, 7))
#' torch_fft_ifft(spectrum)$real
#'
#' # A wave of 2 cycles in 8 samples has its peak in element 3
#' wave <- torch_tensor(cos(2 * pi * 2 * (0:7) / 8))
#' round(Mod(as_array(torch_fft_rfft(wave))), 3)
#'
#' # A signal of odd length needs `n` on the way back
#' torch_fft_irfft(torch_fft_rfft(x[1:3]), n = 3)
#' @seealso [torch_fft_fftfreq()] for the frequency of each element, and [torch_stft()] for a
#'   spectrum that changes over time.
#' @concept signals
#' @name torch_fft_fft
#' @members torch_fft_fft torch_fft_ifft torch_fft_rfft torch_fft_irfft
NULL

#' Fourier transform along several dimensions
#'
#' @description
#' These apply the transform of [torch_fft_fft()] along several dimensions in turn. Those that end
#' in `2` use the last two dimensions by default, which suits images. Those that end in `n` use all
#' of them by default, as [stats::fft()] does for an array.
#'
#' * `torch_fft_fft2()` and `torch_fft_fftn()` compute the transform.
#' * `torch_fft_ifft2()` and `torch_fft_ifftn()` undo it.
#' * `torch_fft_rfft2()` and `torch_fft_rfftn()` transform real input. They keep only the first
#'   half of the last dimension in `dim`, because the rest follows from it.
#' * `torch_fft_irfft2()` and `torch_fft_irfftn()` turn that half back into real numbers.
#'
#' @param self A tensor. `torch_fft_rfft2()` and `torch_fft_rfftn()` do not take complex numbers.
#' @param s The size of the signal in each transformed dimension. The input is cut short or padded
#'   with zeros to fit. `NULL` uses the input as it is. For `torch_fft_irfft2()` and
#'   `torch_fft_irfftn()`, `s` is the size of the result, and `NULL` assumes that its last size is
#'   even. So give `s` to recover an odd size.
#' @param dim The dimensions to transform. In the functions that end in `n`, `NULL` means all of
#'   them, or the last `length(s)` if you give `s`.
#' @param norm Which direction is scaled. With `"backward"` or `NULL`, the inverse divides by
#'   `prod(s)`. With `"forward"`, the forward transform does. With `"ortho"`, both divide by
#'   `sqrt(prod(s))`. Give the same value in both directions.
#' @return A complex tensor with the precision of `self`. It has the sizes `s` in the transformed
#'   dimensions, and those of `self` in the others.
#'
#'   For `torch_fft_rfft2()` and `torch_fft_rfftn()`, the last size `n` in `s` becomes
#'   `n %/% 2 + 1`. Their inverses give real tensors.
#' @examplesIf torch_is_installed()
#' image <- torch_tensor(rbind(c(1, 2, 3), c(4, 5, 6)))
#' spectrum <- torch_fft_fft2(image)
#' as_array(spectrum) # the first element is the sum
#' torch_fft_ifft2(spectrum)$real
#'
#' half <- torch_fft_rfft2(image)
#' half$shape
#' torch_fft_irfft2(half, s = c(2, 3))
#'
#' # There and back in three dimensions
#' volume <- torch_rand(4, 4, 4)
#' torch_allclose(torch_fft_ifftn(torch_fft_fftn(volume))$real, volume, atol = 1e-5)
#' torch_allclose(torch_fft_irfftn(torch_fft_rfftn(volume)), volume, atol = 1e-5)
#' @seealso [torch_fft_fftshift()] to move the zero frequency to the middle.
#' @concept signals
#' @name torch_fft_fft2
#' @members torch_fft_fft2 torch_fft_ifft2 torch_fft_rfft2 torch_fft_irfft2
#' @members torch_fft_fftn torch_fft_ifftn torch_fft_rfftn torch_fft_irfftn
NULL

#' Fourier transform of a signal whose spectrum is real
#'
#' @description
#' A complex signal is Hermitian if `x[-1]` equals `Conj(rev(x[-1]))` and `x[1]` is real. Its first
#' `n %/% 2 + 1` elements then determine all `n`, and its Fourier transform is real. This is the
#' mirror image of [torch_fft_rfft()], where the signal is real and the spectrum is Hermitian.
#'
#' * `torch_fft_hfft()` takes that first half, and gives the real transform of the whole signal.
#' * `torch_fft_ihfft()` takes a real spectrum, and gives the first half of the signal.
#' * `torch_fft_hfft2()` and `torch_fft_ihfft2()` do so over two dimensions.
#' * `torch_fft_hfftn()` and `torch_fft_ihfftn()` do so over any number.
#'
#' With several dimensions, only the last one in `dim` is halved.
#'
#' @param self A tensor: the first half of the signal or, for an inverse, the real spectrum.
#' @param n The length of the whole signal. The input is cut short or padded with zeros to fit.
#'   For `torch_fft_hfft()`, `NULL` assumes an even length: `2 * (m - 1)` for `m` elements. So give
#'   `n` for an odd one. For the inverse, `NULL` is the length of the input.
#' @param s The same for several dimensions, with one size for each.
#' @param dim The dimension or dimensions to transform. In the functions that end in `n`, `NULL`
#'   means all of them, or the last `length(s)` if you give `s`.
#' @param norm Which direction is scaled. With `"backward"` or `NULL`, the inverse divides by the
#'   number of elements in the whole signal. With `"forward"`, the forward transform does. With
#'   `"ortho"`, both divide by its square root.
#' @return A forward transform gives a real tensor, with the size `n` or the sizes `s` along `dim`.
#'   An inverse gives a complex tensor, in which the last of those sizes becomes `n %/% 2 + 1`.
#'   Both have the precision of `self`.
#' @examplesIf torch_is_installed()
#' half <- torch_tensor(c(1, 2 + 1i, 3))
#' spectrum <- torch_fft_hfft(half)
#' spectrum
#' fft(c(1, 2 + 1i, 3, 2 - 1i)) # from the whole signal
#' as_array(torch_fft_ihfft(spectrum))
#'
#' # There and back in two dimensions
#' x <- torch_tensor(rbind(c(1, 2, 3), c(4, 5, 6)))
#' torch_fft_hfft2(torch_fft_ihfft2(x), s = c(2, 3))
#' torch_fft_hfftn(torch_fft_ihfftn(x), s = c(2, 3))
#' @seealso [torch_fft_fft()] and [torch_fft_fft2()].
#' @concept signals
#' @name torch_fft_hfft
#' @members torch_fft_hfft torch_fft_ihfft torch_fft_hfft2 torch_fft_ihfft2
#' @members torch_fft_hfftn torch_fft_ihfftn
NULL

#' The frequencies of a Fourier transform
#'
#' @description
#' * `torch_fft_fftfreq()` gives the frequency of each element that [torch_fft_fft()] returns. Zero
#'   comes first, then the positive frequencies, and then the negative ones. For `n = 4` they are
#'   `c(0, 1, -2, -1) / (n * d)`.
#' * `torch_fft_rfftfreq()` does so for [torch_fft_rfft()]. It gives `0:(n %/% 2) / (n * d)`.
#'
#' @param n The length of the signal.
#' @param d The time between two samples. If it is in seconds, the frequencies are in hertz.
#' @param dtype A floating dtype. `NULL` is the default dtype.
#' @param layout How the tensor is stored. Leave it `NULL`, for an ordinary dense tensor.
#' @param device Where to put the tensor, such as `"cuda"`. `NULL` is the default device.
#' @param requires_grad If `TRUE`, autograd records what is computed from the result.
#' @return A vector of length `n`, or of length `n %/% 2 + 1` for `torch_fft_rfftfreq()`.
#' @examplesIf torch_is_installed()
#' torch_fft_fftfreq(4)
#'
#' # Find the pitch of a 5 Hz wave that was sampled 100 times a second
#' wave <- torch_tensor(sin(2 * pi * 5 * (0:199) / 100))
#' frequencies <- torch_fft_rfftfreq(200, d = 1 / 100)
#' frequencies[torch_fft_rfft(wave)$abs()$argmax()]
#' @seealso [torch_fft_fftshift()] to put the frequencies in increasing order.
#' @concept signals
#' @name torch_fft_fftfreq
#' @members torch_fft_fftfreq torch_fft_rfftfreq
NULL

#' Move the zero frequency to the middle
#'
#' @description
#' A Fourier transform lists the zero frequency first and the negative frequencies last.
#' `torch_fft_fftshift()` rotates the elements so that the frequencies increase, which is better
#' for a plot. Of `n` elements, the first moves to position `n %/% 2 + 1`.
#'
#' `torch_fft_ifftshift()` moves them back. The two differ only when `n` is odd.
#'
#' @param self A tensor, such as a spectrum or its frequencies.
#' @param dim The dimension to rotate, or a vector of several. `NULL` rotates them all, so give
#'   `dim` if the tensor is a batch.
#' @return A tensor with the shape and the dtype of `self`.
#' @examplesIf torch_is_installed()
#' frequencies <- torch_fft_fftfreq(5, d = 1 / 5)
#' frequencies
#' centred <- torch_fft_fftshift(frequencies)
#' centred
#' torch_fft_ifftshift(centred)
#' @seealso [torch_fft_fftfreq()], and [torch_roll()] for any other rotation.
#' @concept signals
#' @name torch_fft_fftshift
#' @members torch_fft_fftshift torch_fft_ifftshift
NULL
