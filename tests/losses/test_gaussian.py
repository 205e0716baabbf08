import torch
from torch.distributions import Normal, kl_divergence
from torch.testing import assert_close

from genexp.losses.gaussian import kl_to_standard_normal, log_density, rsample


def test_formulas_agree_with_torch_distributions():
    torch.manual_seed(0)
    mean, log_var, x = torch.randn(3, 5, 4, 2)
    q = Normal(mean, (log_var / 2).exp())
    assert_close(kl_to_standard_normal(mean, log_var), kl_divergence(q, Normal(0, 1)).sum((1, 2)))
    assert_close(log_density(x, mean, log_var), q.log_prob(x))


def test_draw_reads_s_as_a_log_variance():
    torch.manual_seed(0)
    z = rsample(torch.full((100_000,), 3.0), torch.tensor(4.0).log())
    assert_close(torch.stack([z.mean(), z.var()]), torch.tensor([3.0, 4.0]), atol=0.05, rtol=0)
