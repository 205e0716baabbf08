"""A discriminator for each domain that is translated into."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import cast

import torch
from torch import Tensor, nn

from genexp.data.dataset import Dataset
from genexp.losses.augment import RandomChange
from genexp.models.adversary import Adversary, Pair
from genexp.models.base import Step, Terms, Update
from genexp.models.protocols import DOMAINS, OTHER, Domain
from genexp.networks.picture_layers import with_channels
from genexp.networks.projected import Projected

ByDomain = dict[Domain, Tensor]
Views = dict[Domain, Sequence[Tensor]]


class Adversaries(nn.ModuleDict):
    """Several adversaries that one update moves. Projected ones all read the same maps, so a picture goes
    through the frozen network once in an iteration.

    With a weight `untranslated`, D_b also learns that an a is no b. Otherwise it forgets that once G draws
    well enough to be caught by its flaws alone, and G falls back to doing nothing.
    """

    def __init__(self, untranslated: float = 0.0) -> None:
        super().__init__()
        self.untranslated = untranslated

    def __getitem__(self, name: str) -> Adversary:
        return cast(Adversary, super().__getitem__(name))

    @property
    def domains(self) -> list[Domain]:
        return [domain for domain in DOMAINS if domain in self]

    def init_from_data(self, data: Dataset) -> None:
        first, *others = (self[domain] for domain in self.domains)
        first.init_from_data(data, *DOMAINS)
        for other in others:
            if isinstance(first.network, Projected) and isinstance(other.network, Projected):
                other.network.projections.load_state_dict(first.network.projections.state_dict())

    def trained_by(self, loss: Callable[[Step], Terms]) -> Update:
        return Update("discriminator", [self], loss, averaged=False, after=self.constrain)

    def constrain(self) -> None:
        for name in self:
            self[name].constrain()

    def generator_terms(self, step: Step, real: ByDomain, fake: ByDomain) -> Terms:
        """Keeps the fakes, and all that D has seen of both, for `discriminator_terms`."""
        seen_real, seen_fake = self._seen(real, fake)
        terms = {}
        for to in self.domains:
            step.keep(f"fake_{to}", [fake[to], *seen_fake[to]])
            seen = Pair(seen_real[to], seen_fake[to])
            terms[f"{to}_adversarial"] = self[to].generator_loss(real[to], fake[to], seen=seen)
        for domain, view in seen_real.items():
            step.keep(f"real_{domain}", view)
        return terms

    def discriminator_terms(
        self, step: Step, real: ByDomain, draw: Callable[[], ByDomain], pools: nn.ModuleDict | None = None
    ) -> Terms:
        """`draw` makes fakes if none were kept. `pools` may exchange some for older ones."""
        if kept := {to: found for to in self.domains if (found := step.kept_as(f"fake_{to}"))}:
            fake = {to: found[0] for to, found in kept.items()}
            seen_fake: Views = {to: found[1:] for to, found in kept.items()}
            seen_real: Views = {domain: step.kept_as(f"real_{domain}") for domain in DOMAINS}
        with torch.no_grad():
            fake = fake if kept else draw()
            if pools:
                fake = {to: pools[to](fake[to]) for to in self.domains}
            if pools or not kept:
                seen_real, seen_fake = self._seen(real, fake)
        terms: Terms = {}
        for to in self.domains:
            judge = self[to]
            output = judge.outputs(step, real[to], fake[to], seen=Pair(seen_real[to], seen_fake[to]))
            terms |= judge.terms(output)
            if self.untranslated:
                source = seen_real[OTHER[to]]
                if not isinstance(judge.network, Projected):
                    source = [with_channels(source[0], real[to].shape[1])]
                lesson = judge.objective.discriminator(output.real, judge.score(source)).mean()
                terms[f"{to}_untranslated"] = self.untranslated * lesson
        return terms

    def _seen(self, real: ByDomain, fake: ByDomain) -> tuple[Views, Views]:
        changes = {domain: self[self.domains[0]].change_for(x) for domain, x in real.items()}
        with torch.no_grad():
            seen_real = self._views(real, DOMAINS if self.untranslated else self.domains, changes)
        return seen_real, self._views(fake, self.domains, changes)

    def _views(
        self, pictures: ByDomain, domains: Iterable[Domain], changes: Mapping[Domain, RandomChange]
    ) -> Views:
        changed = {domain: changes[domain](pictures[domain]) for domain in domains}
        network = self[self.domains[0]].network
        if not isinstance(network, Projected):
            return dict(changed.items())
        together = torch.cat([with_channels(x, network.picture_channels) for (x,) in changed.values()])
        parts = [each.chunk(len(changed)) for each in network.project(together)]
        return dict(zip(changed, zip(*parts, strict=True), strict=True))
