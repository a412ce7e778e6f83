# `group` holds the facts of the process group that this process has joined.
distributed_state <- new.env(parent = emptyenv())

# In the order of lantern's constants.
distributed_backends <- c("gloo", "nccl")

#' Join and leave a group of processes
#'
#' @description
#' Distributed training runs the same script in several R processes, on one machine or on many.
#' Together they form a group. Each process is called a rank, and has a number from 0.
#'
#' * `torch_distributed_init()` joins this process to the group. Every rank calls it, and it returns
#'   when all have done so.
#' * `torch_distributed_destroy()` leaves the group. Outside a group, it does nothing.
#' * `torch_distributed_is_available()` tells whether this installation supports a `backend`.
#'
#' The ranks can then train one model with [nn_distributed_data_parallel()], and exchange tensors
#' with [torch_distributed_all_reduce()]. On one machine, it is simpler to call
#' [torch_distributed_launch()], which starts the ranks and joins them for you.
#'
#' @section Settings from the environment:
#' An argument that you leave as `NULL` is read from an environment variable. PyTorch's `torchrun`
#' sets the first variable in each row, and Slurm sets the second.
#'
#' | Argument | Variables | If none is set |
#' |---|---|---|
#' | `rank` | `RANK`, `SLURM_PROCID` | An error |
#' | `world_size` | `WORLD_SIZE`, `SLURM_NTASKS` | An error |
#' | `local_rank` | `LOCAL_RANK`, `SLURM_LOCALID` | `rank` |
#' | `master_addr` | `MASTER_ADDR` | `"127.0.0.1"` |
#' | `master_port` | `MASTER_PORT` | 29500 |
#'
#' @section Failures:
#' If a rank ends or stalls, a call that waits for it fails after at most `timeout` seconds. The
#' error has the class `torch_distributed_error`.
#'
#' Such an error closes the group, and so does an interrupt during the wait. Later calls on the
#' group are then errors too. Call `torch_distributed_destroy()` before you join a new one.
#'
#' @section Security:
#' The connections between ranks have no authentication and no encryption. Anyone who can reach
#' their ports can read and change what they send, so use a network that you trust. The ranks listen
#' only on the network interface that leads to `master_addr`.
#'
#' @param backend The library that carries the tensors. `"gloo"` sends them from main memory, and
#'   first copies them there if they are on a GPU. `"nccl"` sends them straight between GPUs, on
#'   Linux only. It needs a GPU for each rank, and makes GPU number `local_rank` the current one.
#' @param rank The number of this process, from 0 to `world_size - 1`.
#' @param world_size The number of ranks in the group.
#' @param local_rank The number of this process among the ranks on its machine, from 0.
#' @param master_addr,master_port The address and the port at which rank 0 listens for the others. A
#'   group of one may give the port 0, which means any free port.
#' @param timeout The seconds to wait for the other ranks in any one call.
#' @param join_timeout The seconds to wait for the other ranks to join.
#' @return `torch_distributed_is_available()` gives `TRUE` or `FALSE`. The others give `NULL`,
#'   invisibly.
#' @examplesIf torch_is_installed()
#' if (torch_distributed_is_available()) {
#'   # A group of one. Under torchrun or Slurm, you would give no arguments.
#'   torch_distributed_init(
#'     rank = 0, world_size = 1, master_addr = "127.0.0.1", master_port = 0
#'   )
#'   print(torch_distributed_is_initialized())
#'   torch_distributed_destroy()
#' }
#' @seealso [torch_distributed_rank()], and `vignette("distributed", package = "torch")`.
#'   `vignette("tested", package = "torch")` says what has run on real hardware.
#' @concept distributed training
#' @export
torch_distributed_init <- function(backend = c("gloo", "nccl"), rank = NULL, world_size = NULL,
                                   local_rank = NULL, master_addr = NULL, master_port = NULL,
                                   timeout = 600, join_timeout = timeout) {
  backend <- check_choice(backend, distributed_backends)
  check_timeout(timeout)
  check_timeout(join_timeout)
  if (torch_distributed_is_initialized()) {
    runtime_error("This process is in a group already. Call `torch_distributed_destroy()` first.")
  }
  group <- place_in_group(rank, world_size, local_rank)
  store <- store_place(master_addr, master_port, group)
  require_backend(backend)
  device <- "cpu"
  if (backend == "nccl") {
    device <- usable_gpu(group$local_rank)
    cuda_set_device(device)
  }
  # Gloo's threads must end before the process's libraries do.
  if (is.null(distributed_state$leaves_at_exit)) {
    reg.finalizer(distributed_state, function(state) torch_distributed_destroy(), onexit = TRUE)
    distributed_state$leaves_at_exit <- TRUE
  }
  .Call(ffi_group_join, c(group, store, list(
    backend = match(backend, distributed_backends) - 1L, device = device,
    join_seconds = join_timeout, timeout_seconds = timeout
  )))
  distributed_state$group <- c(group, owner = Sys.getpid())
  invisible()
}

