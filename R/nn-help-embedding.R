#' Look up a learned vector for each category
#'
#' @description
#' `nn_embedding()` makes a layer that turns categories, such as words or the levels of a factor,
#' into vectors of numbers. It holds a table with one row for each category, and learns the rows as
#' the model trains.
#'
#' Its input holds row numbers, and its output holds those rows. For a vector of row numbers that is
#' `weight[input, ]`. **Row numbers count from 1**, as the codes of a factor do. Add 1 to token ids
#' that count from 0.
#'
#' `nnf_embedding()` does the same with a table that you pass.
#'
#' @section Shapes:
#' Call the layer as `layer(input)`. The input is an integer tensor of any shape. The output has
#' that shape and one more dimension at the end. So a batch of sentences of shape (batch, words)
#' gives (batch, words, `embedding_dim`).
#'
#' A row number below 1 or above `num_embeddings` is an error.
#'
#' @section Parameters:
#' `$weight` is the table, of shape (`num_embeddings`, `embedding_dim`). It starts as draws from the
#' standard normal distribution. `$reset_parameters()` draws it again.
#'
#' @section Starting from vectors that you have:
#' `nn_embedding$from_pretrained(embeddings, freeze = TRUE, ...)` makes a layer whose table is
#' `embeddings`, a matrix or a tensor with two dimensions. The table is not trained unless you pass
#' `freeze = FALSE`. `...` takes the layer's other arguments, from `padding_idx` on.
#'
#' @param num_embeddings The number of categories, which is the number of rows in the table.
#' @param embedding_dim The length of each vector, which is the number of columns.
#' @param padding_idx The row that stands for "nothing here", with which you fill up short
#'   sequences, or `NULL`. That row gets no gradient, and in a new random table it is all zeros. It
#'   counts from 1, or from the end if negative.
#' @param max_norm A limit on the norm of a row, or `NULL`. A row that is looked up and exceeds it
#'   is scaled down to it. This changes the table in place.
#' @param norm_type The power of the norm for `max_norm`. 2 is the Euclidean length.
#' @param scale_grad_by_freq Whether to divide the gradient of each row by the number of times that
#'   the row occurs in the input.
#' @param sparse Whether the gradient of the table is a sparse tensor, which holds only the rows
#'   that were used. That saves work for a very large table, but needs an optimizer that takes
#'   sparse gradients, such as [optim_sgd()].
#' @param .weight A tensor of shape (`num_embeddings`, `embedding_dim`) to use as the table, or
#'   `NULL` for random values. The table shares its memory, so training changes its values. An
#'   [nn_parameter()] is used as it is, which ties the layers that hold it.
#' @param input An int64 or int32 tensor of row numbers, counted from 1.
#' @param weight The table, as a tensor of shape (`num_embeddings`, `embedding_dim`).
#' @return `nn_embedding()` returns a module. That module and `nnf_embedding()` return a tensor of
#'   shape (the shape of `input`, `embedding_dim`). It has the dtype of the table, and holds copies
#'   of the rows.
#' @examplesIf torch_is_installed()
#' # A vector of 2 numbers for each level of a factor
#' colour <- factor(c("red", "blue", "red", "green"))
#' layer <- nn_embedding(num_embeddings = nlevels(colour), embedding_dim = 2)
#' layer$weight
#'
#' # Rows 1 and 3 are the same, as both are "red"
#' layer(torch_tensor(as.integer(colour)))
#'
#' # Two sentences, of which the shorter is filled up with the word 1
#' sentences <- torch_tensor(rbind(c(4L, 2L, 5L), c(3L, 1L, 1L)))
#' words <- nn_embedding(5, 4, padding_idx = 1)
#' vectors <- words(sentences)
#' vectors$shape
#' vectors[2, , ]
#'
#' # With a table that you have
#' table <- torch_tensor(rbind(c(1, 10), c(2, 20), c(3, 30)))
#' nnf_embedding(torch_tensor(c(3L, 1L)), table)
#'
#' fixed <- nn_embedding$from_pretrained(table)
#' fixed(torch_tensor(2L))
#' @seealso [nn_embedding_bag()] to sum or average several rows, [nnf_one_hot()], and [nn_lstm()]
#'   for a layer to read the vectors.
#' @concept layers
#' @name nn_embedding
#' @order 1
NULL

