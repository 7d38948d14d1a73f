import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import xrlcore.envs  # noqa: F401
from xrlcore.errors import InputError
from xrlcore.sim.presets import load_scenario

REJECTION_REWARDS = {"Allowed": 0, "Penalized": -1, "Masked": -1}


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("variant", REJECTION_REWARDS)
def test_gymnasium_and_sb3_accept_the_environment(variant):
    from stable_baselines3.common.env_checker import check_env as check_for_sb3

    env = gymnasium.make(f"xrlcore/{variant}-v0").unwrapped
    check_env(env)
    check_for_sb3(env)


@pytest.mark.parametrize(("variant", "penalty"), REJECTION_REWARDS.items())
def test_rewards_follow_the_masks_and_the_network_outlives_an_episode(variant, penalty):
    env = gymnasium.make(f"xrlcore/{variant}-v0", scenario="deeprmsa", load=400)
    observation, _ = env.reset(seed=1)
    env.action_space.seed(1)
    verdicts = set()
    for number in range(1, 1001):
        action, mask = env.action_space.sample(), env.unwrapped.action_masks()
        observation, reward, terminated, truncated, info = env.step(action)
        assert reward == (1 if action < 5 and mask[action] else penalty)
        assert (terminated, truncated) == (False, number == 1000)
        assert observation in env.observation_space
        verdicts.add(info["verdict"])
    assert verdicts == {"accepted", "no_room", "wrong_route", "declined"}
    np.testing.assert_array_equal(env.reset()[0], observation)
    for action in (6, 1.7, "1", np.array([1, 2])):
        with pytest.raises(InputError, match="0 to 5"):
            env.step(action)
    env.step(np.array(1))


def test_the_batched_environment_masks_and_truncates():
    from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported

    from xrlcore.envs.vec_env import RmsaVecEnv

    env = RmsaVecEnv("masked", "paper", streams=4)
    assert is_masking_supported(env)
    observations = env.reset()
    assert len(np.unique(observations, axis=0)) == 4
    for _ in range(1000):
        actions = get_action_masks(env).argmax(axis=1)
        observations, rewards, dones, infos = env.step(actions)
        np.testing.assert_array_equal(rewards, np.where(actions < 5, 1, -1))
    assert dones.all()
    assert infos[2]["TimeLimit.truncated"]
    np.testing.assert_array_equal(infos[2]["terminal_observation"], observations[2])
    for actions in ([0, 1, 2, 1.7], [0, 1, 2, 6], [0, 1]):
        with pytest.raises(InputError, match="0 to 5"):
            env.step(actions)


def test_evaluation_does_not_meet_the_training_requests():
    from xrlcore.envs.vec_env import RmsaVecEnv

    def rows(env):
        return {row.tobytes() for row in env.reset()}

    scenario = load_scenario("deeprmsa")
    env = RmsaVecEnv("masked", scenario, streams=3, seed=7)
    first, second = rows(env), rows(env)
    assert not first & second
    env.seed(7)
    assert (rows(env), rows(env)) == (first, second)
    assert not rows(RmsaVecEnv("masked", scenario, 3)) & rows(RmsaVecEnv("masked", scenario, 3))


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_the_spectrum_is_shown_and_cannot_be_changed(mode):
    env = gymnasium.make("xrlcore/Masked-v0", scenario="deeprmsa", render_mode=mode).unwrapped
    observation, _ = env.reset(seed=0)
    with pytest.raises(ValueError, match="read-only"):
        env.spectrum[0, 0] = False
    routes = env.scenario.network().candidates(*observation[1:3].astype(int))
    free = [env.spectrum[list(route.grids)].all(axis=0) for route in routes]
    assert np.sum(free, axis=1).tolist() == observation[6::5].tolist()
    np.testing.assert_array_equal(env.batch.route_free[0], free)
    assert env.batch.km[0].tolist() == [route.km for route in routes]
    assert env.batch.use[0] == pytest.approx(1 - env.spectrum.mean(axis=1))
    if mode == "ansi":
        assert env.render().splitlines()[1].count("#") == (~env.spectrum[0]).sum()
    else:
        np.testing.assert_array_equal(env.render()[1, ::6, 0] == 245, env.spectrum[0])
