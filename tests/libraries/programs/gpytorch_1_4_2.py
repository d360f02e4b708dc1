# needs: gpytorch==1.4.2
import gpytorch
import torch


class Process(gpytorch.models.ExactGP):
    def __init__(self, x, y):
        super().__init__(x, y, gpytorch.likelihoods.GaussianLikelihood())
        self.kernel = gpytorch.kernels.RBFKernel()

    def forward(self, x):
        return gpytorch.distributions.MultivariateNormal(torch.zeros(len(x)), self.kernel(x))


x, y, query = torch.tensor([0.0, 1.0, 2.0]), torch.tensor([1.0, 0.0, 2.0]), torch.tensor([0.5])
model = Process(x, y)
(-gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)(model(x), y)).backward()
covariance = model.kernel(x).evaluate() + model.likelihood.noise * torch.eye(3)
want = model.kernel(query, x).evaluate() @ torch.linalg.solve(covariance, y)
assert torch.allclose(model.eval()(query).mean, want, atol=1e-4)
assert torch.allclose(gpytorch.lazify(covariance).symeig()[0], torch.linalg.eigvalsh(covariance), atol=1e-4)
