"""The three variants as Gymnasium environments. Importing this package registers them."""

import gymnasium

from xrlcore.policies.registry import VARIANTS

for _variant in VARIANTS:
    gymnasium.register(
        id=f"xrlcore/{_variant.title()}-v0",
        entry_point="xrlcore.envs.gym_env:RmsaEnv",
        kwargs={"variant": _variant},
    )
