#' Hinge loss for several classes
#'
#' @description
#' This is the loss of a support vector machine with several classes. It asks that the score of the
#' true class beat each other score by at least `margin`, and it is 0 once that holds. For one
#' observation with `C` scores `x` and class `y`, it is `sum(pmax(0, margin - x[y] + x[-y])^p) / C`.
#'
#' `nnf_multi_margin_loss()` computes the loss. `nn_multi_margin_loss()` makes a module that
#' remembers the options, and that you call as `loss(input, target)`.
#'
#' @param input A floating-point tensor of raw scores, of shape (N, C) for `N` observations.
#' @param target An int64 tensor of shape (N), with classes from 1 to `C`.
#' @param p 1 to add up the shortfalls, or 2 to add up their squares.
#' @param margin The lead that the true class should have.
#' @param weight A weight for each class, or `NULL`. An observation's loss is multiplied by
#'   `weight[y]`, and the mean still divides by `N`. The module keeps it as a [buffer][nn_buffer],
#'   so `$to()` moves it.
#' @inheritParams nn_cross_entropy_loss
#' @return The `nnf_*()` form returns a tensor with the dtype of `input`. It is a single number, or
#'   has shape (N) with `reduction = "none"`. The `nn_*()` form returns a module.
#' @examplesIf torch_is_installed()
#' scores <- torch_tensor(rbind(c(2, 0, 0), c(0, 1, 3)))
#' target <- torch_tensor(c(1L, 2L))
#'
#' # In row 1, the true class leads by 2. In row 2, it is 2 behind class 3.
#' nnf_multi_margin_loss(scores, target, reduction = "none")
#'
#' nn_multi_margin_loss(p = 2)(scores, target)
#' @seealso [nn_cross_entropy_loss()], and [nn_multilabel_margin_loss()] for several true classes.
#' @concept losses
#' @name nn_multi_margin_loss
NULL

#' Hinge loss for several true classes at once
#'
#' @description
#' This loss is for observations that belong to several classes. It asks that the score of each true
#' class beat that of each other class by at least 1. For one observation with `C` scores `x` and
#' the true classes `y`, it is `sum(pmax(0, 1 - outer(x[y], x[-y], "-"))) / C`.
#'
#' `nnf_multilabel_margin_loss()` computes the loss. `nn_multilabel_margin_loss()` makes a module
#' that you call as `loss(input, target)`.
#'
#' @param target An int64 tensor in the shape of `input`. Each row lists the **numbers of its true
#'   classes**, counted from 1, and is filled up with -1. Classes after the first -1 are not used.
#'   It is not a matrix of zeros and ones.
#' @inheritParams nn_multi_margin_loss
#' @inherit nn_multi_margin_loss return
#' @examplesIf torch_is_installed()
#' scores <- torch_tensor(rbind(c(3, 0, 2, 0), c(0, 1, 3, 0)))
#'
#' # The first observation has classes 1 and 3, and the second has class 2
#' target <- torch_tensor(rbind(c(1L, 3L, -1L, -1L), c(2L, -1L, -1L, -1L)))
#' nnf_multilabel_margin_loss(scores, target, reduction = "none")
#' nn_multilabel_margin_loss()(scores, target)
#' @seealso [nn_bce_with_logits_loss()], which takes the labels as zeros and ones.
#' @concept losses
#' @name nn_multilabel_margin_loss
NULL

#' Loss for ranking pairs
#'
#' @description
#' Use this loss when you know which of two items should score higher, but not what their scores
#' should be. For each pair it is `pmax(0, margin - target * (input1 - input2))`. So it is 0 once
#' the right item leads by `margin`.
#'
#' `nnf_margin_ranking_loss()` computes the loss. `nn_margin_ranking_loss()` makes a module that
#' remembers the options, and that you call as `loss(input1, input2, target)`.
#'
#' @param input1,input2 Floating-point tensors with the scores of the first and of the second item
#'   of each pair, usually of shape (N).
#' @param target A tensor with **1** where `input1` should be higher, and **-1** where `input2`
#'   should be. All three tensors need the same number of dimensions, and they broadcast.
#' @param margin The lead that the higher item should have. At 0, equal scores cost nothing.
#' @inheritParams nn_cross_entropy_loss
#' @return `nnf_margin_ranking_loss()` returns a floating-point tensor. It is a single number, or
#'   has a loss for each pair with `reduction = "none"`. `nn_margin_ranking_loss()` returns a
#'   module.
#' @examplesIf torch_is_installed()
#' first <- torch_tensor(c(3, 1, 2))
#' second <- torch_tensor(c(1, 2, 2.5))
#' target <- torch_tensor(c(1, 1, -1))
#'
#' # Only the second pair is in the wrong order
#' nnf_margin_ranking_loss(first, second, target, reduction = "none")
#'
#' # The third pair is in the right order, but too close
#' nn_margin_ranking_loss(margin = 1, reduction = "none")(first, second, target)
#' @seealso [nn_triplet_margin_loss()] to rank distances between vectors.
#' @concept losses
#' @name nn_margin_ranking_loss
NULL

