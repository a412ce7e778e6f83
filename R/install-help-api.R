#' Install a backend
#'
#' @description
#' torch needs a [backend][torch_is_installed] to compute. A backend is two compiled libraries:
#' libtorch, which does the work, and lantern, which connects it to R.
#'
#' * `install_torch()` installs the backend that suits this machine. If one that works is there
#'   already, it keeps that. Most people need only this function.
#' * `install_torch_backend()` installs the kind and version that you name, from the source that you
#'   name.
#' * `install_torch_from_file()` installs one from files that you bring, as on a machine with no
#'   network.
#' * `get_install_libs_url()` gives the addresses from which to download those files.
#'
#' @details
#' Each backend gets a folder of its own. It is inside [your folder for
#' torch][torch_install_path()], or inside `TORCH_HOME` if that variable is set.
#'
#' The new backend is tested in another process before it is put in place, so a failure changes
#' nothing. It then becomes the backend in use. You need to restart R only if this session has
#' already loaded another.
#'
#' If a download breaks off, the next call goes on from where it stopped. `options(timeout)` does
#' not apply.
#'
#' Errors have the class `torch_install_error`.
#'
#' @section Kinds of backend:
#' torch chooses the kind from the NVIDIA driver and the GPUs. You need no CUDA toolkit, and one
#' that is installed plays no part.
#'
#' * `"cu124"` uses CUDA 12.4. It is the usual choice for an NVIDIA GPU.
#' * `"cu128"` uses CUDA 12.8. It is for GPUs that are too new for CUDA 12.4.
#' * `"cpu"` is for every other machine.
#'
#' If a source lacks the kind, it may supply another that runs on the same GPUs.
#'
#' @section Sources:
#' torch uses the first of these that has the kind:
#'
#' * `"repository"` is the repository named by `options(torch.repository = )` or by the variable
#'   `TORCH_REPOSITORY`. It has lantern ready built. Its files are checked against their SHA-256
#'   sums.
#' * `"pytorch"` is the libtorch inside a PyTorch that pip or conda has installed. It is used where
#'   it is, with no copy. torch looks for it in `RETICULATE_PYTHON`, in the active environment, and
#'   in the Python on `PATH`.
#' * `"conda-forge"` is used if `micromamba`, `mamba` or `conda` is on `PATH`.
#' * `"official"` is PyTorch's own download.
#'
#' If the repository has no lantern for that libtorch, lantern is compiled on your machine. That
#' takes a few minutes, and needs CMake and a C++ compiler. On Windows, the compiler must be Visual
#' Studio's.
#'
#' @section Environment variables:
#' * `CUDA` names the kind, such as `cpu` or `12.4`. It overrides the choice that torch would make.
#' * `TORCH_URL` is the address or the path of a libtorch, to use in place of the sources.
#' * `TORCH_MIRROR` is the address of a copy of `https://download.pytorch.org/libtorch`.
#' * `TORCH_INSTALL` decides what happens when there is no backend. With `1`, one is installed as
#'   the package loads. With `0`, none is installed unless you call these functions. If it is not
#'   set, an interactive session asks you when it first needs one.
#'
#' @param reinstall If `TRUE`, a backend is installed even if there is one that works.
#' @param ... `install_torch()` takes `type` and `version` here, by name.
#'   `install_torch_from_file()` takes `.inform_restart`. Other arguments are ignored, with a
#'   warning for any but `timeout`.
#' @param .inform_restart If `FALSE`, there is no message when R must restart to use the new
#'   backend.
#' @param kind,type `"cpu"`, or a version of CUDA such as `"cu124"` or `"12.4"`. The default is the
#'   kind that suits this machine, or the kind of the files that you give.
#' @param version The version of libtorch, 2.6.0 or later. The default is `"2.6.0"` if the kind has
#'   that version, and otherwise whichever the source has.
#' @param source The name of one of the sources below, or anything that `libtorch` may be. `NULL`
#'   takes the first source that has the kind.
#' @param libtorch The path or the address of a zip file of libtorch. It may also be a folder, which
#'   is then used where it is: an unpacked libtorch, a conda environment, a virtual environment, or
#'   the folder of PyTorch's package.
#' @param liblantern The path or the address of a repository's zip file of lantern, or the path of
#'   the library itself. If you leave it out or give `NA`, lantern is compiled.
#' @return The three functions that install give the backend's folder, invisibly.
#'
#'   `get_install_libs_url()` gives a list of two strings, the addresses `libtorch` and
#'   `liblantern`. The second is `NA` unless the repository has a lantern that fits.
#' @examples
#' # These download a lot, so here they run only where there is no backend yet
#' if (interactive() && !torch_is_installed()) install_torch()
#'
#' # Or choose the kind and the source yourself
#' if (interactive() && !torch_is_installed()) {
#'   install_torch_backend("cpu", source = "official")
#' }
#'
#' # For a machine with no network, look the files up and download them elsewhere
#' if (interactive() && !torch_is_installed()) get_install_libs_url(type = "cpu")
#'
#' # Then copy them to that machine, and install them there
#' if (interactive() && !torch_is_installed() && file.exists("libtorch.zip")) {
#'   install_torch_from_file(libtorch = "libtorch.zip", liblantern = "lantern.zip")
#' }
#' @seealso [torch_backends()] to list, choose and remove backends, [torch_sitrep()] to check one,
#'   and `vignette("installation", package = "torch")`.
#' @concept installing
#' @name install_torch
NULL
