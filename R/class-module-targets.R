# Reaching a member of a model by its dotted name.

path_steps <- function(target) {
  if (is.numeric(target)) target <- member_name(target, "target")
  strsplit(check_string(target), ".", fixed = TRUE)[[1L]]
}

descendant_at <- function(module, steps) {
  for (i in seq_along(steps)) module <- registered_member(module, steps[seq_len(i)], "modules_")
  module
}

owner_at <- function(module, steps) {
  if (length(steps) == 0L) value_error("`target` is empty. Give a name such as \"layers.0\".")
  descendant_at(module, steps[-length(steps)])
}

member_at <- function(module, steps, registry) {
  registered_member(owner_at(module, steps), steps, registry)
}

# `steps` lead to `owner`, and then to its member.
registered_member <- function(owner, steps, registry) {
  members <- module_private(owner)[[registry]]
  position <- name_position(members, steps[[length(steps)]])
  if (position == 0L) {
    kind <- names(which(module_registries == registry))
    value_error(
      "`target` must name a ", kind, ", and there is none at `", paste(steps, collapse = "."), "`.",
      if (length(members) > 0L) paste0(" Those at that level are ", keys_text(names(members)), ".")
    )
  }
  members[[position]]
}

replace_descendant <- function(root, steps, module, strict) {
  owner <- owner_at(root, steps)
  name <- steps[[length(steps)]]
  is_tensor <- any(registry_of(module_private(owner), name) != "modules_")
  if (strict || is_tensor) registered_member(owner, steps, "modules_")
  owner[[name]] <- as_callable(module)
}
