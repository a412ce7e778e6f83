#' Fields and methods of every module
#'
#' @description
#' Every layer and every model from [nn_module()] has the fields and methods on this page. A method
#' that changes the module does so in place, so you need not assign its result. Except for
#' `$zero_grad()`, it also returns the module invisibly, so that calls can be chained.
#'
#' A module's *descendants* are its children, their children and so on. A member of a descendant has
#' a dotted name, such as `"encoder.0.weight"`. The numbers in such names count from 0: see
#' [nn_sequential()].
#'
#' @section Parameters and buffers:
#' * `$parameters` is a named list of the tensors to learn, which is what an optimizer takes. Those
#'   of the children come first, and then the module's own. A tensor that several layers share is
#'   listed once. With no parameters it is `NULL`.
#' * `$buffers` is the same for the tensors that are kept but not learned.
#' * `$named_parameters(recursive = TRUE)` and `$named_buffers(recursive = TRUE)` give the same
#'   lists. With `recursive = FALSE`, they leave out those of the descendants.
#' * `$get_parameter(target)` and `$get_buffer(target)` give the tensor whose dotted name is
#'   `target`. It is an error if there is none.
#' * To change the values of a parameter yourself, do so in place and inside [with_no_grad()], as in
#'   `with_no_grad(layer$weight$copy_(values))`.
#'
#' @section Training and evaluation:
#' Some layers, such as dropout and batch normalization, act differently while a model is trained. A
#' new module is in training mode.
#'
#' * `$eval()` puts the module and its descendants in evaluation mode. Call it before you predict.
#'   It does not stop the recording of gradients: [with_no_grad()] does that.
#' * `$train(mode = TRUE)` puts them back in training mode. `$train(FALSE)` is `$eval()`.
#' * `$training` is `TRUE` in training mode.
#' * `$zero_grad(set_to_none = FALSE)` fills the gradients of the parameters with zeros. With
#'   `set_to_none = TRUE` it drops them, which frees their memory. The gradients of frozen
#'   parameters are always dropped.
#' * `$requires_grad_(requires_grad = TRUE)` freezes all the parameters if you pass `FALSE`, so that
#'   they get no gradients. `TRUE` lets them learn again, except for those of an integer dtype.
#'
#' @section Devices and dtypes:
#' * `$to(dtype, device, tensor, non_blocking, copy, memory_format)` moves the parameters, their
#'   gradients and the buffers to `device`. It converts those that are floating to `dtype`. Give
#'   only what should change, as in `model$to(device = "cuda")`. `tensor` is a tensor whose dtype
#'   and device to match. `non_blocking` and `copy` mean what they do in a tensor's `$to()`.
#'   `memory_format` applies to the tensors with 4 or 5 dimensions.
#' * `$cpu()` and `$cuda(device = NULL)` move the module to the CPU and to a GPU.
#' * `$float()`, `$double()`, `$half()` and `$bfloat16()` convert it to float32, float64, float16
#'   and bfloat16. `$type(dst_type)` converts it to the floating dtype that you give.
#' * `$to_empty(device, recurse = TRUE)` gives each parameter and buffer new memory on `device`,
#'   with arbitrary values. Use it on a module that was made on the meta device, and then load a
#'   state dict. With `recurse = FALSE` it leaves the descendants alone.
#'
#' The parameters stay the same R objects, so an optimizer that holds them still finds them. Only a
#' move to or from the meta device replaces them.
#'
#' @section Saving and loading weights:
#' A *state dict* is a named list of a module's parameters and buffers.
#'
#' * `$state_dict(prefix = "", keepvars = FALSE)` returns it, with `prefix` put before each name.
#'   Buffers that are not persistent are left out. The tensors **share memory** with the module, so
#'   they change as it trains. For a snapshot, replace each tensor `x` with `x$detach()$clone()`.
#'   With `keepvars = TRUE` you get the parameters themselves, and otherwise tensors that pass no
#'   gradient back to them.
#' * `$load_state_dict(state_dict, strict = TRUE, .refer_to_state_dict = FALSE)` copies the values
#'   of a state dict into the module. With `.refer_to_state_dict = TRUE`, the given tensors take the
#'   place of the module's own, and nothing is copied.
#' * `$clone(deep = FALSE)` copies the module. See [clone_module()].
#'
#' In loading, a missing entry, a surplus entry or a wrong shape is an error, and the module is left
#' as it was. With `strict = FALSE`, the entries whose names match are loaded, and a message lists
#' the others. That message has the class `torch_unmatched_keys`, and the fields `missing_keys` and
#' `unexpected_keys`. If a package makes the call and gives no `strict`, surplus entries cause only
#' a warning.
#'
#' @section Children:
#' * `$children` is a named list of the direct children. `$named_children()` is the same, but lists
#'   a child that has several names only once.
#' * `$modules` is a named list of the module itself, and then all its descendants.
#' * `$named_modules(prefix = "", remove_duplicate = TRUE)` is the same list, with the module itself
#'   named `prefix`. A shared module appears once, unless `remove_duplicate` is `FALSE`.
#' * `$get_submodule(target)` gives the descendant whose dotted name is `target`. It is an error if
#'   there is none.
#' * `$set_submodule(target, module, strict = FALSE)` replaces that descendant with `module`, or
#'   adds it. With `strict = TRUE` it only replaces.
#' * `$apply(fn)` calls the function `fn` on each descendant, children before their parents, and
#'   last on the module itself.
#'
#' @section Adding members:
#' `self$name <- value` is the usual way to add a member. These methods take the name as a string:
#'
#' * `$add_module(name, module)` adds a child. `$register_module()` is another name for it.
#' * `$register_parameter(name, param)` adds a parameter. Make `param` with [nn_parameter()], so
#'   that it gets gradients.
#' * `$register_buffer(name, tensor, persistent = TRUE)` adds a buffer. With `persistent = FALSE`,
#'   it moves with the module but is left out of the state dict.
#'
#' @section Hooks:
#' `module$register_forward_hook(hook)` is the same as `nn_register_forward_hook(module, hook)`.
#' Each function that registers a [forward hook][nn_register_forward_hook], a
#' [backward hook][nn_register_full_backward_hook] or a
#' [hook on state dicts][nn_register_state_dict_pre_hook] has such a method.
#' These methods return the hook's handle, and not the module.
#'
#' @section Names that you may reuse:
#' Some of these methods give way to a field, a child or a method of yours with the same name. So
#' `self$type <- "gru"` makes an ordinary field. In return, a subclass cannot call them through
#' `super`. They are `$requires_grad_()`, `$float()`, `$double()`, `$half()`, `$bfloat16()`,
#' `$type()`, `$to_empty()`, `$named_modules()`, `$named_children()`, `$set_submodule()`, the three
#' that begin with `get_`, and those that register hooks.
#'
#' @examplesIf torch_is_installed()
#' net <- nn_sequential(nn_linear(4, 8), nn_dropout(0.5), nn_linear(8, 1))
#' names(net$parameters)
#'
#' # Predict with dropout switched off, and without recording gradients
#' net$eval()
#' net$training
#' with_no_grad(net(torch_ones(1, 4)))
#' net$train()
#'
#' # Copy the weights to another model of the same design
#' twin <- nn_sequential(nn_linear(4, 8), nn_dropout(0.5), nn_linear(8, 1))
#' twin$load_state_dict(net$state_dict())
#' torch_equal(twin[[1]]$weight, net[[1]]$weight)
#'
#' # Set the bias of every linear layer to zero
#' net$apply(function(module) {
#'   if (inherits(module, "nn_linear")) nn_init_zeros_(module$bias)
#' })
#' net$get_parameter("2.bias")
#'
#' # Freeze the model, and give it a new last layer to train
#' net$requires_grad_(FALSE)
#' net$set_submodule("2", nn_linear(8, 3))
#' names(Filter(function(parameter) parameter$requires_grad, net$parameters))
#'
#' net$to(dtype = torch_double())
#' net[[1]]$weight$dtype
#' @seealso [torch_save()] to write a module or a state dict to a file, and
#'   `vignette("modules", package = "torch")`.
#' @concept modules
#' @name nn_module_methods
#' @order 1
NULL
