# Two small modules with known values, which depend on no built-in layer.

scaler <- nn_module(
  "scaler",
  initialize = function(weight = c(1, 2)) {
    self$weight <- nn_parameter(torch_tensor(weight))
    self$count <- nn_buffer(torch_tensor(0L))
  },
  forward = function(x) x * self$weight,
  parent_env = list2env(list(), parent = asNamespace("torch"))
)

two_scalers <- nn_module(
  "two_scalers",
  initialize = function() {
    self$bias <- nn_parameter(torch_tensor(c(10, 20)))
    self$first <- scaler(c(1, 2))
    self$mean <- nn_buffer(torch_tensor(c(0.5, 0.25)))
    self$scratch <- nn_buffer(torch_tensor(7), persistent = FALSE)
    self$second <- scaler(c(3, 4))
  },
  forward = function(x) self$second(self$first(x)) + self$bias,
  parent_env = list2env(list(scaler = scaler), parent = asNamespace("torch"))
)

python_two_scalers <- "
class Scaler(nn.Module):
    def __init__(self, weight):
        super().__init__()
        self.weight = nn.Parameter(torch.tensor(weight))
        self.register_buffer('count', torch.tensor([0]))
    def forward(self, x):
        return x * self.weight
class TwoScalers(nn.Module):
    def __init__(self):
        super().__init__()
        self.bias = nn.Parameter(torch.tensor([10., 20.]))
        self.first = Scaler([1., 2.])
        self.register_buffer('mean', torch.tensor([.5, .25]))
        self.register_buffer('scratch', torch.tensor([7.]), persistent=False)
        self.second = Scaler([3., 4.])
    def forward(self, x):
        return self.second(self.first(x)) + self.bias
m = TwoScalers()
"

expect_same <- function(x, y) expect_true(identical(x, y, extptr.as.ref = TRUE))

expect_not_same <- function(x, y) expect_false(identical(x, y, extptr.as.ref = TRUE))