#' Losses for similar and dissimilar pairs
#'
#' @description
#' An embedding is a vector that a model computes to represent an item. These losses pull the
#' embeddings of similar items together, and push those of dissimilar items apart.
#'
#' * `nnf_cosine_embedding_loss()` takes the two embeddings, and finds the `cosine` of the angle
#'   between them. The loss is `1 - cosine` for a similar pair, and `pmax(0, cosine - margin)` for a
#'   dissimilar one.
#' * `nnf_hinge_embedding_loss()` takes a `distance` that you have computed. The loss is `distance`
#'   for a similar pair, and `pmax(0, margin - distance)` for a dissimilar one.
#'
#' `nn_cosine_embedding_loss()` makes a module that you call as `loss(input1, input2, target)`.
#' `nn_hinge_embedding_loss()` makes one that you call as `loss(input, target)`.
#'
#' @param input1,input2 Floating-point tensors of shape (N, D). Each row is the embedding of one
#'   side of a pair. For a single pair, give two vectors and a target with no dimensions.
#' @param input A floating-point tensor with the distance within each pair, of any shape.
#' @param target A tensor with **1** for each similar pair and **-1** for each dissimilar one. Its
#'   shape is (N) for the cosine loss, and that of `input` for the hinge loss. A target of 0s and
#'   1s, or of 1s and 2s, is an error. The check is skipped in the same cases as in
#'   [nn_bce_with_logits_loss()].
#' @param margin The point at which a dissimilar pair costs nothing: a cosine of at most `margin`,
#'   or a distance of at least `margin`.
#' @inheritParams nn_cross_entropy_loss
#' @return The `nnf_*()` functions return a floating-point tensor. It is a single number, or has a
#'   loss for each pair with `reduction = "none"`. The `nn_*()` functions return a module.
#' @examplesIf torch_is_installed()
#' left <- torch_tensor(rbind(c(1, 0), c(1, 0), c(1, 0)))
#' right <- torch_tensor(rbind(c(1, 0), c(0, 1), c(0.8, 0.6)))
#' target <- torch_tensor(c(1, 1, -1))
#'
#' # The cosines are 1, 0 and 0.8
#' nnf_cosine_embedding_loss(left, right, target, reduction = "none")
#' nn_cosine_embedding_loss(margin = 0.5)(left, right, target)
#'
#' distance <- nnf_pairwise_distance(left, right)
#' distance
#' nnf_hinge_embedding_loss(distance, target, reduction = "none")
#' nn_hinge_embedding_loss(margin = 2)(distance, target)
#' @seealso [nn_triplet_margin_loss()], [nnf_cosine_similarity()] and [nnf_pairwise_distance()].
#' @concept losses
#' @name nn_cosine_embedding_loss
NULL

#' Triplet losses
#'
#' @description
#' A triplet is three vectors: an *anchor*, a *positive* that should lie near it, and a *negative*
#' that should lie far from it. They might represent two photos of one person and a photo of
#' another. With a distance `d()`, the loss is
#' `pmax(0, d(anchor, positive) - d(anchor, negative) + margin)`.
#'
#' * `nnf_triplet_margin_loss()` uses [nnf_pairwise_distance()], which is Euclidean by default.
#' * `nnf_triplet_margin_with_distance_loss()` uses a distance function of your own.
#'
#' `nn_triplet_margin_loss()` and `nn_triplet_margin_with_distance_loss()` make modules that
#' remember the options, and that you call as `loss(anchor, positive, negative)`.
#'
#' @param anchor,positive,negative Floating-point tensors of shape (N, D), with a row for each of
#'   `N` triplets. For a single triplet, give three vectors.
#' @param margin How much further away the negative should be than the positive. It must be above 0.
#' @param distance_function A function or a module that takes two tensors, and returns the distance
#'   between each pair of rows. `NULL` means [nnf_pairwise_distance()].
#' @param swap If `TRUE`, `d(positive, negative)` replaces `d(anchor, negative)` where it is
#'   smaller. The negative must then keep away from both.
#' @inheritParams nn_pairwise_distance
#' @inheritParams nn_cross_entropy_loss
#' @return The `nnf_*()` functions return a floating-point tensor. It is a single number, or has
#'   shape (N) with `reduction = "none"`. The `nn_*()` functions return a module.
#' @examplesIf torch_is_installed()
#' anchor <- torch_tensor(rbind(c(0, 0), c(0, 0)))
#' positive <- torch_tensor(rbind(c(1, 0), c(3, 4)))
#' negative <- torch_tensor(rbind(c(0, 5), c(0, 2)))
#'
#' # In the second triplet, the positive is 5 away and the negative only 2
#' nnf_triplet_margin_loss(anchor, positive, negative, reduction = "none")
#' nn_triplet_margin_loss(margin = 0.5)(anchor, positive, negative)
#'
#' # The squared distance instead
#' squared <- function(a, b) ((a - b)^2)$sum(dim = 2)
#' nnf_triplet_margin_with_distance_loss(anchor, positive, negative, squared)
#' loss <- nn_triplet_margin_with_distance_loss(squared, reduction = "none")
#' loss(anchor, positive, negative)
#' @seealso [nn_cosine_embedding_loss()] to learn from pairs.
#' @concept losses
#' @name nn_triplet_margin_loss
NULL
