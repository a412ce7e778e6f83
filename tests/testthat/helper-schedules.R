# The rate and momentum of both groups after creation and after each step, as one vector.
trace_schedule <- function(opt, scheduler, steps, metrics = NULL) {
  read <- function() {
    unlist(lapply(opt$param_groups, function(group) c(group$lr, group$momentum, group$betas)))
  }
  force(scheduler)
  c(read(), unlist(lapply(seq_len(steps), function(step) {
    if (is.null(metrics)) scheduler$step() else scheduler$step(metrics[[step]])
    read()
  })))
}

expect_schedule <- function(generator, options, python, steps = 12, kind = "SGD", metrics = NULL) {
  opt <- two_groups(if (kind == "SGD") optim_sgd else optim_adam)
  scheduler <- do.call(generator, c(list(opt), options))
  expect_matches_pytorch(
    trace_schedule(opt, scheduler, steps, metrics),
    c("
from torch.optim.lr_scheduler import *
from torch.optim.lr_scheduler import OneCycleLR
from torch.optim.swa_utils import SWALR
groups = [dict(params=torch.zeros(1)), dict(params=torch.zeros(1), lr=0.5)]
opt = getattr(torch.optim, kind)(groups, lr=0.1)
opt.step()", paste("scheduler =", python), "
trace = []
for step in range(int(steps) + 1):
    if step:
        scheduler.step(*([] if metrics is None else [metrics[step - 1]]))
    for group in opt.param_groups:
        trace += [group['lr'], *(group.get('betas') or [group['momentum']])]
[float(x) for x in trace]"),
    kind = kind, steps = steps, metrics = metrics, tolerance = 1e-13,
    options = Filter(Negate(is_code), options)
  )
  expect_identical(scheduler$get_last_lr(), current_rates(opt))
}
