#' Load a dataset in batches
#'
#' @description
#' `dataloader()` takes items from a dataset and joins them into batches. One trip through the data
#' is called a pass, or an epoch. Make a pass with `coro::loop(for (batch in loader) ...)`. A plain
#' `for` needs [enumerate()].
#'
#' The `length()` of a loader is the number of batches in a pass. It is `NA` if the dataset or the
#' sampler does not know its own length.
#'
#' `is_dataloader()` tells whether an object is a loader.
#'
#' @section How items become a batch:
#' | Each item is | The batch is |
#' |---|---|
#' | A tensor, an array or a vector of several numbers | A tensor with a new first dimension |
#' | One double | A float tensor with one dimension |
#' | One integer or one value of a factor | An int64 tensor with one dimension |
#' | One logical | A bool tensor with one dimension |
#' | One string | A character vector |
#' | Several strings | A character matrix with a row for each item |
#' | A list | A list with the same names, each element joined by these rules |
#' | `NULL` | `NULL` |
#'
#' The items must agree in type, dtype, shape, names and factor levels, or there is an error. To
#' join items that differ, such as sentences of several lengths, give a `collate_fn`.
#'
#' If the dataset has a `.getbatch()` method, its result is a batch already, and nothing is stacked.
#' Its numeric and logical values become tensors.
#'
#' @section Workers:
#' With `num_workers` above 0, other R processes make the batches while this one trains. That pays
#' when a batch is slow to make, as when images are decoded. Each worker uses one thread, and works
#' up to two batches ahead. The batches arrive in the usual order. An iterable dataset is read by
#' one worker only, so that no item is repeated.
#'
#' The workers start with the first pass. They end when the loader is garbage-collected, or when R
#' ends. At the start of every pass, each worker gets:
#'
#' * a new copy of the dataset, of `collate_fn` and `worker_init_fn`, and of the global variables
#'   that these use;
#' * this session's packages, methods, options and settings;
#' * a seed for both R's and torch's random numbers. It is drawn from R's generator, so
#'   [base::set.seed()] fixes it.
#'
#' So a change that you make during a pass reaches the workers only at the next one. A change that a
#' worker makes is lost when the pass ends. An open connection cannot be copied: open it in a method
#' of the dataset, or in `worker_init_fn`.
#'
#' A worker's errors, warnings and messages appear in this session when their batch is due. If a
#' worker dies or passes `timeout`, the pass ends with an error of class `torch_worker_error`.
#'
#' @param dataset A dataset, such as one from [tensor_dataset()], [dataset()] or
#'   [iterable_dataset()].
#' @param batch_size The number of items in a batch. With `NULL`, the items come one at a time, and
#'   no dimension is added to them. But a dataset that has a `.getbatch()`, as a [tensor_dataset()]
#'   does, then gives batches of one item.
#' @param shuffle If `TRUE`, each pass takes the items in a new random order. [torch_manual_seed()]
#'   fixes that order. An iterable dataset always keeps its own order.
#' @param sampler A [sampler()] that chooses the positions, such as
#'   [torch_weighted_random_sampler()]. If you give one, `shuffle` is ignored.
#' @param batch_sampler A sampler that gives the positions of a whole batch at a time. If you give
#'   one, `batch_size`, `shuffle`, `sampler` and `drop_last` are ignored.
#' @param num_workers The number of worker processes. With 0, this process makes the batches.
#' @param collate_fn A function that makes a batch, in place of the rules below. It is given the
#'   list of the items. If the dataset has a `.getbatch()`, it is given the result of that instead.
#'   Otherwise, with `batch_size = NULL`, it is given the one item and not a list.
#' @param pin_memory If `TRUE`, the tensors of each batch are put in page-locked memory, from which
#'   a GPU copies faster. It does nothing where there is no GPU.
#' @param drop_last If `TRUE`, the last batch is left out when it is smaller than `batch_size`.
#' @param timeout The seconds to wait for a worker's batch. With 0 or less, there is no limit.
#' @param worker_init_fn A function that each worker calls at the start of each pass, after its seed
#'   is set. Its argument is the worker's number, from 1.
#' @param worker_globals More global variables for the workers. Those that the code names are found
#'   for you, so this is for names that it builds as it runs. Give a named list of values, or the
#'   names of variables that are visible where you call `dataloader()`.
#' @param worker_packages The names of more packages to attach in the workers. They always attach
#'   torch and the packages that are attached in this session.
#' @param x Any object.
#' @return `dataloader()` gives a loader, which you can use for any number of passes.
#'   `is_dataloader()` gives `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' ds <- tensor_dataset(x = torch_randn(10, 3), y = torch_randn(10))
#' loader <- dataloader(ds, batch_size = 4, shuffle = TRUE)
#' is_dataloader(loader)
#' length(loader)
#' coro::loop(for (batch in loader) print(batch$x$shape))
#'
#' # Items of different lengths, padded with zeros
#' counts <- dataset(.getitem = function(i) torch_ones(i), .length = function() 3)
#' pad <- function(items) nn_utils_rnn_pad_sequence(items, batch_first = TRUE)
#' coro::collect(dataloader(counts(), batch_size = 3, collate_fn = pad))
#' @seealso [dataloader_make_iter()] to take one batch at a time, and
#'   `vignette("data", package = "torch")`.
#' @concept data
#' @name dataloader
NULL

#' Take batches from a loader one at a time
#'
#' @description
#' * `dataloader_make_iter()` starts a pass over a loader. It returns an iterator, which remembers
#'   how far the pass has come.
#' * `dataloader_next()` takes the next batch from the iterator.
#'
#' Use them to look at one batch, or to read from two loaders side by side. An iterator serves for
#' one pass. Make a new one to start again.
#'
#' @param dataloader A loader from [dataloader()].
#' @param iter An iterator from `dataloader_make_iter()`.
#' @param completed The value to return when no batch is left.
#' @return `dataloader_make_iter()` gives an iterator. `dataloader_next()` gives a batch, or
#'   `completed` after the last one.
#' @examplesIf torch_is_installed()
#' loader <- dataloader(tensor_dataset(x = torch_tensor(1:3)), batch_size = 2)
#' iter <- dataloader_make_iter(loader)
#' dataloader_next(iter)
#' dataloader_next(iter)
#' dataloader_next(iter, completed = "no more")
#' @seealso [enumerate()] to loop over all the batches.
#' @concept data
#' @name dataloader_make_iter
NULL