#' @rdname torch_distributed_init
#' @export
torch_distributed_destroy <- function() {
  if (torch_distributed_is_initialized()) .Call(ffi_group_leave)
  distributed_state$group <- NULL
  invisible()
}

#' This process's place in its group
#'
#' @description
#' In distributed training, each process is called a rank. See [torch_distributed_init()].
#'
#' * `torch_distributed_rank()` gives the number of this process in its group. It counts from 0.
#' * `torch_distributed_local_rank()` gives its number among the ranks on the same machine, also
#'   from 0. Use it to choose a GPU.
#' * `torch_distributed_world_size()` gives the number of ranks in the group.
#' * `torch_distributed_is_initialized()` tells whether this process has joined a group.
#'
#' Outside a group, both ranks are 0 and the size is 1. So a script that uses them also runs alone.
#'
#' @return `torch_distributed_is_initialized()` gives `TRUE` or `FALSE`. The others give an integer.
#' @examplesIf torch_is_installed()
#' torch_distributed_is_initialized()
#' torch_distributed_world_size()
#'
#' # Let only one rank report
#' if (torch_distributed_rank() == 0) cat("Training has started.\n")
#'
#' # The name of this rank's GPU
#' paste0("cuda:", torch_distributed_local_rank())
#' @concept distributed training
#' @export
torch_distributed_rank <- function() current_group()$rank %||% 0L

#' @rdname torch_distributed_rank
#' @export
torch_distributed_local_rank <- function() current_group()$local_rank %||% 0L

#' @rdname torch_distributed_rank
#' @export
torch_distributed_world_size <- function() current_group()$size %||% 1L

#' @rdname torch_distributed_rank
#' @export
torch_distributed_is_initialized <- function() !is.null(current_group())

#' @rdname torch_distributed_init
#' @export
torch_distributed_is_available <- function(backend = c("gloo", "nccl")) {
  code <- match(check_choice(backend, distributed_backends), distributed_backends) - 1L
  torch_is_installed() && .Call(ffi_distributed_has_backend, code)
}

# A fork is no member of its parent's group.
current_group <- function() {
  group <- distributed_state$group
  if (!is.null(group) && group$owner == Sys.getpid()) group
}

require_group <- function() {
  current_group() %||% runtime_error(
    "This process is not in a group. Call `torch_distributed_init()` first, or start it with ",
    "`torch_distributed_launch()`."
  )
}

require_backend <- function(backend) {
  if (.Call(ffi_distributed_has_backend, match(backend, distributed_backends) - 1L)) {
    return(invisible())
  }
  not_implemented_error(
    "`backend` \"", backend, "\" is not in this build of lantern. ",
    if (backend == "nccl") {
      "It needs a CUDA libtorch on Linux, and the headers of CUDA and NCCL when lantern is built. "
    } else {
      "It needs lantern 1.1 or later, on a libtorch that was compiled with Gloo. "
    },
    "Install a prebuilt one with `install_torch(reinstall = TRUE)`",
    if (backend == "nccl") ", or use \"gloo\"", "."
  )
}

check_timeout <- function(x, arg = deparse(substitute(x))) check_number(x, 0.001, 1e6, arg)

place_in_group <- function(rank, world_size, local_rank) {
  size <- given_or_set(world_size, "world_size", c("WORLD_SIZE", "SLURM_NTASKS"), 1, 2^20)
  rank <- given_or_set(rank, "rank", c("RANK", "SLURM_PROCID"), 0, size - 1)
  local_rank <- given_or_set(
    local_rank, "local_rank", c("LOCAL_RANK", "SLURM_LOCALID"), 0, size - 1, rank
  )
  list(rank = rank, size = size, local_rank = local_rank)
}

store_place <- function(master_addr, master_port, group) {
  # torchrun serves the store itself, at the port that it names.
  is_served <- is.null(master_port) && Sys.getenv("TORCHELASTIC_USE_AGENT_STORE") == "True"
  address <- check_string(master_addr %||% Sys.getenv("MASTER_ADDR"), "master_addr")
  # Nobody else needs to know the port of a group of one.
  lowest <- min(group$size - 1, 1)
  list(
    address = if (nzchar(address)) address else "127.0.0.1",
    port = given_or_set(master_port, "master_port", "MASTER_PORT", lowest, 65535, 29500L),
    serves_store = group$rank == 0L && !is_served
  )
}

# A whole number: `value`, or else the first of the environment's `variables` that is set.
given_or_set <- function(value, arg, variables, min, max, default = NULL) {
  if (!is.null(value)) {
    return(as.integer(check_whole_number(value, min, max, arg)))
  }
  variable <- Find(function(name) nzchar(Sys.getenv(name)), variables)
  if (is.null(variable)) {
    return(default %||% value_error(
      "`", arg, "` is missing, and the variable ", variables[[1L]], " is not set. Give it, or ",
      "start the ranks with `torch_distributed_launch()`, torchrun or srun."
    ))
  }
  text <- Sys.getenv(variable)
  if (!grepl("^[0-9]+$", text)) wrong_value(text, variable, "a whole number")
  as.integer(check_whole_number(as.numeric(text), min, max, variable))
}
