"""BERT's forward pass in plain float arithmetic, to hold the converted graph against."""

import json
import math

import numpy as np
from safetensors import safe_open

erf = np.frompyfunc(math.erf, 1, 1)


def token_states(folder, ids, first_position):
    config = json.loads((folder / "config.json").read_text())
    with safe_open(folder / "model.safetensors", framework="numpy") as file:

        def tensor(name):
            return file.get_tensor(name).astype(np.float32)

        def dense(states, name):
            return states @ tensor(f"{name}.weight").T + tensor(f"{name}.bias")

        def norm(states, name):
            spread = np.sqrt(states.var(-1, keepdims=True) + config["layer_norm_eps"])
            normal = (states - states.mean(-1, keepdims=True)) / spread
            return normal * tensor(f"{name}.weight") + tensor(f"{name}.bias")

        def by_head(states):
            return states.reshape(len(ids), config["num_attention_heads"], -1).swapaxes(0, 1)

        words = file.get_slice("embeddings.word_embeddings.weight")
        states = np.concatenate([words[token : token + 1] for token in ids]).astype(np.float32)
        states += tensor("embeddings.position_embeddings.weight")[first_position : first_position + len(ids)]
        states = norm(states + tensor("embeddings.token_type_embeddings.weight")[0], "embeddings.LayerNorm")
        for number in range(config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            query, key, value = (
                by_head(dense(states, f"{layer}.attention.self.{part}")) for part in ("query", "key", "value")
            )
            scores = query @ key.swapaxes(1, 2) / math.sqrt(query.shape[-1])
            shares = np.exp(scores - scores.max(-1, keepdims=True))
            attended = (shares / shares.sum(-1, keepdims=True) @ value).swapaxes(0, 1).reshape(states.shape)
            states += dense(attended, f"{layer}.attention.output.dense")
            states = norm(states, f"{layer}.attention.output.LayerNorm")
            wide = dense(states, f"{layer}.intermediate.dense")
            wide *= (1 + erf(wide / math.sqrt(2)).astype(np.float32)) / 2
            states = norm(states + dense(wide, f"{layer}.output.dense"), f"{layer}.output.LayerNorm")
    return states
