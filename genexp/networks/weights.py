"""Whether a pretrained network's weights can be had. Needs neither torch nor timm.

Names are timm's in full, with their tag, as in `resnet18.a1_in1k`.
"""

import logging
import re
from functools import cache

FILE = "model.safetensors"
TIMEOUT_SECONDS = 3

log = logging.getLogger(__name__)


def cached_weights(name: str) -> str | None:
    """The file, if it has been fetched already."""
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(f"timm/{name}", FILE) if re.fullmatch(r"\w+\.\w+", name) else None
    return found if isinstance(found, str) else None


@cache
def weights_at_hand(name: str) -> bool:
    """Fetches them if need be. Offline, it gives up within seconds."""
    if cached_weights(name):
        return True
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    try:
        # The download itself would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(f"timm/{name}", FILE), timeout=TIMEOUT_SECONDS)
        log.info("Fetching the weights of %s, once.", name)
        hf_hub_download(f"timm/{name}", FILE)
    except Exception as error:  # the hub's HTTP library, and so its errors, differ between its versions
        log.warning(
            "The weights of %s are not cached and cannot be fetched (%s).", name, type(error).__name__
        )
        return False
    return True
