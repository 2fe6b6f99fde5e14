"""A simulated year of a team's work over HTTP, with each mechanism of upkeep on and off.

python -m benchmarks.year [--weeks 52] [--seeds 1] [--only NAME] [--model]

`world` makes up what happens, the same for every setting. `team` acts on it through the API.
The server runs in the simulation's process, so that both share a clock that can be moved.
"""
