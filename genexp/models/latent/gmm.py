"""The mixture model: P(x) = sum_m P(m) P(x | m). Draw a component, then draw from it."""

import math

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from genexp.data.batches import Batch
from genexp.data.dataset import Dataset
from genexp.data.spec import DataSpec
from genexp.errors import UserError
from genexp.losses.likelihoods import Categorical, ObservationName, observation_for
from genexp.models.base import Step, Terms, Update
from genexp.models.data_init import some_items
from genexp.models.protocols import Samples


class GaussianMixture(Samples):
    """A VAE's decoder gives P(x | z) for every z. Here a table gives P(x | m) for a few m."""

    def __init__(
        self, spec: DataSpec, components: PositiveInt = 64, observation: ObservationName = "gaussian"
    ) -> None:
        super().__init__(spec)
        self.observation = observation_for(spec["x"], observation)
        self.weight_logits = nn.Parameter(torch.zeros(components))
        self.components = nn.Parameter(torch.zeros(components, *self.observation.shape))

    @torch.no_grad()
    def init_from_data(self, data: Dataset) -> None:
        """Fit each component to one k-means cluster."""
        from sklearn.cluster import KMeans

        super().init_from_data(data)
        k = len(self.components)
        if k > data.count("train"):
            raise UserError(
                f"Cannot fit {k} components to {data.count('train')} training items: lower model.components."
            )
        x = self.standardise(some_items(data, fewest=4 * k))
        k_means = KMeans(k, n_init=1, max_iter=30, random_state=int(torch.randint(2**31, ())))
        cluster = torch.from_numpy(k_means.fit_predict(x.flatten(1).numpy()))
        for m in range(k):
            members = x[cluster == m]
            self.weight_logits[m] = math.log(max(1, len(members)))
            self.components[m] = self.observation.fit(members if len(members) > 1 else x)

    def palette_weights(self) -> list[tuple[Tensor, int]]:
        return [(self.components, 1)] if isinstance(self.observation, Categorical) else []

    def updates(self) -> list[Update]:
        return [Update("mixture", [self], self.loss)]

    def loss(self, step: Step) -> Terms:
        return {"negative_log_likelihood": -self.log_likelihood(step.batch["x"]).mean()}

    def log_likelihood(self, x: Tensor, labels: Tensor | None = None) -> Tensor:
        # bf16 cannot tell apart components whose log-probabilities differ by a nat in hundreds.
        with torch.autocast(x.device.type, enabled=False):
            observed = self.observation.observe(self.standardise(self.validate_input(x)))
            nll = self.observation.pairwise_nll(self.standardise.pin_constants(self.components), observed)
            return (self.weight_logits.log_softmax(0) - self.standardise.restore_nll(nll)).logsumexp(1)

    def measure(self, batch: Batch) -> dict[str, Tensor]:
        return {"log_likelihood": self.log_likelihood(batch["x"])}

    def generate(self, n: int, labels: Tensor | None) -> Tensor:
        chosen = torch.multinomial(self.weight_logits.softmax(0).cpu(), n, replacement=True)
        return self.standardise.restore(self.observation.sample(self.components[chosen.to(self.device)]))
