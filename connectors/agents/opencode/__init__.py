"""OpenCode. It has no hook commands, so `plugin.js` runs ours."""
