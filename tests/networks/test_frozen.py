import os
import subprocess
import sys
from copy import deepcopy
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
import torch
from torchvision.transforms.functional import normalize

from genexp.errors import UserError
from genexp.networks.frozen import FrozenNetwork


def pictures(channels=3):
    return torch.rand(2, channels, 32, 48, generator=torch.Generator().manual_seed(0)) * 2 - 1


def test_stage_maps_are_timms_own_of_normalised_pictures(random_timm):
    x = pictures().requires_grad_()
    maps = FrozenNetwork("resnet10t").train().stage_maps(x, [1, 3])
    expected = random_timm[0](normalize((x + 1) / 2, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]))
    assert [each.shape[1:] for each in maps] == [(64, 8, 12), (256, 2, 3)]
    torch.testing.assert_close(maps, expected, rtol=1e-3, atol=1e-3)
    assert torch.autograd.grad(maps[1].sum(), x)[0].any()


def test_grey_is_colour_and_transparency_shows_white(random_timm):
    network, grey, x = FrozenNetwork("test_resnet"), pictures(1), pictures()
    torch.testing.assert_close(network(grey), network(grey.repeat(1, 3, 1, 1)))
    for alpha, seen in [(1, x), (0, (x + 1) / 2), (-1, torch.ones_like(x))]:
        torch.testing.assert_close(network(torch.cat([x, torch.full_like(grey, alpha)], 1)), network(seen))


def test_it_loads_once_when_called_and_leaves_no_trace(random_timm):
    network = FrozenNetwork("test_vit")
    assert not random_timm
    state = torch.get_rng_state()
    with torch.inference_mode():
        network(pictures())
    assert torch.equal(state, torch.get_rng_state())
    network(pictures().requires_grad_()).sum().backward()
    assert len(random_timm) == 1 and not network.state_dict() and not list(network.children())
    deepcopy(network)(pictures())
    assert len(random_timm) == 2


def test_wrong_names_and_stages_are_named(random_timm):
    with pytest.raises(UserError, match="no_such_network"):
        FrozenNetwork("no_such_network")(pictures())
    with pytest.raises(UserError, match=r"no stages \[0\]"):
        FrozenNetwork("test_convnext").stage_maps(pictures(), [0])


def test_weights_are_fetched_once_and_a_missing_hub_is_an_answer(tmp_path):
    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200 if "/timm/small.tag/" in self.path else 404)
            for header in [("ETag", "abc"), ("X-Repo-Commit", "a" * 40), ("Content-Length", "3")]:
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"123")

    def at_hand(*names):
        code = f"from genexp.networks.weights import *; print(*map(weights_at_hand, {names}))"
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_CACHE": str(tmp_path)}
        environment = os.environ | hub | {"HF_HUB_OFFLINE": "0", "no_proxy": "127.0.0.1"}
        return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).split()

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        Thread(target=server.serve_forever).start()
        try:
            assert at_hand("small.tag", "other.tag") == ["True", "False"]
        finally:
            server.shutdown()
    assert at_hand("small.tag", "other.tag") == ["True", "False"]
