# Many tests hide the backend, and none may then download one.
withr::local_envvar(TORCH_INSTALL = "0", .local_envir = teardown_env())