#' Sum or average groups of embeddings
#'
#' @description
#' `nn_embedding_bag()` makes a layer that looks up rows of a table, as [nn_embedding()] does, and
#' reduces each group of rows to one vector. A group, such as the words of one document, is called a
#' *bag*. The mean of one bag is `colMeans(weight[bag, ])`. This takes less memory than looking all
#' the rows up first.
#'
#' Call the layer as `layer(input, offsets = NULL, per_sample_weights = NULL)`. You can give the
#' bags in two ways:
#'
#' * If they have one length, `input` is a matrix with a bag in each row.
#' * Otherwise, `input` is a vector of all the bags joined together, and `offsets` says where each
#'   begins.
#'
#' `nnf_embedding_bag()` does the same with a table that you pass.
#'
#' @details
#' The layer's one parameter is the table `$weight`, which starts as standard normal draws.
#' `nn_embedding_bag$from_pretrained(embeddings, freeze = TRUE, ...)` makes a layer from a table
#' that you have, as for [nn_embedding()].
#'
#' @param mode How to reduce a bag: `"sum"`, `"mean"` or `"max"`. `"max"` cannot be used with
#'   `sparse` or `scale_grad_by_freq`.
#' @param input An int64 or int32 tensor of row numbers, counted from 1. It has one or two
#'   dimensions.
#' @param offsets For each bag, the number of elements of `input` that come before it. So these
#'   **count from 0**, and the first is always 0. Give an integer tensor, or `NULL` if `input` is a
#'   matrix.
#' @param include_last_offset Whether `offsets` has one more value at its end, the length of
#'   `input`.
#' @param per_sample_weights A tensor with the shape of `input`, or `NULL`. Each row is multiplied
#'   by its weight before the sum. It needs `mode = "sum"`.
#' @param padding_idx A row to leave out of every bag, or `NULL`. It gets no gradient, and does not
#'   count in a mean. It counts from 1, or from the end if negative.
#' @inheritParams nn_embedding
#' @return `nn_embedding_bag()` returns a module. That module and `nnf_embedding_bag()` return a
#'   tensor of shape (bags, `embedding_dim`), with the dtype of the table. An empty bag gives zeros.
#' @examplesIf torch_is_installed()
#' table <- torch_tensor(rbind(c(1, 10), c(2, 20), c(3, 30)))
#'
#' # Two bags: rows 1 and 2, and rows 2 and 3
#' nnf_embedding_bag(torch_tensor(rbind(1:2, 2:3)), table, mode = "sum")
#'
#' # Bags of different lengths
#' documents <- list(c(1L, 3L, 3L), 2L)
#' input <- torch_tensor(unlist(documents))
#' offsets <- torch_tensor(cumsum(lengths(documents)) - lengths(documents))
#' offsets
#' nnf_embedding_bag(input, table, offsets)
#'
#' layer <- nn_embedding_bag(num_embeddings = 3, embedding_dim = 4)
#' layer(input, offsets)$shape
#' @concept layers
#' @name nn_embedding_bag
#' @order 1
NULL

#' Turn classes into indicator columns
#'
#' @description
#' `nnf_one_hot()` replaces each class number `k` with a vector that has a 1 at position `k` and 0
#' everywhere else. For a vector of classes, that is `diag(num_classes)[classes, ]`.
#'
#' @param tensor An int64 or int32 tensor of classes, counted from 1.
#' @param num_classes The number of classes. With -1, it is the largest value in `tensor`. Give it
#'   when you work in batches, as a batch may lack the last class.
#' @return An int64 tensor of shape (the shape of `tensor`, `num_classes`). Convert it with
#'   `$float()` before you pass it to a layer.
#' @examplesIf torch_is_installed()
#' size <- factor(c("small", "large", "small"), levels = c("small", "medium", "large"))
#' nnf_one_hot(torch_tensor(as.integer(size)), num_classes = nlevels(size))
#' @seealso [nn_embedding()], which takes the class numbers directly, and [torch_argmax()] to go
#'   back.
#' @concept layers
#' @name nnf_one_hot
#' @order 1
NULL
