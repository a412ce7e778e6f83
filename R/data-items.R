# A function from positions to the list of their items. A subset looks up all of them at once.
item_fetcher <- function(dataset) {
  force(dataset)
  parent <- NULL
  parent_items_at <- NULL
  function(positions) {
    .getitem <- dataset$.getitem
    if (!is_subset_method(.getitem, dataset)) {
      return(lapply(positions, function(i) .getitem(i)))
    }
    if (!identical(dataset$dataset, parent)) {
      parent <<- dataset$dataset
      parent_items_at <<- item_fetcher(parent)
    }
    parent_items_at(parent_positions(dataset$indices, positions))
  }
}

is_subset_method <- function(method, dataset) {
  is_stub_of(method, "dataset_subset$.getitem") && identical(environment(method)$self, dataset)
}
