#' Save and load tensors, modules and other objects
#'
#' @description
#' * `torch_save()` writes an R object that holds tensors to a file. It may be a tensor, a list, a
#'   module, an optimizer, a scheduler or a dataset.
#' * `torch_serialize()` returns the same bytes as a raw vector.
#' * `torch_load()` reads the object back from either.
#'
#' What this version of torch writes will open in every later version.
#'
#' @section What is saved:
#' A tensor keeps its values, dtype, shape, layout, R attributes and `requires_grad`. Its gradient
#' is not saved. A tensor that occurs twice is stored once, and comes back as one tensor. A view
#' comes back with memory of its own.
#'
#' A module is saved with the methods that you wrote. The methods of torch's own layers are not in
#' the file, and come from the installed package.
#'
#' Your methods may use variables from outside. As with [base::saveRDS()], those in the global
#' environment are not saved. But if you defined the module's class inside a function, all the
#' variables of that function are saved with it.
#'
#' Saving does not change `obj` or move it to another device. An earlier file at `path` is replaced
#' only when the new one is complete. The file is in the safetensors format, with a checksum.
#'
#' @section Other formats:
#' `torch_load()` also reads the files below. It tells the format from the content, whatever the
#' file's name. Any of them may be gzipped.
#'
#' * A plain safetensors file, or a model that is split over several.
#' * A checkpoint of PyTorch. [load_state_dict()] says how its values are converted.
#' * A tensor, a list or a module that mlverse/torch wrote. Such a module is rebuilt from this
#'   package's layers, and keeps the methods that you wrote.
#'
#' @section Trust:
#' Loading runs no code from the file, and loads no package. But a module, a dataset or a function
#' holds code, which runs when you use it. If you do not trust a file, read it with
#' [load_state_dict()], which leaves all code out.
#'
#' @param obj The object to save.
#' @param path A file name or a binary connection. `torch_load()` also takes a raw vector, or the
#'   folder or the `*.index.json` file of a split model. A connection that is open stays open. One
#'   that is not is opened and then closed.
#' @param ... For `torch_save()`, arguments for methods. For `torch_serialize()`, arguments of
#'   `torch_save()`, such as `compress`.
#' @param compress If `TRUE`, the R code and the fields of modules and similar objects are
#'   compressed. The values of tensors never are.
#' @param device The device to put the tensors on, such as `"cpu"` or `"cuda"`. With `NULL`, each
#'   goes to the device that it was saved from.
#' @return `torch_save()` gives `obj`, invisibly. `torch_serialize()` gives a raw vector.
#'   `torch_load()` gives the object that was saved.
#' @examplesIf torch_is_installed()
#' model <- nn_linear(4, 1)
#' path <- tempfile(fileext = ".pt")
#'
#' # A whole model
#' torch_save(model, path)
#' restored <- torch_load(path)
#' torch_equal(restored$weight, model$weight)
#'
#' # Only its weights, with a note of your own
#' torch_save(list(epoch = 3, weights = model$state_dict()), path)
#' checkpoint <- torch_load(path)
#' checkpoint$epoch
#' model$load_state_dict(checkpoint$weights)
#' unlink(path)
#'
#' # With no file
#' bytes <- torch_serialize(torch_tensor(1:3))
#' torch_load(bytes)
#' @seealso [torch_save_pytorch()] to write for Python, and `vignette("saving", package = "torch")`.
#' @concept saving
#' @name torch_save
NULL

#' Read weights without running code
#'
#' `load_state_dict()` reads the tensors and the plain data in a file. It never runs anything in the
#' file, and returns no code. Use it for weights that come from Python or from someone else.
#'
#' The result is usually a state dict, which is a named list of a model's tensors. To copy them into
#' a model, pass the list to that model's own `$load_state_dict()` method.
#'
#' @section Formats:
#' The format is told from the content of the file. Any of these may be gzipped.
#'
#' * A checkpoint from any version of PyTorch.
#' * A plain safetensors file.
#' * A model that is split over several such files. Give its folder or its `*.index.json` file.
#' * A file from [torch_save()], or from any version of mlverse/torch. A module in it becomes its
#'   state dict. Functions and environments become `NULL`, and tensors lose their R attributes.
#'
#' @section Values from Python:
#' | In the checkpoint | In R |
#' |---|---|
#' | A tensor | A tensor |
#' | A dict or an `argparse.Namespace` | A named list |
#' | A module | Its state dict |
#' | A NumPy array | An array |
#' | A list or tuple of only numbers, only strings or only booleans | A vector |
#' | Any other list or tuple | A list |
#' | `None` | `NULL` |
#' | An object of any other class | `NULL`, with a warning that names the class |
#'
#' @param path A file name, the folder of a split model, a raw vector or a binary connection.
#' @param ...,legacy_stream Ignored. They let older code run.
#' @return What the file holds, which is usually a named list of tensors. The tensors are on the
#'   CPU, with the shapes and the dtypes that they were saved with.
#' @examplesIf torch_is_installed()
#' path <- tempfile(fileext = ".pt")
#' torch_save(nn_linear(4, 1), path)
#'
#' weights <- load_state_dict(path)
#' names(weights)
#'
#' model <- nn_linear(4, 1)
#' model$load_state_dict(weights)
#' unlink(path)
#' @seealso [torch_save_pytorch()] writes weights for Python, and says how to rename those of
#'   recurrent layers. See also `vignette("exchanging-files", package = "torch")`.
#' @concept saving
#' @name load_state_dict
NULL
