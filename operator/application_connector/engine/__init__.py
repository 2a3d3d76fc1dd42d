"""Makes a cluster hold a set of objects: plan, apply, prune, judge. Knows no Kyma."""
